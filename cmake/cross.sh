#!/bin/sh
# Installs missing packages, builds for other targets and checks the results, emulated if need be.
#
#   cmake/cross.sh                   the first two
#   cmake/cross.sh cortex-m7 [TAKE]  the embedded examples, on a simulated take or the folder TAKE
#   cmake/cross.sh aarch64           the core of the test suite
#   cmake/cross.sh windows           the same, with MinGW and Wine
#   cmake/cross.sh plain             the same on this machine, with lanes that are plain arrays
set -eu
take=${2:+$(cd "$2" && pwd)}
cd "$(dirname "$0")/.."
mkdir -p "${BUILD_DIR:=build-cross}"
build=$(cd "$BUILD_DIR" && pwd)
toolchains=$PWD/cmake/toolchains

make_in() {
  folder=$build/$1
  shift
  cmake -B "$folder" --log-level=WARNING "$@"
  cmake --build "$folder" --parallel "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
}

cortex_m7() {
  make_in host -S examples/embedded
  make_in cortex-m7 -S examples/embedded --toolchain "$toolchains/cortex-m7.cmake" \
    -DMODEL_DIR="$build/host"
  for program in track predict lone lone_experts; do
    (
      echo "== $program"
      cd "$build/host"
      ./rig feed "$program" ${take:+"$take"}
      "./$program"
      mv output.bin host.bin
      qemu-system-arm -M mps2-an500 -nographic -monitor none -serial none -icount shift=0 \
        -semihosting-config enable=on,target=native -kernel "$build/cortex-m7/$program"
      ./rig check "$program" ${take:+"$take"}
    )
  done
}

core_tests() {
  name=$1
  shift
  make_in "$name" -S cmake/core_tests "$@"
  ctest --test-dir "$build/$name" --output-on-failure --no-tests=error
}

for target in ${1:-cortex-m7 aarch64}; do
  case $target in
    cortex-m7) cmake/setup.sh cortex-m7; cortex_m7 ;;
    aarch64) cmake/setup.sh aarch64; core_tests aarch64 --toolchain "$toolchains/aarch64.cmake" ;;
    windows) cmake/setup.sh windows; core_tests windows --toolchain "$toolchains/mingw.cmake" ;;
    plain) cmake/setup.sh tests; core_tests plain -DCMAKE_CXX_FLAGS=-DHYPERSAMPLE_PLAIN_LANES ;;
    *) echo "usage: $0 [cortex-m7 [TAKE] | aarch64 | windows | plain]" >&2; exit 2 ;;
  esac
done
