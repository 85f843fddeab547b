#!/bin/sh
# Installs missing packages, builds the tool in build/ (or $BUILD_DIR), simulates a take in the
# formats that users bring, tracks it, and prints the error.
set -eu
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}
jobs=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

cmake/setup.sh tool
echo "== Building; the first time takes a few minutes"
cmake -S . -B "$build" --log-level=WARNING
cmake --build "$build" --parallel "$jobs" --target hypersample_tool hypersample_demo
build=$(cd "$build" && pwd)
exec examples/demo/run.sh "$build" "$build/demo"
