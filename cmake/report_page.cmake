# Embeds the report's page, with its style and scripts, in io/report_page.hpp. That header is
# committed, so that the library needs no build step. Run this after changing io/detail/report/:
#
#   cmake -P cmake/report_page.cmake
cmake_minimum_required(VERSION 3.22)

set(io ${CMAKE_CURRENT_LIST_DIR}/../include/hypersample/io)
if(NOT DEFINED OUTPUT)
  set(OUTPUT ${io}/report_page.hpp)
endif()

file(READ ${io}/detail/report/page.html page)
while(page MATCHES "<link rel=\"stylesheet\" href=\"([^\"]+)\">")
  file(READ ${io}/detail/report/${CMAKE_MATCH_1} text)
  string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${text}</style>" page "${page}")
endwhile()
while(page MATCHES "<script src=\"([^\"]+)\">")
  file(READ ${io}/detail/report/${CMAKE_MATCH_1} text)
  string(REPLACE "${CMAKE_MATCH_0}" "<script>\n${text}" page "${page}")
endwhile()
string(REPLACE "@data@" ")html\";\n\ninline constexpr std::string_view report_after_data = R\"html("
       page "${page}")

file(WRITE ${OUTPUT} "\
// Generated from detail/report/ by `cmake -P cmake/report_page.cmake`. Edit those files.
#pragma once

#include <string_view>

namespace hypersample::io::detail {

// clang-format off
inline constexpr std::string_view report_before_data = R\"html(${page})html\";
// clang-format on

}  // namespace hypersample::io::detail
")
