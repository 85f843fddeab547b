#!/bin/sh
# The mean joint error of tracking on real and rendered takes, in millimetres, and the honesty of
# what it claims. The takes are rendered beside the tool the first time, which needs about 90 s.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared
real=$shared/data/takes
rendered=$build/takes
damaged=$build/damaged_takes
"$shared/tools/render_takes.py" "$rendered"
[ -f "$damaged/walk_turn/take.toml" ] || "$source/tests/damage_masks.py" "$damaged" "$rendered"/*/

failed=0
miss() {
  echo "FAILED: $1"
  failed=1
}
at_most() {
  echo "== track $options, at most $*"
  # shellcheck disable=SC2086 # one word for each option
  scores=$("$shared/tools/evaluate.py" --max-error "$@" -- "$tool" track $options) || miss "error"
  echo "$scores"
}
# Over the last run's takes: 90 to 98% within 1.7 sd, 98% tracked, and under 0.1% of those lost.
honest() {
  echo "$scores" | awk 'NF == 10 && !/^mean error/ { n++; within += $8; tracked += $9; lost += $10 }
    END { exit !(n && within / n >= 90 && within / n <= 98 && tracked / n >= 98 && lost / n < 0.1) }' ||
    miss "honesty"
}

options=--online
at_most 25 "$rendered"/*/ --input masks --start-from-truth --cameras 3
at_most 28 "$rendered"/*/ --input masks --start-from-truth --cameras 3 --fps 15
at_most 35 "$real/crane" --input masks --start-from-truth --cameras 4
at_most 17.5 "$rendered"/*/ --input keypoints --cameras 3
honest
at_most 21 "$rendered"/*/ --input keypoints --cameras 2
at_most 38 "$real/balance" --input keypoints --cameras 3
options="--method paper"
at_most 130 "$rendered/walk" "$rendered/walk_turn" --input masks --start-from-truth --cameras 3

options=
at_most 13 "$rendered"/*/ --input keypoints --cameras 3
honest
at_most 16 "$rendered"/*/ --input keypoints --cameras 2
at_most 14.5 "$rendered"/*/ --input keypoints masks --cameras 2
at_most 25 "$rendered"/*/ --input masks --cameras 3
honest
at_most 28 "$rendered"/*/ --input masks --cameras 3 --fps 15
at_most 50 "$rendered"/*/ --input masks --cameras 2
at_most 45 "$damaged"/*/ --input masks --cameras 3
at_most 30 "$rendered/walk_turn" --input images --backgrounds --cameras 3
at_most 36 "$real/balance" --input keypoints --cameras 3
options="--people all"
at_most 58 "$real/shelf" --input keypoints
exit $failed
