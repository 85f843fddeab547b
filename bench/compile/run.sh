#!/bin/bash
# The CPU seconds that compiling the keypoint tracker takes, beside a small solve in Eigen. Arguments
# go to the compiler, $CXX.
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- -O2
TIMEFORMAT=%U
seconds() {
  { time "${CXX:-g++}" -std=c++20 -DNDEBUG -I../../include \
    -isystem "${EIGEN3_INCLUDE_DIR:-/usr/include/eigen3}" -c "$@" -o /dev/null 2>&3; } 3>&2 2>&1
}
eigen=$(seconds eigen.cpp "$@")
tracker=$(seconds tracker.cpp "$@")
awk -v e="$eigen" -v t="$tracker" 'BEGIN { printf "tracker %.1f s, Eigen %.1f s: %.1f times\n", t, e, t / e }'
