#!/bin/sh
# `hypersample calibrate`, and `track` without a calibration, on a simulated take.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
"$demo" simulate take >/dev/null

run() { "$tool" "$@" --fps 60 2>log; }
says() { grep -q -- "$1" log || fail "expected '$1'"; }
refuses() {
  cause=$1
  shift
  if run calibrate "$@" --out refused.toml; then fail "accepted: $*"; fi
  says "^hypersample: .*$cause"
  [ ! -e refused.toml ] || fail "an output was left by: $*"
}

# like_truth CSV LIMIT_IN_MM: in any frame, a wrist and an ankle are as far apart and as high as they
# truly are, on average.
like_truth() {
  awk -F , -v limit="$2" '
    function at(name) { return $column[name] }
    function apart(axis) { return (at("LWrist_" axis) - at("RAnkle_" axis)) ^ 2 }
    FNR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i; next }
    { span = sqrt(apart("x") + apart("y") + apart("z")) }
    NR == FNR { spans[$1] = span; heights[$1] = at("LWrist_y"); next }
    { sum += sqrt((span - spans[$1]) ^ 2 + (at("LWrist_z") - heights[$1]) ^ 2); ++rows }
    END { print 1000 * sum / rows " mm"; exit rows < 200 || 1000 * sum / rows > limit }
  ' take/truth.csv "$1" || fail "$1 is unlike the truth"
}
height=1.75

run calibrate --keypoints take/keypoints --lenses take/calibration.toml --height $height --out found.toml || fail refused
[ "$(grep -c 'is calibrated to within .* degrees and .* cm' log)" -eq 3 ] || fail "not three cameras"
run track --keypoints take/keypoints --calibration found.toml --out found.csv || fail "found.toml is refused"
like_truth found.csv 30
# Anipose takes only arrays of one type.
if grep -E '^(matrix|distortions|rotation|translation)' found.toml | grep -E '[[ ]-?[0-9]+(e[-+0-9]*)?[], ]'; then
  fail "a number has no decimal point"
fi

echo "A camera that starts late, and lenses that are not known"
cp -R take/keypoints late
rm late/cam3/*
for frame in $(seq 0 199); do
  cp "take/keypoints/cam3/$(printf %06d $((frame + 40)))_keypoints.json" "late/cam3/$frame.json"
done
run track --keypoints late --height $height --out late.csv || fail refused
says 'cam3 .*focal length [56][0-9][0-9] pixels.*early (0\.6[67] s)'
says 'cam3 is taken as 640x480'
like_truth late.csv 30

echo "One camera's own folder, in every format"
set --
for format in csv angles.csv quality.csv trc bvh c3d mot html; do set -- "$@" --out "alone.$format"; done
run track --keypoints take/keypoints/cam2/ --height $height "$@" || fail refused
says 'camera cam2 is placed .* about 1\.[6-8] m above the floor'
for file in "$@"; do [ "$file" = --out ] || [ -s "$file" ] || fail "no $file"; done
like_truth alone.csv 70

echo "Refusals"
for camera in cam1 cam2; do
  mkdir -p still/$camera
  for frame in $(seq 0 59); do cp take/keypoints/$camera/000000_keypoints.json "still/$camera/$frame.json"; done
done
refuses 'nobody moves enough .* walks about' --keypoints still
mkdir mouse
for camera in side top; do
  for row in scorer bodyparts coords 0; do
    printf %s $row
    for point in Nose Shoulder_left Shoulder_right TailTip; do
      case $row in
      coords) printf ,x,y,likelihood ;;
      0) printf ,10,20,1 ;;
      *) printf ,%s,%s,%s $point $point $point ;;
      esac
    done
    echo
  done >mouse/$camera.csv
done
refuses 'only a person can be calibrated from' --keypoints mouse
refuses 'cam1.*outside an image of 160x120' --keypoints take/keypoints --size 160x120
refuses '3 cameras .* but 2 sizes' --keypoints take/keypoints --size 640x480 640x480
refuses '--height: 180 is not a number from' --keypoints take/keypoints --height 180
refuses '--keypoints or --images' --size 640x480
