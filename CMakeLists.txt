cmake_minimum_required(VERSION 3.22)
project(hypersample VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "3D articulated pose from calibrated cameras")

option(HYPERSAMPLE_IO "Provide hypersample::io, whose libraries docs/api.md lists"
       ${PROJECT_IS_TOP_LEVEL})
option(HYPERSAMPLE_PROGRAMS "Provide the tool, examples, tests and benchmarks"
       ${PROJECT_IS_TOP_LEVEL})
option(HYPERSAMPLE_NATIVE "Compile those programs for this machine's processor" ON)
option(HYPERSAMPLE_BATCH "Compile each program as one unit: quicker cold, but it needs 4 GB" ON)
option(HYPERSAMPLE_STRICT "Make warnings and missing test dependencies errors" OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
hypersample_find_core()

add_library(hypersample INTERFACE)
add_library(hypersample::hypersample ALIAS hypersample)
target_include_directories(hypersample INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(hypersample INTERFACE cxx_std_20)
target_link_libraries(hypersample INTERFACE Eigen3::Eigen Boost::headers)

if(HYPERSAMPLE_IO)
  add_library(hypersample_io INTERFACE)
  add_library(hypersample::io ALIAS hypersample_io)
  hypersample_link_io(hypersample_io)
  hypersample_add_blazepose(GLOBAL)
endif()

if(HYPERSAMPLE_PROGRAMS AND HYPERSAMPLE_IO)
  enable_testing()
  include(cmake/programs.cmake)
  include(cmake/tests.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
