#!/bin/sh
# Installs outside the checkout, then builds a program from that and from a git URL. Each tracks a
# take, and neither may need the libraries of io/.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
cp -R "$source/examples" .

consume() {
  name=$1
  shift
  cmake -S examples/consumer -B "$name" --no-warn-unused-cli "$@" \
    -DCMAKE_DISABLE_FIND_PACKAGE_simdjson=ON -DCMAKE_DISABLE_FIND_PACKAGE_tomlplusplus=ON >/dev/null
  cmake --build "$name" >/dev/null
  "$name/consumer"
}

cmake --install "$build" --prefix prefix >/dev/null
prefix/bin/hypersample --version
if grep -rE -- "-march|$source" prefix/share/cmake; then exit 1; fi
consume installed -DCMAKE_PREFIX_PATH="$folder/prefix"

mkdir with_io
cat >with_io/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(with_io LANGUAGES CXX)
find_package(hypersample REQUIRED COMPONENTS io)
file(WRITE main.cpp [[
#include <hypersample/io/openpose.hpp>
int main() {
  hs::io::write_openpose("one.json", std::vector<float>{1, 2, 3}, 1);
  std::vector<float> read;
  return hs::io::read_openpose("one.json", read) == 1 && read[2] == 3 ? 0 : 1;
}]])
add_executable(with_io main.cpp)
target_link_libraries(with_io PRIVATE hypersample::io)
END
cmake -S with_io -B with_io/build -DCMAKE_PREFIX_PATH="$folder/prefix" >/dev/null
cmake --build with_io/build >/dev/null
with_io/build/with_io

if commit=$(git -C "$source" rev-parse HEAD 2>/dev/null); then
  consume fetched -DURL="file://$source" -DTAG="$commit"
fi
