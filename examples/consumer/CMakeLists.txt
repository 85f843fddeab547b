# A project that uses hypersample: an installed copy, or with -DURL=... one fetched by git.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(hypersample GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
  FetchContent_MakeAvailable(hypersample)
else()
  find_package(hypersample REQUIRED)
endif()

add_executable(consumer ../01_keypoints.cpp)
target_include_directories(consumer PRIVATE ..)  # the example's simulated take
target_link_libraries(consumer PRIVATE hypersample::hypersample)
