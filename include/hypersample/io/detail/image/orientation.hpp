// Turning stored pixels the way that their file says they are to be shown.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "hypersample/io/detail/image/decoded_image.hpp"

namespace hypersample::io::detail {

/// Rows and columns are exchanged first, and the result is mirrored.
struct Orientation {
  bool transposed = false, right_to_left = false, bottom_up = false;

  [[nodiscard]] bool upright() const { return !transposed && !right_to_left && !bottom_up; }
};

/// Replaces `image`, whose pixels have as many bytes as those of `stored`. `file` is named in an
/// error.
template <class Pixel>
void copy_upright(const Samples<std::uint8_t>& stored, Orientation turn, BasicImage<Pixel>& image,
                  const Path& file) {
  const int width = turn.transposed ? stored.height : stored.width;
  const int height = turn.transposed ? stored.width : stored.height;
  resize(image, width, height, file);
  constexpr std::ptrdiff_t size = sizeof(Pixel);
  const auto stride = static_cast<std::ptrdiff_t>(stored.stride);
  const std::ptrdiff_t right = (turn.transposed ? stride : size) * (turn.right_to_left ? -1 : 1);
  const std::ptrdiff_t down = (turn.transposed ? size : stride) * (turn.bottom_up ? -1 : 1);
  const std::uint8_t* corner = stored.data - (turn.right_to_left ? (width - 1) * right : 0) -
                               (turn.bottom_up ? (height - 1) * down : 0);
  const int band = turn.transposed ? 64 : width;  // so that the stored rows stay in the cache
  for (int left = 0; left < width; left += band) {
    const int count = std::min(band, width - left);
    for (int y = 0; y < height; ++y) {
      const std::uint8_t* from = corner + y * down + left * right;
      Pixel* to = image.pixels.data() + std::ptrdiff_t{y} * width + left;
      if (right == size) {
        std::memcpy(to, from, count * size);
      } else {
        for (int x = 0; x < count; ++x) std::memcpy(to + x, from + x * right, size);
      }
    }
  }
}

/// Turns `image` upright. `spare` lends its memory.
inline void turn_upright(Orientation turn, Image& image, Image& spare, const Path& file) {
  if (turn.upright()) return;
  copy_upright({image.pixels.data(), image.width, image.height, 1}, turn, spare, file);
  std::swap(image, spare);
}

}  // namespace hypersample::io::detail
