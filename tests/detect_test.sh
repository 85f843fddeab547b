#!/bin/sh
# `hypersample detect` on a simulated take and on bad input; then, if ../shared is there, on real
# photos, and its accuracy on the takes that accuracy_test.sh renders beside the tool.
set -eu
tool=$1
shared=$(cd "$(dirname "$0")/../.." && pwd)/shared
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
  echo "$*"
  cat log
  exit 1
}
detect() { "$tool" detect "$@" 2>log; }
found() { grep -c ',tracked,' "$1" || true; }
refused() {
  words=$1
  shift
  ! detect "$@" --out refused.csv || fail "accepted: $*"
  grep -q -- "$words" log || fail "no '$words' for: $*"
  [ ! -e refused.csv ] || fail "an output was left by: $*"
}

"$(dirname "$tool")/hypersample_demo" simulate take >/dev/null
find take -name '000*' ! -name '00000[01]*' -delete
for case in keypoints:4 masks:2; do # the keypoints also show a bystander
  input=${case%:*}
  detect --calibration take/calibration.toml "--$input" "take/$input" \
    --out poses.csv --out poses.json --out "$input.png"
  [ "$(found poses.csv)" = "${case#*:}" ] || fail "$input: the wrong number of people"
  [ -s "${input}_1_000001.png" ] || fail "$input: no overlay"
  python3 -c 'import json, sys; assert json.load(sys.stdin)["people"][1]["hypotheses"]' <poses.json
done

{ printf 'P5 320 240 255\n' && head -c 76800 /dev/zero; } >blank.pgm
detect --images blank.pgm --out blank.csv
[ "$(found blank.csv)" = 0 ] || fail "somebody was found in a blank image"
refused "not a detector model" --images blank.pgm --model blank.pgm
refused "needs a floor" --images blank.pgm --method paper
refused "takes --images" --calibration take/calibration.toml --masks take/masks --method paper
refused "calibration" --masks take/masks

[ -d "$shared/data/takes" ] || exit 0
set -- "$shared"/data/takes/street/images/cam01/*
detect --images "$1" --out street.csv --out street.png
[ "$(found street.csv)" -ge 3 ] || fail "the people in the street were missed"

rendered=$(dirname "$tool")/takes
[ -f "$rendered/punch/take.toml" ] || exit 0
at_most() {
  PYTHONDONTWRITEBYTECODE=1 "$shared/tools/evaluate.py" "$rendered/walk" "$rendered/walk_turn" \
    "$rendered/punch" --fps 3 --max-error "$@" -- "$tool" detect
}
at_most 55 --input keypoints --each-camera --relative
at_most 100 --input images --each-camera --relative
at_most 115 --input masks --each-camera --relative
at_most 60 --input masks --cameras 3
