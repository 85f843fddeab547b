# Embeds the shipped detector in the tool, and adds the detector's opt-in benchmarks.

set(model ${PROJECT_SOURCE_DIR}/examples/tool/models/detector.bin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model})
file(READ ${model} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(CONFIGURE OUTPUT shipped_detector.cpp @ONLY CONTENT [[
#include <string_view>
using namespace std::string_view_literals;
std::string_view shipped_detector_bytes() { return "@bytes@"sv; }
]])
unset(bytes)
target_sources(hypersample_commands PRIVATE ${PROJECT_BINARY_DIR}/shipped_detector.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/shipped_detector.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_executable(hypersample_detect_bench EXCLUDE_FROM_ALL bench/detect/detectors.cpp)
add_executable(hypersample_detect_kernels EXCLUDE_FROM_ALL bench/detect/kernels.cpp)
target_link_libraries(hypersample_detect_bench PRIVATE hypersample_options)
target_link_libraries(hypersample_detect_kernels PRIVATE hypersample_options)
