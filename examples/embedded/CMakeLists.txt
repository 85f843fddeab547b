# Programs for a bare Cortex-M7. Without a toolchain file they build for this machine, beside
# `rig`, which feeds them and checks what they give back. cmake/cross.sh does all of that.
cmake_minimum_required(VERSION 3.22)
project(embedded LANGUAGES CXX)

set(HYPERSAMPLE_IO ON)
if(CMAKE_CROSSCOMPILING)
  set(HYPERSAMPLE_IO OFF)
endif()
add_subdirectory(../.. hypersample)
add_compile_options(-O2 -Wall -Wextra)
add_compile_definitions(NDEBUG HYPERSAMPLE_NO_TILTED_LENSES)

if(CMAKE_CROSSCOMPILING)
  enable_language(ASM)
  add_library(board OBJECT board_mps2.cpp board_mps2.S)
else()
  add_library(board OBJECT board_host.cpp)
  add_executable(rig ../../bench/embedded/rig.cpp ../../bench/footage.cpp)
  target_include_directories(rig PRIVATE ..)
  target_link_libraries(rig PRIVATE hypersample::io)
  set(MODEL_DIR ${PROJECT_BINARY_DIR})
  add_custom_command(OUTPUT walker.hpp depths.hpp COMMAND rig train DEPENDS rig)
endif()
target_compile_features(board PUBLIC cxx_std_20)

# `flash` and `ram` are its budget in bytes.
function(add_firmware name flash ram)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${MODEL_DIR})
  target_link_libraries(${name} PRIVATE board hypersample::hypersample)
  if(CMAKE_CROSSCOMPILING)
    target_link_options(${name} PRIVATE -nostartfiles
                        -Wl,--defsym=flash_budget=${flash},--defsym=ram_budget=${ram}
                        -T ${PROJECT_SOURCE_DIR}/board_mps2.ld)
  endif()
endfunction()
add_firmware(track 128000 64000 track.cpp)
add_firmware(predict 128000 64000 predict.cpp ${MODEL_DIR}/walker.hpp)
add_firmware(lone 512000 128000 lone.cpp)
add_firmware(lone_experts 1024000 256000 lone.cpp ${MODEL_DIR}/depths.hpp)
target_compile_definitions(lone_experts PRIVATE WITH_EXPERTS)
