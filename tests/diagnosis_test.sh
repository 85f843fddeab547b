#!/bin/sh
# What goes wrong for users of other tools, each through `hypersample track`. The demo's program,
# which lies beside the tool, supplies the motion. Further arguments choose tests, as in unittest.
set -eu
HYPERSAMPLE=$1 PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1
export HYPERSAMPLE PYTHONDONTWRITEBYTECODE OMP_NUM_THREADS
shift
/usr/bin/python3 -c 'import cv2, scipy' || exit 77
exec /usr/bin/python3 "$(dirname "$0")/diagnosis/faults.py" "$@"
