// The large connected regions of a mask.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// In pixels.
struct Blob {
  Vec2<float> centre;
  float area = 0;
  float spread = 0;  ///< the root mean square distance from the centre
};

/// Reads every few pixels, and joins regions across gaps of that size. Largest first; regions under
/// `least_share` of the largest, or too small to have limbs, are left out.
inline std::vector<Blob> find_blobs(const MaskView& mask, float least_share = 0.15F) {
  constexpr int least_cells = 24;
  if (mask.empty()) return {};
  const int step = std::max(1, std::min(mask.width, mask.height) / 160);
  const int columns = (mask.width + step - 1) / step;
  const int rows = (mask.height + step - 1) / step;
  std::vector<std::uint8_t> open(static_cast<std::size_t>(columns) * rows);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) open[y * columns + x] = mask(x * step, y * step);
  }
  std::vector<Blob> blobs;
  std::vector<Vec2<int>> cells;
  for (int first = 0; first < columns * rows; ++first) {
    if (open[first] == 0) continue;
    open[first] = 0;
    cells.assign(1, {first % columns, first / columns});
    Vec2<double> sum;
    double squares = 0;
    for (std::size_t next = 0; next < cells.size(); ++next) {
      const Vec2<int> cell = cells[next];
      sum = sum + cast<double>(cell);
      squares += dot(cell, cell);
      for (int y = std::max(cell.y - 2, 0); y < std::min(cell.y + 3, rows); ++y) {
        for (int x = std::max(cell.x - 2, 0); x < std::min(cell.x + 3, columns); ++x) {
          if (std::exchange(open[y * columns + x], 0) != 0) cells.push_back({x, y});
        }
      }
    }
    if (cells.size() < least_cells) continue;
    const auto count = static_cast<double>(cells.size());
    const Vec2<double> mean = (1 / count) * sum;
    blobs.push_back({cast<float>(step * mean), static_cast<float>(count * step * step),
                     static_cast<float>(step * std::sqrt(squares / count - dot(mean, mean)))});
  }
  std::ranges::stable_sort(blobs, std::greater{}, &Blob::area);
  const float least = blobs.empty() ? 0 : least_share * blobs[0].area;
  std::erase_if(blobs, [least](const Blob& blob) { return blob.area < least; });
  return blobs;
}

}  // namespace hypersample
