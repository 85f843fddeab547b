#!/bin/sh
# Installs missing packages, builds for other processors and checks the results under QEMU.
#
#   cmake/cross.sh                   both targets
#   cmake/cross.sh cortex-m7 [TAKE]  the embedded examples, on a simulated take or the folder TAKE
#   cmake/cross.sh aarch64           the core of the test suite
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
  for program in track predict; do
    (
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

aarch64() {
  make_in aarch64 -S cmake/core_tests --toolchain "$toolchains/aarch64.cmake"
  ctest --test-dir "$build/aarch64" --output-on-failure --no-tests=error
}

target=${1:-both}
case $target in
  cortex-m7 | aarch64 | both) cmake/setup.sh cross ;;
  *) echo "usage: $0 [cortex-m7 [TAKE] | aarch64]" >&2; exit 2 ;;
esac
[ "$target" = aarch64 ] || cortex_m7
[ "$target" = cortex-m7 ] || aarch64
