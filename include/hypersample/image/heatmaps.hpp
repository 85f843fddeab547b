// A view of the heatmaps that a 2D detector gives for one image.
#pragma once

#include <cmath>
#include <cstddef>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// One camera's heatmaps, channel after channel in the layout's order, as a network gives them.
/// Values run from 0 to about 1. Without data, the camera has no frame.
struct Heatmaps {
  const float* data = nullptr;
  int channels = 0, width = 0, height = 0;
  Vec2<float> origin;       ///< the camera pixel at the centre of cell (0, 0)
  Vec2<float> pitch{1, 1};  ///< camera pixels from one cell to the next

  [[nodiscard]] ImageView<float> channel(int index) const {
    return {data + static_cast<std::ptrdiff_t>(index) * width * height, width, height};
  }

  /// Bilinear; zero outside the map.
  [[nodiscard]] float at(int index, const Vec2<float>& pixel) const {
    const float x = (pixel.x - origin.x) / pitch.x;
    const float y = (pixel.y - origin.y) / pitch.y;
    if (!(x >= 0 && y >= 0 && x < static_cast<float>(width - 1) &&
          y < static_cast<float>(height - 1)))
      return 0;
    const auto left = static_cast<int>(x);
    const auto row = [&](int r) {
      return std::lerp(channel(index)(left, r), channel(index)(left + 1, r), x - std::floor(x));
    };
    return std::lerp(row(static_cast<int>(y)), row(static_cast<int>(y) + 1), y - std::floor(y));
  }

  /// Calls `visit(pixel, value)` on each local maximum above `least`, placed to a fraction of a
  /// cell by the Gaussian through its neighbours.
  template <class Visit>
  void each_peak(int index, float least, Visit visit) const {
    using L = NativeLanes<float>;
    const ImageView<float> map = channel(index);
    for (int y = 1; y + 1 < height; ++y) {
      for (int x = 1; x + 1 < width; ++x) {
        // Most of a map is empty.
        while (x + lane_count<L> < width - 1 && !any(load_lanes<L>(&map(x, y)) > L(least)))
          x += lane_count<L>;
        const float top = map(x, y);
        if (!(top > least && top > map(x - 1, y) && top >= map(x + 1, y) && top > map(x, y - 1) &&
              top >= map(x, y + 1))) {
          continue;
        }
        const auto refine = [top](int cell, float before, float after) {
          const float a = std::log(max(before / top, 1e-6F));
          const float b = std::log(max(after / top, 1e-6F));
          return static_cast<float>(cell) + (a - b) / (2 * min(a + b, -1e-12F));
        };
        visit(origin + Vec2<float>{pitch.x * refine(x, map(x - 1, y), map(x + 1, y)),
                                   pitch.y * refine(y, map(x, y - 1), map(x, y + 1))},
              top);
      }
    }
  }
};

}  // namespace hypersample
