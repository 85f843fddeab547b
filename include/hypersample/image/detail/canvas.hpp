// A region of an image, resampled to a standard size.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "hypersample/image/detail/contour_tracer.hpp"
#include "hypersample/image/image_view.hpp"

namespace hypersample {

/// Brightness from 0 to 1, indexed (x, y).
using Canvas = Eigen::MatrixXf;

/// Averages the pixels of `box` into `size` cells along its longer side. Past the image, its border
/// repeats. With `binary`, any non-zero pixel is white.
inline Canvas resample(const ImageView<std::uint8_t>& image, const PixelBox& box, int size,
                       bool binary) {
  const int width = box.right - box.left;
  const int height = box.bottom - box.top;
  const double pitch = static_cast<double>(std::max(width, height)) / size;
  const auto cells = [&](int pixels) { return std::max(1L, std::lround(pixels / pitch)); };
  const auto pixels_of = [&](int cell, int start, int limit) {
    const int first = std::clamp(start + static_cast<int>(cell * pitch), 0, limit - 1);
    return std::pair(first,
                     std::clamp(start + static_cast<int>((cell + 1) * pitch), first + 1, limit));
  };
  Canvas canvas(cells(width), cells(height));
  for (int j = 0; j < canvas.cols(); ++j) {
    const auto [top, bottom] = pixels_of(j, box.top, image.height);
    for (int i = 0; i < canvas.rows(); ++i) {
      const auto [left, right] = pixels_of(i, box.left, image.width);
      int sum = 0;
      for (int y = top; y < bottom; ++y) {
        for (int x = left; x < right; ++x) sum += binary && image(x, y) != 0 ? 255 : image(x, y);
      }
      canvas(i, j) =
          static_cast<float>(sum) / static_cast<float>(255 * (right - left) * (bottom - top));
    }
  }
  return canvas;
}

}  // namespace hypersample
