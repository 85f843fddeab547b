#!/bin/sh
# The quality table, the summary per camera and `detect`'s verdicts, against OpenCV. Further
# arguments choose tests, as in unittest.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
export HYPERSAMPLE="$tool" OMP_NUM_THREADS=1
shift
/usr/bin/python3 -c 'import cv2, scipy' || exit 77
/usr/bin/python3 "$source/tests/diagnosis/evidence.py" "$@"
