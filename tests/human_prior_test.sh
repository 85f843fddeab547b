#!/bin/sh
# Training on the recorded clips reproduces the shipped prior, to the last digit but one.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared

"$tool" train prior "$shared/data/cmu" --exclude 02_ 05_ 16_ --skip-frames 1 --out human_prior.hpp

words() { tr -s '{}, \n' '\n' <"$1"; }
words "$source/include/hypersample/body/human_prior.hpp" >shipped
words human_prior.hpp | paste shipped - | awk -F '\t' '
  $1 != $2 && !($1 ~ /^-?[0-9]/ && ($1 - $2) ^ 2 <= (2e-6 * $1) ^ 2) {
    print "shipped " $1 ", learned " $2
    differs = 1
  }
  END { exit differs }'
