#!/bin/sh
# Compiles every header alone, without a warning, in each compiler given: g++ and clang++-19 by
# default. It takes some minutes, so it is not part of tests/run.sh.
set -eu
cd "$(dirname "$0")/../include"
[ $# -gt 0 ] || set -- g++ clang++-19
for compiler; do
  # shellcheck disable=SC2016 # the inner shell expands these
  find hypersample -name '*.hpp' | sort | xargs -P "${JOBS:-$(getconf _NPROCESSORS_ONLN)}" -n 1 sh -c '
    echo "#include <$1>" | "$0" -std=c++20 -fsyntax-only -fopenmp -x c++ - -I. -DTOML_HEADER_ONLY=0 \
      -isystem /usr/include/eigen3 -isystem /usr/include/stb -isystem /usr/include/opencv4 \
      -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Werror \
      -Wno-deprecated-declarations || { echo "$0 fails on $1"; exit 1; }' "$compiler"
done
