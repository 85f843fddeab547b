#!/bin/sh
# Proves the outputs in the programs that they are for.
#
#   tests/io/opt_in/programs.sh PYTHON TOOL TRACK_ARGUMENTS...
#
# PYTHON has opensim and ezc3d (micromamba create -p DIR -c conda-forge opensim ezc3d), and
# `blender` is Debian's. The take must have z up, be in metres and count from 0, as the demo's does.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
python=$1
tool=$2
shift 2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$tool" track "$@" --out "$folder/a.csv" --out "$folder/a.trc" --out "$folder/a.c3d" \
  --out "$folder/a.bvh"
cd "$folder"
"$python" "$here/programs.py" opensim
"$python" "$here/programs.py" ezc3d
PATH=/usr/bin:/bin blender --background --factory-startup --python-exit-code 1 \
  --python "$here/programs.py" -- blender
