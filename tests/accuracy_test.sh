#!/bin/sh
# The mean joint error of tracking on real and rendered takes, in millimetres, and the honesty of
# what it claims. Each limit is a tenth above the figure in docs/results/tracking.md. The takes are
# rendered beside the tool the first time, which needs about 90 s.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared
real=$shared/data/takes
rendered=$build/takes
damaged=$build/damaged_takes
lifelike=$build/lifelike
"$shared/tools/render_takes.py" "$rendered"
[ -f "$damaged/walk_turn/take.toml" ] || "$source/tests/damage_masks.py" "$damaged" "$rendered"/*/
[ -f "$lifelike/walkingTI1/take.toml" ] ||
  "$shared/tools/redetect.py" "$lifelike" "$rendered"/*/ "$shared"/data/markers/*/

failed=0
miss() {
  echo "FAILED: $1"
  failed=1
}
# at_most MILLIMETRES ARGUMENT...: the mean over the takes and over `seeds`.
at_most() {
  limit=$1
  shift
  echo "== track $options, seeds $seeds, at most $limit: $*"
  scores=$(for seed in $seeds; do
    # shellcheck disable=SC2086 # one word for each option
    "$shared/tools/evaluate.py" "$@" -- "$tool" track $options --seed "$seed" || exit
  done) || miss "the run"
  echo "$scores"
  echo "$scores" | awk -v limit="$limit" '/^mean error/ { n++; sum += $3 }
    END { exit !(n && sum / n <= limit) }' || miss "error"
}
# honest PERCENT: over the last run's takes, from 90% to that within 1.7 sd, 98% tracked, and under
# 0.1% of those lost. The suite's own detector lacks the offsets that `sd` allows for.
honest() {
  covered 90 "$1"
  echo "$scores" | awk 'NF == 10 && !/^mean error/ { n++; tracked += $9; lost += $10 }
    END { exit !(n && tracked / n >= 98 && lost / n < 0.1) }' || miss "honesty"
}
# covered LEAST MOST: the percentage within 1.7 sd, over the last run's takes.
covered() {
  echo "$scores" | awk -v least="$1" -v most="$2" 'NF == 10 && !/^mean error/ { n++; within += $8 }
    END { exit !(n && within / n >= least && within / n <= most) }' || miss "coverage"
}

seeds=0
options=--online
at_most 13.3 "$rendered"/*/ --input masks --start-from-truth --cameras 3
at_most 33.2 "$real/crane" --input masks --start-from-truth --cameras 4
at_most 16.4 "$rendered"/*/ --input keypoints --cameras 3
honest 100
at_most 20.3 "$rendered"/*/ --input keypoints --cameras 2
at_most 37 "$real/balance" --input keypoints --cameras 3

options=
at_most 13 "$rendered"/*/ --input keypoints --cameras 3
honest 100
at_most 16 "$rendered"/*/ --input keypoints --cameras 2
at_most 12.1 "$rendered"/*/ --input keypoints masks --cameras 2
at_most 20.3 "$rendered"/*/ --input masks --cameras 3
honest 98
at_most 23.5 "$rendered"/*/ --input masks --cameras 2
at_most 75 "$rendered/walk" "$rendered/walk_turn" "$rendered/punch" --input masks --each-camera --relative
at_most 18.2 "$rendered/walk_turn" --input images --backgrounds --cameras 3
at_most 36 "$real/balance" --input keypoints --cameras 3
at_most 23 "$lifelike"/*/ --input keypoints --cameras 3
honest 98
at_most 23.5 "$lifelike"/*/ --input keypoints --cameras 2
honest 98
set --
for take in "$rendered"/*/; do set -- "$@" "$lifelike/$(basename "$take")"; done
at_most 50 "$@" --input keypoints --each-camera --relative
at_most 76 "$@" --input keypoints --each-camera
covered 85 98
at_most 48.5 "$rendered"/*/ --input keypoints --each-camera --relative
options="--people all"
at_most 47 "$real/shelf" --input keypoints

# calibrates RATIO DEGREES TILT ARGUMENT...: a tenth above docs/results/calibration.md, or 0.2 degrees.
calibrates() {
  limits="$1 $2 $3"
  shift 3
  echo "== calibrate, at most $limits: $*"
  "$shared/tools/score_calibration.py" "$@" -- "$tool" | awk -v limits="$limits" '{ print }
    END { split(limits, most); exit !($2 == "mm," && $3 + 0 <= most[1] && $8 <= most[2] && $11 <= most[3]) }' ||
    miss "calibration"
}
calibrates 1.10 0.8 0.6 "$lifelike"/*/ --cameras 3
calibrates 1.14 1.2 0.6 "$lifelike"/*/ --cameras 3 --unknown-lenses
calibrates 1.12 1.0 0.8 "$lifelike"/*/ --cameras 2
calibrates 1.11 1.0 0.8 "$rendered"/*/ --cameras 2

# misfit TAKE CALIBRATION: the mean of the cameras' typical misfits, in pixels.
misfit() {
  "$tool" track --keypoints "$1/keypoints" --fps "$(sed -n 's/^fps = //p' "$1/take.toml")" \
    --calibration "$2" --keep-calibration --out poses.csv 2>&1 |
    sed -n 's/.*misfit is typically \([0-9.]*\) px.*/\1/p' | awk '{ sum += $1 } END { print sum / NR }'
}
for take in "$real/balance" "$real/webcams" "$real/shelf"; do
  "$tool" calibrate --keypoints "$take/keypoints" --fps "$(sed -n 's/^fps = //p' "$take/take.toml")" \
    --lenses "$take/calibration.toml" --out found.toml
  echo "$(misfit "$take" found.toml) $(misfit "$take" "$take/calibration.toml")" |
    awk '{ print "misfits: " $0; exit !(NF == 2 && $1 > 0 && $1 <= $2) }' || miss "the calibration of $take"
done

# Here the seed alone moves the error by a tenth or more.
seeds="0 1 2"
options=
at_most 30 "$damaged"/*/ --input masks --cameras 3
options="--method paper"
at_most 78 "$rendered/walk" "$rendered/walk_turn" --input masks --start-from-truth --cameras 3
seeds="0 1 2 3 4"
options=
at_most 22 "$rendered"/*/ --input masks --cameras 3 --fps 15
honest 98
options=--online
at_most 18.3 "$rendered"/*/ --input masks --start-from-truth --cameras 3 --fps 15
exit $failed
