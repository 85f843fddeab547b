cmake_minimum_required(VERSION 3.22)
project(hypersample VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "3D articulated pose from calibrated cameras")

option(HYPERSAMPLE_IO "Provide hypersample::io: needs stb, toml++, yaml-cpp and simdjson"
       ${PROJECT_IS_TOP_LEVEL})
option(HYPERSAMPLE_PROGRAMS "Provide the tool, examples, tests and benchmarks"
       ${PROJECT_IS_TOP_LEVEL})
option(HYPERSAMPLE_NATIVE "Compile those programs for this machine's processor" ON)
option(HYPERSAMPLE_STRICT "Make warnings and missing test dependencies errors" OFF)

# No version here: asking for 3.4 rejects Eigen 5, and a range rejects 3.4.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "hypersample needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()
find_package(Boost 1.74 REQUIRED CONFIG)

add_library(hypersample INTERFACE)
add_library(hypersample::hypersample ALIAS hypersample)
target_include_directories(hypersample INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(hypersample INTERFACE cxx_std_20)
target_link_libraries(hypersample INTERFACE Eigen3::Eigen Boost::headers)

if(HYPERSAMPLE_IO)
  find_package(Threads REQUIRED)
  find_package(simdjson REQUIRED)
  find_package(tomlplusplus REQUIRED)
  find_package(yaml-cpp REQUIRED)
  find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
  find_library(STB_LIBRARY stb REQUIRED)

  add_library(hypersample_io INTERFACE)
  add_library(hypersample::io ALIAS hypersample_io)
  target_include_directories(hypersample_io SYSTEM INTERFACE ${STB_INCLUDE_DIR})
  target_link_libraries(hypersample_io INTERFACE hypersample simdjson::simdjson
                        tomlplusplus::tomlplusplus ${YAML_CPP_LIBRARIES}
                        ${STB_LIBRARY} Threads::Threads)
endif()

if(HYPERSAMPLE_PROGRAMS AND HYPERSAMPLE_IO)
  enable_testing()
  include(cmake/programs.cmake)
  include(cmake/tests.cmake)
endif()
