// The image kernels as a first attempt would write them: a pixel at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "hypersample/image/detail/contour_tracer.hpp"

namespace bench::plain {

/// In no order, and without normals.
inline void edge_pixels(const hs::MaskView& mask, const hs::PixelBox& box,
                        std::vector<hs::Vec2<int>>& edge) {
  edge.clear();
  for (int y = box.top + 1; y + 1 < box.bottom; ++y) {
    for (int x = box.left + 1; x + 1 < box.right; ++x) {
      if (mask(x, y) != 0 &&
          std::min({mask(x - 1, y), mask(x + 1, y), mask(x, y - 1), mask(x, y + 1)}) == 0) {
        edge.push_back({x, y});
      }
    }
  }
}

/// Distances within the foreground or the background, by a pass down and a pass up.
inline void chamfer(const hs::MaskView& mask, bool foreground, std::vector<float>& cells) {
  const int width = mask.width;
  cells.resize(static_cast<std::size_t>(width) * mask.height);
  for (int i = 0; i < std::ssize(cells); ++i)
    cells[i] = (mask.data[i] != 0) == foreground ? 1e6F : 0;
  for (int pass = 0; pass < 2; ++pass) {
    for (int y = 1; y < mask.height; ++y) {
      for (int i = y * width + 1; i + 1 < (y + 1) * width; ++i) {
        const float diagonal =
            std::min(cells[i - width - 1], cells[i - width + 1]) + std::numbers::sqrt2_v<float>;
        cells[i] = std::min({cells[i], diagonal, cells[i - width] + 1, cells[i - 1] + 1});
      }
    }
    std::ranges::reverse(cells);
  }
}

/// Of 8-pixel cells, from each pixel's strongest plane.
inline void hog(std::span<const hs::ImageView<std::uint8_t>> planes,
                std::vector<std::array<float, 8>>& cells) {
  const int columns = planes[0].width / 8;
  cells.assign(static_cast<std::size_t>(columns) * (planes[0].height / 8), {});
  for (int y = 1; y + 1 < planes[0].height; ++y) {
    for (int x = 1; x + 1 < planes[0].width; ++x) {
      hs::Vec2<float> best;
      for (const auto& plane : planes) {
        const auto own = hs::cast<float>(
            hs::Vec2<int>{plane(x + 1, y) - plane(x - 1, y), plane(x, y + 1) - plane(x, y - 1)});
        if (dot(own, own) > dot(best, best)) best = own;
      }
      const float angle = std::atan2(best.y, best.x) * (8 / std::numbers::pi_v<float>)+8;
      const float magnitude = std::sqrt(dot(best, best));
      const auto bin = static_cast<int>(angle);
      auto& cell = cells[y / 8 * columns + x / 8];
      cell[bin % 8] += (static_cast<float>(bin + 1) - angle) * magnitude;
      cell[(bin + 1) % 8] += (angle - static_cast<float>(bin)) * magnitude;
    }
  }
}

}  // namespace bench::plain
