#!/bin/sh
# `hypersample detect` on real photos, and its mean joint error on rendered takes, in millimetres.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared

set -- "$shared"/data/takes/street/images/cam01/*
"$tool" detect --images "$1" --out street.csv --out street.png 2>log
[ "$(grep -c ,tracked, street.csv)" -ge 3 ] || fail "the people in the street were missed"

rendered=$build/takes
"$shared/tools/render_takes.py" "$rendered"
at_most() {
  "$shared/tools/evaluate.py" "$rendered/walk" "$rendered/walk_turn" \
    "$rendered/punch" --fps 3 --max-error "$@" -- "$tool" detect
}
at_most 50 --input keypoints --each-camera --relative
at_most 78 --input images --each-camera --relative
at_most 98 --input masks --each-camera --relative
at_most 25.3 --input masks --cameras 3
