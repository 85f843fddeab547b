# The tests that need no compiled library, as one program: for targets that have only a compiler.
cmake_minimum_required(VERSION 3.22)
project(core_tests LANGUAGES CXX)
get_filename_component(root ../.. ABSOLUTE)
add_subdirectory(${root} hypersample)
enable_testing()

# Catch2 2 is a header, which one source turns into the program's main.
file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
set_source_files_properties(${PROJECT_BINARY_DIR}/main.cpp PROPERTIES
                            SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O0)
add_executable(core_tests ${PROJECT_BINARY_DIR}/main.cpp)
foreach(folder math laws solver tracker sampling smoothing regression)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/tests/${folder}/*.cpp)
  target_sources(core_tests PRIVATE ${sources})
endforeach()
target_link_libraries(core_tests PRIVATE hypersample::hypersample)
target_include_directories(core_tests PRIVATE ${root}/tests ${root}/examples)
target_compile_definitions(core_tests PRIVATE HYPERSAMPLE_SOURCE_DIR="${root}" NDEBUG)
target_compile_options(core_tests PRIVATE -O1)
target_precompile_headers(core_tests PRIVATE ${root}/tests/test.hpp)
add_test(NAME core COMMAND core_tests ~[data])
