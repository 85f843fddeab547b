#!/bin/sh
# What goes wrong for users of other tools, each through `hypersample track`. The demo's program,
# which lies beside the tool, supplies the motion. Further arguments choose tests, as in unittest.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
export HYPERSAMPLE="$tool" OMP_NUM_THREADS=1
shift
/usr/bin/python3 -c 'import cv2, scipy' || exit 77
/usr/bin/python3 "$source/tests/diagnosis/faults.py" "$@"
