# The benchmarks, built only on request: see docs/results/benchmarks.md.

add_executable(hypersample_policies_bench EXCLUDE_FROM_ALL bench/policies/table.cpp)
add_executable(hypersample_experts_bench EXCLUDE_FROM_ALL bench/policies/one_camera.cpp)
target_include_directories(hypersample_policies_bench PRIVATE tests)
target_link_libraries(hypersample_policies_bench PRIVATE hypersample_options)
target_link_libraries(hypersample_experts_bench PRIVATE hypersample_options)

if(TARGET hypersample::blazepose)
  add_executable(hypersample_video_bench EXCLUDE_FROM_ALL bench/video/every_image.cpp)
  target_link_libraries(hypersample_video_bench PRIVATE hypersample_options hypersample::blazepose)
endif()

find_package(Ceres QUIET)
find_package(OpenCV QUIET COMPONENTS core calib3d imgproc objdetect)
if(NOT (benchmark_FOUND AND Ceres_FOUND AND OpenCV_FOUND))
  hypersample_leave_out("the benchmarks" "Google Benchmark, Ceres or OpenCV")
  return()
endif()

add_library(hypersample_bench_options INTERFACE)
target_link_libraries(hypersample_bench_options INTERFACE hypersample::io benchmark::benchmark
                      Ceres::ceres opencv_core opencv_calib3d opencv_imgproc opencv_objdetect)
target_include_directories(hypersample_bench_options INTERFACE examples tests)
target_compile_definitions(hypersample_bench_options INTERFACE
                           HYPERSAMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp bench/kernels/*.cpp)
add_executable(hypersample_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(hypersample_bench PRIVATE hypersample_bench_options hypersample_options)
# With AVX-512, GCC 12 warns of loads in Eigen that a 3x3 matrix never reaches.
set_source_files_properties(bench/kernels/proposals.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)

# The headline rows again, as a user's plain -O2 compiles them.
list(FILTER sources EXCLUDE REGEX "/(paper|scalar|sizes)\\.cpp$|/bench/kernels/")
add_executable(hypersample_bench_plain EXCLUDE_FROM_ALL ${sources} bench/kernels/peers.cpp)
target_link_libraries(hypersample_bench_plain PRIVATE hypersample_bench_options)
target_compile_options(hypersample_bench_plain PRIVATE -O2 -Wno-psabi)
