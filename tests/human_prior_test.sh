#!/bin/sh
# Training on the recorded clips reproduces the shipped prior, to the last digit but one.
set -eu
tool=$1
root=$(cd "$(dirname "$0")/.." && pwd)
clips=$root/../shared/data/cmu
[ -d "$clips" ] || { echo "skipped: ../shared is absent"; exit 77; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$tool" train prior "$clips" --exclude 02_ 05_ 16_ --skip-frames 1 --out "$folder/human_prior.hpp"

words() { tr -s '{}, \n' '\n' <"$1"; }
words "$root/include/hypersample/body/human_prior.hpp" >"$folder/shipped"
words "$folder/human_prior.hpp" | paste "$folder/shipped" - | awk -F '\t' '
  $1 != $2 && !($1 ~ /^-?[0-9]/ && ($1 - $2) ^ 2 <= (2e-6 * $1) ^ 2) {
    print "shipped " $1 ", learned " $2
    differs = 1
  }
  END { exit differs }'
