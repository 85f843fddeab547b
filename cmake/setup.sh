#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing for one purpose.
#
#   cmake/setup.sh tool     the hypersample command, the examples and the demo
#   cmake/setup.sh tests    those, the tests and the benchmarks (the default)
#   cmake/setup.sh lint     those, the linters and a browser: Debian only
#   cmake/setup.sh package  the command, and what cpack needs for a .deb
#   cmake/setup.sh TARGET   the compiler and emulator for that target of cmake/cross.sh
set -eu

tool="g++ make cmake libeigen3-dev libboost-dev libcli11-dev libsimdjson-dev libstb-dev
  libdeflate-dev libfast-float-dev libturbojpeg0-dev libtbb-dev libtomlplusplus-dev libyaml-cpp-dev
  libavformat-dev libswscale-dev libxnnpack-dev libpthreadpool-dev libflatbuffers-dev"
tests="$tool ccache catch2 ffmpeg libbenchmark-dev libceres-dev libopencv-dev
  pybind11-dev python3-dev python3-h5py python3-matplotlib python3-numpy python3-opencv
  python3-pandas python3-pytest python3-scipy python3-tables"
case "${1:-tests}" in
  tool) wanted=$tool ;;
  tests) wanted=$tests ;;
  lint) wanted="$tests chromium chromium-driver python3-selenium git
    clang-format-19 clang-tidy-19 libomp-19-dev eslint node-js-yaml flake8 mypy
    shellcheck" ;;
  package) wanted="$tool dpkg-dev file" ;;
  cortex-m7) wanted="$tool gcc-arm-none-eabi libnewlib-arm-none-eabi
    libstdc++-arm-none-eabi-newlib qemu-system-arm" ;;
  aarch64) wanted="$tool catch2 g++-aarch64-linux-gnu qemu-user" ;;
  windows) wanted="$tool catch2 g++-mingw-w64-x86-64-posix wine wine64" ;;
  *) echo "usage: $0 [tool|tests|lint|package|cortex-m7|aarch64|windows]" >&2; exit 2 ;;
esac
# For cmake/weights.sh. Debian's npm is large, and conflicts with the one from Node's own makers.
if [ "${1:-}" = lint ] && ! command -v npm >/dev/null; then wanted="$wanted npm"; fi

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. Install the equivalents of: $wanted" >&2
  exit 0
fi

missing=
for package in $wanted; do
  dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing packages:$missing" >&2
as_root=
if [ "$(id -u)" -ne 0 ]; then
  as_root=sudo
  if ! command -v sudo >/dev/null; then
    echo "There is no sudo. Run this as root, then try again: apt-get install$missing" >&2
    exit 1
  fi
fi
# One unreachable source fails the update, though the others may have every package.
$as_root apt-get -qq update || true
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive \
  apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends $missing
