#!/bin/sh
# `hypersample track` on a simulated take, whole and damaged.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

frames=30
"$demo" simulate original >/dev/null
find original -name '000*' ! -name '0000[0-2]*' -delete
head -n $((frames + 1)) original/truth.csv >truth.csv

fresh_take() {
  rm -rf take out
  cp -R original take
  mkdir out
}

track() { "$tool" track --calibration take/calibration.toml --out out/poses.csv "$@" 2>log; }
keypoints() { track --fps 60 --keypoints take/keypoints "$@"; }
masks() { track --fps 60 --masks take/masks --initial-pose take/initial_pose.csv "$@"; }

# within LIMIT_IN_MM COMMAND...
within() {
  limit=$1
  shift
  "$@" || fail "refused: $*"
  "$demo" compare out/poses.csv truth.csv "$limit" || fail "inaccurate: $*"
  fresh_take
}

# refuses CAUSE COMMAND...: one message names the cause, and an earlier result stays as it was.
refuses() {
  cause=$1
  shift
  echo earlier >out/poses.csv
  status=0
  "$@" || status=$?
  [ $status -eq 1 ] || fail "exit $status, expected '$cause'"
  [ "$(grep -c '^hypersample: ' log)" -eq 1 ] || fail "not one message, expected '$cause'"
  tail -n 1 log | grep -q -- "^hypersample: .*$cause" || fail "expected '$cause'"
  [ "$(ls -A out) $(cat out/poses.csv)" = "poses.csv earlier" ] || fail "'$cause' left output"
  fresh_take
}

scale_calibration() {
  awk -F '[][,]' -v factor="$1" '/^translation/ {
    printf "translation = [%f, %f, %f]\n", factor * $2, factor * $3, factor * $4
    next
  } 1' original/calibration.toml >take/calibration.toml
}
in_millimetres() {
  scale_calibration 1000
  scaled 1000 original/initial_pose.csv >take/initial_pose.csv
  "$@" && scaled 0.001 out/poses.csv >metres.csv && mv metres.csv out/poses.csv
}
scaled() {
  awk -F , -v OFS=, -v factor="$1" \
    'NR > 1 { for (i = 5; i <= NF; ++i) if ($i != "") $i *= factor } 1' "$2"
}

fresh_take
within 20 keypoints
within 25 masks
within 20 masks --keypoints take/keypoints
within 20 keypoints --online
within 20 keypoints --people all
within 20 keypoints --people all --online
within 40 track --fps 60 --masks take/masks
keypoints --save-body body.toml || fail "refused: --save-body"
within 20 keypoints --body body.toml
within 25 track --fps 60 --masks take/masks --body body.toml

# A start that faces backwards rights itself.
sed -E '1 { s/,L(Shoulder|Elbow|Wrist|Hip|Knee|Ankle)_/,@R\1_/g; s/,R(Shoulder|Elbow|Wrist|Hip|Knee|Ankle)_/,@L\1_/g
  s/,([A-Z])/,unused\1/g; s/@//g }' original/initial_pose.csv >take/initial_pose.csv
within 40 masks

# Every kind of output appears, and the pose CSV is the same as without the others.
keypoints && mv out/poses.csv first.csv
keypoints --out out/a.trc --out out/a.bvh --out out/a.c3d --out out/a.angles.csv --out out/a.mot ||
  fail "refused"
for file in a.trc a.bvh a.c3d a.angles.csv a.mot; do [ -s "out/$file" ] || fail "no $file"; done
cmp first.csv out/poses.csv
fresh_take

# A range is in the input's numbers, which a TRC keeps; the CSV counts from the first input frame.
rm take/keypoints/*/00000[0-4]*
keypoints --frames 12:20 --out out/a.trc || fail "refused: --frames"
[ "$(cut -d , -f 1 out/poses.csv | xargs)" = "frame $(seq 7 14 | xargs)" ] || fail "other frames"
[ "$(sed -n 7p out/a.trc | cut -f 1,2 | xargs)" = "12 0.20000000" ] || fail "other numbers"
fresh_take
refuses "0 to 29" keypoints --frames 30:

# A size is never made up: in feet, only the CSV can do without the unit.
in_feet() { scale_calibration 3.28084 && "$@"; }
refuses "give --unit" in_feet keypoints --out out/a.trc
in_feet keypoints || fail "refused: feet"
in_feet keypoints --unit 0.3048 --out out/a.trc || fail "refused: --unit 0.3048"
awk 'NR == 7 { exit !($4 > 0.7 && $4 < 1.1) }' out/a.trc || fail "the hips are not at their height"
fresh_take

# Online, a frame does not depend on later ones.
keypoints --online && head -n 21 out/poses.csv >first.csv
rm take/keypoints/*/00002*
keypoints --online
cmp first.csv out/poses.csv
fresh_take

rm -r take/keypoints/cam[23]
keypoints || fail "refused: one camera"
[ "$(grep -c ',predicted,' out/poses.csv)" -eq $frames ] || fail "one camera claims too much"
fresh_take

for method in paper printed sir apf; do
  masks --method $method || fail "refused: $method"
  [ "$(wc -l <out/poses.csv)" -eq $((frames + 1)) ] || fail "$method: not a row per frame"
  if grep -qiE 'nan|inf' out/poses.csv; then fail "$method: not finite"; fi
done
rm take/keypoints/cam2/000012_keypoints.json
within 20 keypoints
rm take/masks/cam3/00002[5-9].png
within 25 masks

same_on_threads csv masks --seed 3
same_on_threads csv track --fps 60 --masks take/masks

# From here on, the result in metres stands in for the truth.
keypoints --unit m && mv out/poses.csv truth.csv
within 0.5 in_millimetres keypoints
masks && mv out/poses.csv truth.csv
within 3 in_millimetres masks

refuses "--fps" track --keypoints take/keypoints
refuses "--initial-pose" track --fps 60 --masks take/masks --method paper
refuses "--people" masks --people all
refuses ".toml" keypoints --save-body out/body.txt
# The body is larger than this limit on a file's size, and the poses of one frame are not.
small_files() { (ulimit -f 16 && "$@"); }
find take -name '000*' ! -name '000000*' -delete
refuses "body.toml: cannot be written" small_files keypoints --save-body out/body.toml
refuses "--masks" keypoints --method paper
refuses "coco17" keypoints --layout coco17
refuses "unit" keypoints --unit mm

rm take/calibration.toml
refuses "calibration.toml" keypoints
truncate -s 200 take/calibration.toml
refuses "calibration.toml" keypoints
rm -r take/keypoints
refuses "take/keypoints" keypoints
truncate -s 150 take/keypoints/cam2/000025_keypoints.json
refuses "cam2/000025_keypoints.json" keypoints
for file in take/keypoints/*/*; do echo '{"people":[]}' >"$file"; done
refuses "take/keypoints" keypoints --layout halpe26

truncate -s 150 take/masks/cam2/000025.png
refuses "cam2/000025.png" masks
sed 's/640/1280/' original/calibration.toml >take/calibration.toml
refuses "1280" masks
rm take/initial_pose.csv
refuses "initial_pose.csv" masks
head -n 1 original/initial_pose.csv >take/initial_pose.csv
refuses "initial_pose.csv" masks
truncate -s -100 take/initial_pose.csv
refuses "initial_pose.csv" masks
scaled 1000 original/initial_pose.csv >take/initial_pose.csv
refuses "initial.pose" masks
