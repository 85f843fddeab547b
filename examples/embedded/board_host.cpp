// A desktop as the board: the link is two files.
#include <fstream>

#include "board.hpp"

bool board::receive_bytes(std::span<std::byte> bytes) {
  static std::ifstream input("input.bin", std::ios::binary);
  return input.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)).good();
}

void board::send_bytes(std::span<const std::byte> bytes) {
  static std::ofstream output("output.bin", std::ios::binary);
  output.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

std::uint32_t board::instructions() { return 0; }
