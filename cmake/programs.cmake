# The tool, the examples and the benchmarks. Sources are found by their place in the tree.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without this sloppiness, ccache skips whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE_PROGRAM})
endif()

# What every program here is compiled with. Users of the library get none of it.
add_library(hypersample_options INTERFACE)
target_link_libraries(hypersample_options INTERFACE hypersample::io)
target_include_directories(hypersample_options INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(hypersample_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -fno-math-errno
  $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1000000>  # kB before GCC collects its garbage
  $<$<BOOL:${HYPERSAMPLE_STRICT}>:-Werror>)
if(HYPERSAMPLE_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native HYPERSAMPLE_HAS_MARCH_NATIVE)
  target_compile_options(hypersample_options INTERFACE
    $<$<BOOL:${HYPERSAMPLE_HAS_MARCH_NATIVE}>:-march=native>)
endif()
# These compilers warn inside their own AVX-512 intrinsics, which Eigen uses (GCC bug 105593).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.[0-2]\\.")
  target_compile_options(hypersample_options INTERFACE -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

# Adds the executable `name` from the sources that match `pattern`, if there are any.
function(hypersample_add_program name pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  if(sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE hypersample_options ${ARGN})
  endif()
endfunction()

function(hypersample_leave_out what needs)
  if(HYPERSAMPLE_STRICT)
    message(FATAL_ERROR "Cannot build ${what} without ${needs}: run cmake/setup.sh tests")
  endif()
  message(STATUS "Leaving out ${what}: ${needs} not found")
endfunction()

# The kernels are vectorised and flattened by hand. Of what GCC's higher levels add, only these make
# the tool faster, and the rest takes a third of the build.
function(hypersample_compile_as_tool target)
  set(passes -fexpensive-optimizations -findirect-inlining -finline-small-functions -fipa-sra
             -fpeel-loops -fstrict-aliasing -ftree-vectorize -fvect-cost-model=dynamic)
  target_compile_options(${target} PRIVATE
    "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O1;${passes}>")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The commands, which the tool and the Python module share.
find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS examples/tool/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(hypersample_commands OBJECT ${sources})
target_link_libraries(hypersample_commands PUBLIC hypersample_options PRIVATE CLI11::CLI11)
if(TARGET hypersample::blazepose)
  target_link_libraries(hypersample_commands PRIVATE hypersample::blazepose)
else()
  message(STATUS "Leaving out the pose network: XNNPACK not found")
endif()
target_compile_definitions(hypersample_commands PUBLIC HYPERSAMPLE_VERSION="${PROJECT_VERSION}")
hypersample_compile_as_tool(hypersample_commands)
include(${CMAKE_CURRENT_LIST_DIR}/detector.cmake)
# A header is compiled again by every unit that uses it, so there are only two: commands.cpp, which
# its own options keep apart, and the rest.
set_target_properties(hypersample_commands PROPERTIES UNITY_BUILD ${HYPERSAMPLE_BATCH}
                                                      UNITY_BUILD_BATCH_SIZE 0)
# Parsing arguments is slow to optimise and takes no time to run.
set_source_files_properties(examples/tool/commands.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O0>)

hypersample_add_program(hypersample_tool examples/tool/main.cpp hypersample_commands)
hypersample_compile_as_tool(hypersample_tool)
set_target_properties(hypersample_tool PROPERTIES OUTPUT_NAME hypersample)
include(${CMAKE_CURRENT_LIST_DIR}/python.cmake)

hypersample_add_program(hypersample_demo examples/demo/*.cpp)
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/examples/demo/run.sh
         $<TARGET_FILE_DIR:hypersample_tool> ${PROJECT_BINARY_DIR}/demo)

find_package(benchmark QUIET)
file(GLOB examples CONFIGURE_DEPENDS examples/[0-9][0-9]_*.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} timed REGEX "likelihood/benchmark.hpp")
  if(timed AND NOT benchmark_FOUND)
    hypersample_leave_out(${name} "Google Benchmark")
    continue()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hypersample_options)
  if(timed)
    target_link_libraries(${name} PRIVATE benchmark::benchmark)
    add_test(NAME ${name} COMMAND ${name} --benchmark_min_time=0.01)
  else()
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)  # they run for a second at most
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

# Opt-in executors. A program that includes their headers gets them through this target.
find_package(OpenMP QUIET)
add_library(hypersample_threading INTERFACE)
target_link_libraries(hypersample_threading INTERFACE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

include(${CMAKE_CURRENT_LIST_DIR}/benchmarks.cmake)
