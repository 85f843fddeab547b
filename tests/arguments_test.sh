#!/bin/sh
# A wrong command line gets one line that names the cause, a non-zero exit, and no output.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
mkdir clips
echo kept >start.csv
touch clips/02_01.bvh

refuses() {
  cause=$1
  shift
  if message=$("$tool" "$@" 2>&1); then fail "accepted: $*"; fi
  if [ "$(echo "$message" | wc -l)" -ne 1 ] || ! echo "$message" | grep -qF -- "$cause"; then
    fail "$*: expected one line with '$cause', got: $message"
  fi
}

track_refuses() {
  cause=$1
  shift
  refuses "$cause" track --calibration rig.toml --keypoints points "$@"
}

"$tool" track --help | grep -q -- --initial-pose
refuses "(track, detect, calibrate, regress, train)"
refuses "(prior, postures, lifter, detector, regressor)" train
refuses "trak" trak
refuses "--calibration is required" track --masks masks --out out.csv
refuses "--keypoints, --masks or --images" track --calibration rig.toml --out out.csv
track_refuses "--out is required"
refuses "--backgrounds requires --images" track --calibration rig.toml --masks masks --backgrounds empty --out out.csv
track_refuses "--save-keypoints takes --images alone" --save-keypoints saved --out out.csv
track_refuses "out.txt: --out takes a .csv file" --out out.csv --out out.txt
track_refuses "start.csv: is an input" --initial-pose start.csv --out ./start.csv
track_refuses "0 is not a number from" --out out.csv --fps 0
track_refuses "nan is not a number" --out out.csv --fps nan
track_refuses "-1 is not a whole number" --out out.csv --seed -1
track_refuses "w is not one of x, y, z" --out out.csv --up w
track_refuses "body25b" --out out.csv --layout body26
track_refuses "rig.toml: cannot be read" --out out.csv --up -Z --unit mm --fps 59.94
refuses "no clip is left" train prior clips --exclude 02_ --out prior.hpp
refuses "takes a .hpp file" train prior clips --out prior.csv
refuses "02_01.bvh: the file is empty" train prior clips --out prior.hpp

[ "$(cat start.csv)" = kept ]
[ "$(find . -type f | wc -l)" -eq 2 ]
