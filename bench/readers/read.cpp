// Reads a file, or a folder of OpenPose frames, and prints the CPU seconds that it took and a sum
// of what it holds. run.py builds and calls it.
#include <ctime>
#include <iostream>
#include <stdexcept>

#include "readers.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: read FORMAT PATH");
  const std::clock_t start = std::clock();
  const double sum = readers::read_and_sum(argv[1], argv[2]);
  std::cerr << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << '\n';
  std::cout.precision(12);
  std::cout << sum << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
