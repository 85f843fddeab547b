#!/bin/sh
# The mean joint error of online tracking on real and rendered takes, in millimetres. The takes are
# rendered beside the tool the first time, which needs about 90 s.
set -eu
tool=$1
shared=$(cd "$(dirname "$0")/../.." && pwd)/shared
[ -d "$shared/data/takes" ] || { echo "skipped: ../shared is absent"; exit 77; }
export PYTHONDONTWRITEBYTECODE=1
rendered=$(dirname "$tool")/takes
"$shared/tools/render_takes.py" "$rendered"

failed=0
method=joint
at_most() {
  echo "== $method, at most $*"
  "$shared/tools/evaluate.py" --max-error "$@" -- "$tool" track --online --method "$method" || {
    echo "FAILED"
    failed=1
  }
}

at_most 25 "$rendered"/*/ --input masks --start-from-truth --cameras 3
at_most 28 "$rendered"/*/ --input masks --start-from-truth --cameras 3 --fps 15
at_most 35 "$shared/data/takes/crane" --input masks --start-from-truth --cameras 4
at_most 17.5 "$rendered"/*/ --input keypoints --cameras 3
at_most 21 "$rendered"/*/ --input keypoints --cameras 2
at_most 38 "$shared/data/takes/balance" --input keypoints --cameras 3
method=paper
at_most 130 "$rendered/walk" "$rendered/walk_turn" --input masks --start-from-truth --cameras 3
exit $failed
