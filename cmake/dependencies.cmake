# The libraries behind the two targets, for this build and for the installed package alike.

macro(hypersample_find_core)
  # No version here: asking for 3.4 rejects Eigen 5, and a range rejects 3.4.
  find_package(Eigen3 REQUIRED NO_MODULE)
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "hypersample needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
  endif()
  find_package(Boost 1.74 REQUIRED CONFIG)
endmacro()

# For a library that has no CMake package. NAME_INCLUDE_DIR and NAME_LIBRARY say where it is.
function(hypersample_link_plain target name library header)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${library} ffmpeg REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  target_include_directories(${target} SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(${target} INTERFACE ${${name}_LIBRARY})
endfunction()

# Makes `target` an interface to the library with everything that io/ needs.
macro(hypersample_link_io target)
  find_package(Threads REQUIRED)
  find_package(TBB 2021.5 REQUIRED CONFIG)
  find_package(simdjson REQUIRED)
  find_package(tomlplusplus REQUIRED)
  find_package(yaml-cpp REQUIRED)
  find_package(FastFloat REQUIRED)
  target_link_libraries(${target} INTERFACE hypersample::hypersample simdjson::simdjson
                        tomlplusplus::tomlplusplus ${YAML_CPP_LIBRARIES} FastFloat::fast_float
                        TBB::tbb Threads::Threads)
  hypersample_link_plain(${target} STB stb stb_image.h)
  hypersample_link_plain(${target} DEFLATE deflate libdeflate.h)
  hypersample_link_plain(${target} TURBOJPEG turbojpeg turbojpeg.h)
  # These are loaded with the first video. Naming them puts their folder on a program's search path.
  hypersample_link_plain(${target} AVFORMAT avformat libavformat/avformat.h)
  hypersample_link_plain(${target} SWSCALE swscale libswscale/swscale.h)
  target_link_libraries(${target} INTERFACE ${CMAKE_DL_LIBS})
endmacro()

# Adds hypersample::blazepose, for io/blazepose.hpp, if what that needs is there.
function(hypersample_add_blazepose)
  find_path(XNNPACK_INCLUDE_DIR xnnpack.h)
  find_path(PTHREADPOOL_INCLUDE_DIR pthreadpool.h)
  find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
  if(NOT (XNNPACK_INCLUDE_DIR AND PTHREADPOOL_INCLUDE_DIR AND FLATBUFFERS_INCLUDE_DIR))
    return()
  endif()
  # XNNPACK has no version numbers, and is retiring the calls for single operators.
  file(STRINGS ${XNNPACK_INCLUDE_DIR}/xnnpack.h suits REGEX "xnn_define_add2")
  if(NOT suits)
    return()
  endif()
  add_library(hypersample::blazepose INTERFACE IMPORTED ${ARGN})
  target_link_libraries(hypersample::blazepose INTERFACE hypersample::io)
  target_include_directories(hypersample::blazepose INTERFACE ${FLATBUFFERS_INCLUDE_DIR})
  target_compile_definitions(hypersample::blazepose INTERFACE HYPERSAMPLE_HAS_BLAZEPOSE)
  hypersample_link_plain(hypersample::blazepose XNNPACK XNNPACK xnnpack.h)
  hypersample_link_plain(hypersample::blazepose PTHREADPOOL pthreadpool pthreadpool.h)
endfunction()
