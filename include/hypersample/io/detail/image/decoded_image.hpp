// What an image file holds, before it is made grey, colour or a mask.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "hypersample/io/pixels.hpp"

namespace hypersample::io::detail {

/// Interleaved samples of 8 or 16 bits.
template <class Sample>
struct Samples {
  const Sample* data = nullptr;
  int width = 0, height = 0, channels = 0;
  std::size_t stride = static_cast<std::size_t>(width) * channels;

  [[nodiscard]] const Sample* row(int y) const { return data + y * stride; }
};

/// Without `data`, the decoder did not take the file.
template <class Sample>
struct DecodedImage : Samples<Sample> {
  std::unique_ptr<Sample[], void (*)(void*)> memory{nullptr, std::free};  // NOLINT(*-c-arrays)

  /// Not cleared: for a mask, that would take as long as a step of the decoding.
  Sample* allocate(std::size_t count) {
    memory.reset(static_cast<Sample*>(std::malloc(count * sizeof(Sample))));  // NOLINT(*-malloc)
    if (!memory) throw std::bad_alloc();
    return memory.get();
  }
};

/// Whether each of `Count` bytes is `value`.
template <std::size_t Count>
bool all_are(const std::uint8_t* bytes, std::uint8_t value) {
  std::uint8_t differences = 0;
  for (std::size_t i = 0; i < Count; ++i) differences |= bytes[i] ^ value;
  return differences == 0;
}

}  // namespace hypersample::io::detail
