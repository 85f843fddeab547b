// An image that owns its pixels.
#pragma once

#include <vector>

#include "hypersample/image/image_view.hpp"

namespace hypersample {

/// Row by row, with no padding.
template <class Pixel>
struct BasicImage {
  int width = 0, height = 0;
  std::vector<Pixel> pixels;

  [[nodiscard]] ImageView<Pixel> view() const {
    return {pixels.empty() ? nullptr : pixels.data(), width, height};
  }

  /// Becomes a copy, reusing its memory.
  void assign(const ImageView<Pixel>& other) {
    width = other.width;
    height = other.height;
    pixels.clear();
    for (int y = 0; y < height && !other.empty(); ++y) {
      pixels.insert(pixels.end(), other.row(y), other.row(y) + width);
    }
  }
};

}  // namespace hypersample
