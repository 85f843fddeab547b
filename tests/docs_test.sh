#!/bin/sh
# The README and docs/ against the tree: their links and paths exist, the page of options has every
# option of the tool, and every C++ sample compiles, with the names in docs/context.hpp.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
set -- "$source/README.md" "$source"/docs/*.md "$source"/docs/results/*.md

# As GitHub makes them from headings.
anchors() { sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

for page in "$@" "$source/CHANGELOG.md"; do
  awk '/^```/ { code = !code } !code' "$page" | grep -o '\]([^):]*)' | tr -d ']()' |
    while IFS='#' read -r file anchor; do
      target=$(dirname "$page")/${file:-$(basename "$page")}
      [ -e "$target" ] || fail "$page: no file $file"
      [ -z "$anchor" ] || anchors "$target" | grep -qxF -- "$anchor" || fail "$page: no $file#$anchor"
    done
done

# A header's path may start at include/ or at include/hypersample/.
grep -ohE '[$.a-z_]+/[./[:alnum:]_]+\.(hpp|cpp|sh|py)\b' "$@" | grep '^[a-z]' | sort -u | while read -r path; do
  [ -e "$source/$path" ] || [ -e "$source/include/$path" ] || [ -e "$source/include/hypersample/$path" ] ||
    fail "the docs name $path, which does not exist"
done

for command in track detect calibrate regress "train regressor" "train prior" "train postures" "train detector"; do
  # shellcheck disable=SC2086 # one or two words
  "$tool" $command --help >help.txt
  grep -oE -- '^ *--[a-z-]+' help.txt | while read -r option; do
    grep -qE -- "\`${option}[ \`]" "$source/docs/options.md" || fail "options.md lacks $command $option"
  done
done

seq 60 | awk '{ print sin($1 / 5) "," cos($1 / 5) }' >circle.csv
"$tool" train regressor --features circle.csv --poses circle.csv --out walker.hpp 2>/dev/null

# The README's program comes first, so that it has only its own includes. Another sample becomes the
# body of a function, unless it defines one itself.
awk '
  /^```cpp/ { inside = 1; text = ""; line = FNR + 1; next }
  inside && /^```/ {
    inside = 0
    page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page)
    text = "#line " line " \"" FILENAME "\"\n" text
    if (text ~ /\nint main\(/) { print text; ++programs; next }
    while (match(text, /\n#include[^\n]*/)) {
      print substr(text, RSTART + 1, RLENGTH - 1)
      text = substr(text, 1, RSTART) substr(text, RSTART + RLENGTH)
    }
    if (text !~ /\n(void|struct|template) /) text = "auto sample_" ++count "() {\n" text "}\n"
    samples = samples "namespace manual::" page "_page {\n" text "}\n"
  }
  inside { text = text $0 "\n" }
  END { print "#include \"docs/context.hpp\"\n" samples; exit count == 0 || programs != 1 }
' "$@" >samples.cpp

"${CXX:-c++}" -std=c++20 -fsyntax-only -w -DTOML_HEADER_ONLY=0 -I. -I"$source/include" -I"$source/tests" \
  -isystem /usr/include/eigen3 -isystem /usr/include/stb samples.cpp
