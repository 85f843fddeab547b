#!/bin/sh
# Compiles every header alone, then all of them after OpenCV's, without a warning, in each compiler
# given: g++ and clang++-19 by default. It takes a quarter of an hour, so tests/run.sh leaves it out.
set -eu
cd "$(dirname "$0")/../include"
[ $# -gt 0 ] || set -- g++ clang++-19
export FLAGS="-std=c++20 -fsyntax-only -fopenmp -I. -DTOML_HEADER_ONLY=0
  -isystem ${EIGEN3_INCLUDE_DIR:-/usr/include/eigen3} -isystem /usr/include/stb
  -isystem /usr/include/opencv4 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Werror -x c++ -"
headers=$(find hypersample -name '*.hpp' | sort)
failed=0
# shellcheck disable=SC2016,SC2086 # the inner shell expands its own; flags and headers are words
for compiler; do
  echo "$headers" | xargs -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" -n 1 sh -c '
    echo "#include <$1>" | "$0" $FLAGS || { echo "$0 fails on $1"; exit 1; }' "$compiler" || failed=1
  printf '#include <%s>\n' opencv2/opencv.hpp $headers | "$compiler" $FLAGS || failed=1
done
exit $failed
