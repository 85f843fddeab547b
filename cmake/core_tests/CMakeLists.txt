# The tests that need no compiled library: for targets that have only a compiler.
cmake_minimum_required(VERSION 3.22)
project(core_tests LANGUAGES CXX)
get_filename_component(root ../.. ABSOLUTE)
add_subdirectory(${root} hypersample)
enable_testing()

link_libraries(hypersample::hypersample)
include_directories(${root}/tests ${root}/examples)
add_compile_definitions(HYPERSAMPLE_SOURCE_DIR="${root}" NDEBUG CATCH_CONFIG_FAST_COMPILE)

# Catch2 2 is a header, which one source turns into the programs' main.
file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
add_library(test_main OBJECT ${PROJECT_BINARY_DIR}/main.cpp)

# Every header of the core, as a program for Windows would include it.
if(WIN32)
  file(CONFIGURE OUTPUT beside_windows.cpp CONTENT
       "#define NOMINMAX\n#include <windows.h>\n#include <hypersample/hypersample.hpp>\n")
  add_library(beside_windows OBJECT ${PROJECT_BINARY_DIR}/beside_windows.cpp)
endif()

function(add_core_tests program)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE test_main)
  target_compile_options(${program} PRIVATE -O1)
  set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  list(TRANSFORM ARGN REPLACE ".+" "${root}/tests/\\0/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  foreach(source IN LISTS sources)
    file(STRINGS ${source} needs_io REGEX "#include \"hypersample/io/")
    if(NOT needs_io)
      target_sources(${program} PRIVATE ${source})
    endif()
  endforeach()
  add_test(NAME ${program} COMMAND ${program} ~[data]~[.])
endfunction()
add_core_tests(test_algebra laws math regression)
add_core_tests(test_tracker sampling smoothing solver tracker)
