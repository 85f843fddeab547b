#!/bin/sh
# Fuzzes the readers under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#   tests/io/opt_in/fuzz.sh FOLDER [SECONDS [FORMAT...]]
#
# FOLDER keeps the program, the corpora and any findings. Needs clang-19 and libclang-rt-19-dev.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
seconds=${2:-60}
shift $(($# < 2 ? 1 : 2))
[ $# -gt 0 ] || set -- bvh trc pose deeplabcut matrices easymocap coco openpose toml

[ -x fuzz ] || clang++-19 -std=c++20 -O1 -gline-tables-only -DTOML_HEADER_ONLY=0 -D_GLIBCXX_ASSERTIONS \
  -Wno-deprecated-declarations -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -I"$here/../../../include" -I/usr/include/eigen3 "$here/fuzz.cpp" -o fuzz \
  -lsimdjson -ltomlplusplus -lyaml-cpp

input=$(mktemp -p /dev/shm)
trap 'rm -f "$input"' EXIT
status=0
for format; do
  mkdir -p "$format"
  cp "$here/seeds/$format" "$format/seed"
  if FUZZ_FORMAT=$format FUZZ_FILE=$input ./fuzz "$format" -max_total_time="$seconds" -timeout=10 \
    -max_len=2048 -artifact_prefix="$format-" 2>"$format.log"; then
    echo "$format: $(tail -n 1 "$format.log")"
  else
    echo "$format: FAILED, see $format.log"
    status=1
  fi
done
exit $status
