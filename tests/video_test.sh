#!/bin/sh
# The pose network with its real weights, on real recordings and a rendered one.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

run() { "$tool" "$@" 2>log; }
says() { grep -q -- "$1" log || fail "it did not say: $1"; }
measure() { PYTHONPATH=$shared/tools /usr/bin/python3 "$source/tests/video/measure.py" "$@"; }

{ printf 'P5 320 240 255\n' && head -c 76800 /dev/zero; } >blank.pgm
mkdir -p blank/cam
cp blank.pgm blank/cam/0.pgm
if run track --images blank --fps 30 --out blank.csv; then fail "somebody was found in a blank"; fi
if grep -q 'weights\.sh' log; then echo "skipped: the pose network is absent" && exit 77; fi
says "finds nobody"

echo "Weights in a folder of their own, damaged, and missing"
cp -R "$(sed -n 's/.*BlazePose, from //p' log)" weights
without() { XDG_DATA_HOME=$folder "$tool" "$@" 2>log; }
refused "finds nobody" without track --images blank --fps 30 --weights weights
echo >>weights/pose_landmark_full.tflite
refused "is damaged" run track --images blank --fps 30 --weights weights
refused "is damaged" run detect --images blank.pgm --weights weights
if without detect --images blank.pgm --out blank.csv && ! grep -q BlazePose log; then
  says weights.sh
  refused weights.sh without track --images blank --fps 30
fi

skip_without_shared
takes=$shared/data/takes

echo "Three videos, two of them cropped, against a fourth view"
mkdir videos
ln -s "$takes"/balance/videos/cam0[123].mp4 videos
balance() { run track --calibration "$takes/balance/calibration.toml" --images videos "$@"; }
balance --save-keypoints saved --out balance.csv || fail refused
says "cam01.mp4 is 1080x1920.* crop"
measure unseen "$takes/balance" balance.csv 35

echo "Saved keypoints, drawn on the footage"
balance --keypoints saved --frames 0:5 --out saved.csv --out saved.mp4 || fail refused
if grep -q BlazePose log; then fail "the network ran again"; fi
says "layout: blazepose33"
measure footage saved.mp4

echo "One video with no calibration"
run track --images videos/cam01.mp4 --frames 0:45 --out alone.trc --out alone.html || fail refused
says " 0 lost"

echo "Somebody who sits still, up to the last frame of the longest video, and their empty room"
seated() { run track --calibration "$takes/seated/calibration.toml" "$@"; }
seated --images "$takes/seated/videos" --frames 380: --out seated.csv || fail refused
measure seated seated.csv 15
refused "finds nobody" seated --images "$takes/seated/backgrounds" --frames 0:10

echo "A crowd"
run detect --calibration "$takes/street/calibration.toml" --images "$takes/street/images" --up z \
  --out street.csv || fail refused
measure boxes "$takes/street" street.csv 65

echo "A rendered walk"
"$shared/tools/render_takes.py" "$build/takes"
at_most() { "$shared/tools/evaluate.py" "$build/takes/walk_turn" --input images --max-error "$@"; }
at_most 18.5 --cameras 3 -- "$tool" track
at_most 28 --cameras 3 --fps 0.5 -- "$tool" detect
