#!/bin/sh
# `hypersample detect` on real photos, and its mean joint error on rendered takes, in millimetres.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared

set -- "$shared"/data/takes/street/images/cam01/*
"$tool" detect --no-network --images "$1" --out street.csv --out street.png 2>log
[ "$(grep -c ,predicted, street.csv)" -ge 3 ] || fail "the people in the street were missed"
if grep -q ,tracked, street.csv; then fail "one photo vouched for a pose"; fi

rendered=$build/takes
"$shared/tools/render_takes.py" "$rendered"
at_most() {
  "$shared/tools/evaluate.py" "$rendered/walk" "$rendered/walk_turn" \
    "$rendered/punch" --fps 3 --max-error "$@" -- "$tool" detect ${own:+"$own"}
}
at_most 50 --input keypoints --each-camera --relative
(own=--no-network && at_most 78 --input images --each-camera --relative)
at_most 98 --input masks --each-camera --relative
at_most 25.3 --input masks --cameras 3

# With a lifelike detector, 90 to 98% of joints lie within 1.7 sd, and 98% of frames are tracked.
lifelike=$build/lifelike
[ -f "$lifelike/walkingTI1/take.toml" ] ||
  "$shared/tools/redetect.py" "$lifelike" "$rendered"/*/ "$shared"/data/markers/*/
"$shared/tools/evaluate.py" "$lifelike"/*/ --fps 3 --input keypoints --cameras 3 -- "$tool" detect >log
awk 'NF == 10 && !/^mean error/ { n++; within += $8; tracked += $9 }
  END { exit !(n && within / n >= 90 && within / n <= 98 && tracked / n >= 98) }' log ||
  fail "the status or the sd is off"
