#!/bin/sh
# Installs missing packages, builds everything in build/ (or $BUILD_DIR) and runs every test.
# Arguments go to CMake's configure step.
set -eu
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

cmake/setup.sh tests
cmake -S . -B "$build" "$@"
cmake --build "$build" --parallel "$jobs"
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error
