#!/bin/sh
# Compiles every C++ sample of the README and docs/, with the names in docs/context.hpp.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

seq 60 | awk '{ print sin($1 / 5) "," cos($1 / 5) }' >circle.csv
"$tool" train regressor --features circle.csv --poses circle.csv --out walker.hpp 2>/dev/null

# A sample becomes the body of a function, unless it defines one itself.
awk '
  /^```cpp/ { inside = 1; text = ""; line = FNR + 1; next }
  inside && /^```/ {
    page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page)
    text = "#line " line " \"" FILENAME "\"\n" text
    if (text !~ /\n(void|struct|template) /) text = "auto sample_" ++count "() {\n" text "}\n"
    samples = samples "namespace manual::" page "_page {\n" text "}\n"
    inside = 0
  }
  inside && /^#include/ { print; $0 = "" }
  inside { text = text $0 "\n" }
  END { print "#include \"docs/context.hpp\"\n" samples; exit count == 0 }
' "$source/README.md" "$source"/docs/*.md >samples.cpp

"${CXX:-c++}" -std=c++20 -fsyntax-only -w -DTOML_HEADER_ONLY=0 -I. -I"$source/include" -I"$source/tests" \
  -isystem /usr/include/eigen3 -isystem /usr/include/stb samples.cpp
