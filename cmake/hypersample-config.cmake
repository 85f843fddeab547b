# find_package(hypersample) gives hypersample::hypersample; COMPONENTS io adds hypersample::io, and
# hypersample::blazepose where XNNPACK is installed.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
hypersample_find_core()
include(${CMAKE_CURRENT_LIST_DIR}/hypersample-targets.cmake)

foreach(hypersample_component IN LISTS hypersample_FIND_COMPONENTS)
  if(NOT hypersample_component STREQUAL "io")
    set(hypersample_FOUND FALSE)
    set(hypersample_NOT_FOUND_MESSAGE "there is no component ${hypersample_component}, only io")
  elseif(NOT TARGET hypersample::io)
    add_library(hypersample::io INTERFACE IMPORTED)
    hypersample_link_io(hypersample::io)
    hypersample_add_blazepose()
  endif()
endforeach()
