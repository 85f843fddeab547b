// A view of pixels that someone else owns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hypersample {

/// One channel, row by row. `stride` counts pixels from one row to the next.
template <class Pixel>
struct ImageView {
  const Pixel* data = nullptr;
  int width = 0, height = 0;
  std::ptrdiff_t stride = width;

  [[nodiscard]] bool empty() const { return data == nullptr; }
  [[nodiscard]] const Pixel* row(int y) const { return data + y * stride; }
  const Pixel& operator()(int x, int y) const { return row(y)[x]; }
  [[nodiscard]] bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }
};

using Rgb = std::array<std::uint8_t, 3>;

/// A silhouette: any non-zero pixel is foreground. An empty view is a camera without a frame.
using MaskView = ImageView<std::uint8_t>;

}  // namespace hypersample
