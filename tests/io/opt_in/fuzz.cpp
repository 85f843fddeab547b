// libFuzzer's entry: a reader either returns or throws FileError. See fuzz.sh.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "../../../bench/readers/readers.hpp"

// NOLINTNEXTLINE(*-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const format = std::getenv("FUZZ_FORMAT");
  static const char* const file = std::getenv("FUZZ_FILE");
  if (format == nullptr || file == nullptr) std::abort();
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  try {
    readers::read_and_sum(format, file);
  } catch (const hs::io::FileError&) {
    return 0;
  }
  return 0;
}
