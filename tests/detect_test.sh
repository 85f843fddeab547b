#!/bin/sh
# `hypersample detect` and its training on a simulated take and on bad input.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

detect() { "$tool" detect "$@" 2>log; }
train() { "$tool" train detector "$@" 2>log; }
found() { grep -cE ",(${2:-tracked|predicted})," "$1" || true; }

"$demo" simulate take >/dev/null
find take -name '000*' ! -name '00000[01]*' -delete
for case in keypoints:4 masks:2; do # the keypoints also show a bystander
  input=${case%:*}
  detect --calibration take/calibration.toml "--$input" "take/$input" \
    --out poses.csv --out poses.json --out "$input.png"
  [ "$(found poses.csv)" = "${case#*:}" ] || fail "$input: the wrong number of people"
  [ "$(found poses.csv 0,tracked)" = 2 ] || fail "$input: three views do not vouch for the subject"
  [ -s "${input}_1_000001.png" ] || fail "$input: no overlay"
  python3 -c 'import json, sys; assert json.load(sys.stdin)["people"][1]["hypotheses"]' <poses.json
  same_on_threads json detect --calibration take/calibration.toml "--$input" "take/$input"
done

{ printf 'P5 320 240 255\n' && head -c 76800 /dev/zero; } >blank.pgm
detect --images blank.pgm --out blank.csv
[ "$(found blank.csv)" = 0 ] || fail "somebody was found in a blank image"
refused "not a detector model" detect --images blank.pgm --model blank.pgm
refused "needs a floor" detect --images blank.pgm --method paper
refused "takes --images" detect --calibration take/calibration.toml --masks take/masks --method paper
refused "calibration" detect --masks take/masks

cp -R take/masks take/images
same_on_threads bin train take --up y
detect --images take/images/cam1 --model threads1.bin --out own.csv || fail "a trained model"
