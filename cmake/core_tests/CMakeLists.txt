# The tests that need no compiled library: for targets that have only a compiler.
cmake_minimum_required(VERSION 3.22)
project(core_tests LANGUAGES CXX)
get_filename_component(root ../.. ABSOLUTE)
add_subdirectory(${root} hypersample)
enable_testing()

link_libraries(hypersample::hypersample)
include_directories(${root}/tests ${root}/examples)
add_compile_definitions(HYPERSAMPLE_SOURCE_DIR="${root}" NDEBUG)
add_compile_options(-O1)

# Catch2 2 is a header, which one source turns into the programs' main.
file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
add_library(test_main OBJECT ${PROJECT_BINARY_DIR}/main.cpp)
target_compile_options(test_main PRIVATE -O0)

foreach(name math laws solver tracker sampling smoothing regression)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/tests/${name}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_main)
  if(name STREQUAL "math")
    target_precompile_headers(test_math PRIVATE ${root}/tests/test.hpp)
  else()
    target_precompile_headers(test_${name} REUSE_FROM test_math)
  endif()
  add_test(NAME ${name} COMMAND test_${name} ~[data]~[.])
endforeach()
