# Each folder tests/NAME of Catch2 cases is the CTest test NAME. Each tests/NAME_test.sh is a script
# that is given the tool's path, and exits with 77 to be shown as skipped.

find_package(Catch2 QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  hypersample_leave_out("the tests" "Catch2")
  return()
endif()

add_library(hypersample_test_options INTERFACE)
target_link_libraries(hypersample_test_options INTERFACE
                      hypersample_options hypersample_threading Catch2::Catch2WithMain)
target_include_directories(hypersample_test_options INTERFACE tests)
target_compile_definitions(hypersample_test_options INTERFACE _GLIBCXX_ASSERTIONS CATCH_CONFIG_FAST_COMPILE
                           HYPERSAMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HYPERSAMPLE_HAS_TBB)
target_compile_options(hypersample_test_options INTERFACE -UNDEBUG)

# Cases with one of these tags need something that may be absent. They run apart, so that CTest can
# show them as skipped.
set(needs data browser ffmpeg)

function(hypersample_add_folder_tests program folder)
  file(GLOB sources CONFIGURE_DEPENDS tests/${folder}/*.cpp)
  target_sources(${program} PRIVATE ${sources})
  list(TRANSFORM sources REPLACE ".*/(.*)\\.cpp" "[#\\1]" OUTPUT_VARIABLE files)
  set(plain "~[.]")
  foreach(need IN LISTS needs)
    string(APPEND plain "~[${need}]")
    foreach(source file IN ZIP_LISTS sources files)
      file(STRINGS ${source} tagged REGEX "\\[${need}\\]" LIMIT_COUNT 1)
      if(tagged)
        string(REGEX REPLACE "\\[#(.*)_test\\]" "${folder}_\\1_${need}" name ${file})
        add_test(NAME ${name} COMMAND ${program} --filenames-as-tags ${file}[${need}])
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: .* is absent")
      endif()
    endforeach()
  endforeach()
  list(JOIN files "${plain}," cases)
  add_test(NAME ${folder} COMMAND ${program} --filenames-as-tags ${cases}${plain})
endfunction()

# Tests take longer to compile than to run, so folders that use the same templates share a program,
# which is optimised no more than it needs. Each source has a namespace of its own.
function(hypersample_add_test_program program optimisation)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE hypersample_test_options)
  target_compile_options(${program} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
  set_target_properties(${program} PROPERTIES UNITY_BUILD ${HYPERSAMPLE_BATCH}
                                              UNITY_BUILD_BATCH_SIZE 0)
  foreach(folder IN LISTS ARGN)
    hypersample_add_folder_tests(${program} ${folder})
  endforeach()
  set(unbuilt_folders ${unbuilt_folders})
  list(REMOVE_ITEM unbuilt_folders ${ARGN})
  set(unbuilt_folders ${unbuilt_folders} PARENT_SCOPE)
endfunction()

file(GLOB unbuilt_folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/tests tests/*/*_test.cpp)
list(TRANSFORM unbuilt_folders REPLACE "/.*" "")
list(REMOVE_ITEM unbuilt_folders oracles)
hypersample_add_test_program(test_tracker -Og detector diagnosis policies sampling smoothing solver subjects tracker)
hypersample_add_test_program(test_algebra -O1 calibration laws math regression)
hypersample_add_test_program(test_files -O0 body io report video)
if(unbuilt_folders)
  message(FATAL_ERROR "No program of cmake/tests.cmake has the tests in: ${unbuilt_folders}")
endif()

# The kernels once more, as compilers without vector types see them.
add_executable(test_plain_lanes tests/math/lanes_test.cpp tests/detector/learners_test.cpp
                                tests/sampling/overlap_test.cpp)
target_link_libraries(test_plain_lanes PRIVATE hypersample_test_options)
target_compile_definitions(test_plain_lanes PRIVATE HYPERSAMPLE_PLAIN_LANES)
target_compile_options(test_plain_lanes PRIVATE $<$<CONFIG:Release>:-Og>)
set_target_properties(test_plain_lanes PROPERTIES UNITY_BUILD ${HYPERSAMPLE_BATCH})
add_test(NAME plain_lanes COMMAND test_plain_lanes ~[data]~[.])

find_package(OpenCV QUIET COMPONENTS core calib3d imgcodecs imgproc)
if(OpenCV_FOUND AND Ceres_FOUND)
  hypersample_add_test_program(test_oracles -O0 oracles)
  target_link_libraries(test_oracles PRIVATE opencv_core opencv_calib3d opencv_imgcodecs opencv_imgproc Ceres::ceres)
else()
  hypersample_leave_out("the oracle tests" "OpenCV or Ceres")
endif()

file(GLOB scripts CONFIGURE_DEPENDS tests/*_test.sh)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/(.*)_test\\.sh" "\\1_script" name ${script})
  add_test(NAME ${name} COMMAND ${script} $<TARGET_FILE:hypersample_tool>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
# Whichever comes first renders the takes for all.
set_tests_properties(accuracy_script detect_accuracy_script video_script PROPERTIES RESOURCE_LOCK takes)
