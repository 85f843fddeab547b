#!/bin/sh
# Prints the paper's Table 3, measured on rendered takes, as Markdown: mean error in millimetres.
# Usage: bench/table3.sh TOOL TAKE...
set -eu
evaluate=$(dirname "$0")/../../shared/tools/evaluate.py
tool=$1
shift
methods="joint paper printed sir apf"

echo "| Hz | Cameras | $(echo "$methods" | sed 's/ / | /g') |"
echo "|---|---|---|---|---|---|---|"
for setting in 60:3 60:2 30:3 20:3 15:3; do
  row="| ${setting%:*} | ${setting#*:} |"
  for method in $methods; do
    scores=$("$evaluate" "$@" --input masks --start-from-truth --fps "${setting%:*}" \
      --cameras "${setting#*:}" -- "$tool" track --online --method "$method")
    row="$row $(echo "$scores" | awk '/^mean error/ { print $3 }') |"
  done
  echo "$row"
done
