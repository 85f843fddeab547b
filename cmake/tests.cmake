# Each folder tests/NAME is one Catch2 executable, test_NAME. Each tests/NAME_test.sh is a script
# that is given the tool's path.

find_package(Catch2 QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  hypersample_leave_out("the tests" "Catch2")
  return()
endif()
find_package(OpenCV QUIET COMPONENTS core calib3d imgproc)

add_library(hypersample_test_options INTERFACE)
target_link_libraries(hypersample_test_options INTERFACE
                      hypersample_options hypersample_threading Catch2::Catch2WithMain)
target_include_directories(hypersample_test_options INTERFACE tests)
target_compile_definitions(hypersample_test_options INTERFACE
                           HYPERSAMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           $<$<TARGET_EXISTS:TBB::tbb>:HYPERSAMPLE_HAS_TBB>)
# Tests take longer to compile than to run.
target_compile_options(hypersample_test_options INTERFACE $<$<CONFIG:Release>:-O1>)

file(CONFIGURE OUTPUT test_header.cpp CONTENT "")
add_library(hypersample_test_header OBJECT ${PROJECT_BINARY_DIR}/test_header.cpp)
target_link_libraries(hypersample_test_header PRIVATE hypersample_test_options)
target_precompile_headers(hypersample_test_header PRIVATE tests/test.hpp)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true tests/*)
foreach(folder IN LISTS folders)
  get_filename_component(name ${folder} NAME)
  if(name MATCHES "^(.*)_test\\.sh$")
    add_test(NAME ${CMAKE_MATCH_1}_script COMMAND ${folder} $<TARGET_FILE:hypersample_tool>)
    set_tests_properties(${CMAKE_MATCH_1}_script PROPERTIES SKIP_RETURN_CODE 77)
  elseif(name STREQUAL "oracles" AND NOT (OpenCV_FOUND AND Ceres_FOUND))
    hypersample_leave_out("the oracle tests" "OpenCV or Ceres")
  else()
    hypersample_add_program(test_${name} tests/${name}/*.cpp hypersample_test_options)
  endif()
  if(NOT TARGET test_${name})
    continue()
  endif()

  if(name STREQUAL "oracles")
    # Ceres brings definitions of its own, with which the shared header is not valid.
    target_link_libraries(test_oracles PRIVATE
                          opencv_core opencv_calib3d opencv_imgproc Ceres::ceres)
  else()
    target_precompile_headers(test_${name} REUSE_FROM hypersample_test_header)
  endif()

  # Cases tagged [data] read ../shared. They run apart, so that CTest can show them as skipped.
  add_test(NAME ${name} COMMAND test_${name} ~[data]~[.])
  file(GLOB sources tests/${name}/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} tagged REGEX "\\[data\\]" LIMIT_COUNT 1)
    if(tagged AND NOT TEST ${name}_data)
      add_test(NAME ${name}_data COMMAND test_${name} [data])
      set_tests_properties(${name}_data PROPERTIES SKIP_REGULAR_EXPRESSION "shared is absent")
    endif()
  endforeach()
endforeach()

# The detector's accuracy is measured on the takes that the tracker's test renders.
set_tests_properties(detect_accuracy_script PROPERTIES DEPENDS accuracy_script)
