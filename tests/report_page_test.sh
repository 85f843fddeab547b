#!/bin/sh
# The committed header holds the report's files as they are now.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

cmake -DOUTPUT="$folder/report_page.hpp" -P "$source/cmake/report_page.cmake"
diff report_page.hpp "$source/include/hypersample/io/report_page.hpp" ||
  fail "io/report_page.hpp is out of date: run cmake -P cmake/report_page.cmake"
