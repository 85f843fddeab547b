// The large connected regions of a mask.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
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

/// Reads every few pixels, and joins regions across gaps of that size. It keeps its buffers.
class BlobFinder {
 public:
  /// Largest first, valid until the next call. Regions far smaller than the largest, or too
  /// small to have limbs, are left out.
  std::span<const Blob> operator()(const MaskView& mask) {
    return (*this)(mask,
                   [](const Blob& /*blob*/, std::span<const Vec2<int>> /*cells*/, int /*step*/) {});
  }

  /// Also shows `visit` each region as it is found, with its pixels' places over their step.
  std::span<const Blob> operator()(const MaskView& mask, auto visit) {
    constexpr float least_share = 0.15F;
    constexpr int least_cells = 24;
    if (mask.empty()) return {};
    const int step = std::max(1, std::min(mask.width, mask.height) / 160);
    const int columns = (mask.width + step - 1) / step;
    const int rows = (mask.height + step - 1) / step;
    open_.resize(static_cast<std::size_t>(columns) * rows);
    cells_.reserve(open_.size());
    blobs_.reserve(open_.size() / least_cells);
    blobs_.clear();
    std::uint8_t* open = open_.data();
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) open[y * columns + x] = mask(x * step, y * step);
    }
    for (int first = 0; first < columns * rows; ++first) {
      if (open[first] == 0) continue;
      flood({first % columns, first / columns}, columns, rows);
      if (cells_.size() >= least_cells) visit(blobs_.emplace_back(measure(step)), cells_, step);
    }
    std::ranges::sort(blobs_, std::greater{}, &Blob::area);
    const float least = blobs_.empty() ? 0 : least_share * blobs_[0].area;
    std::erase_if(blobs_, [least](const Blob& blob) { return blob.area < least; });
    return blobs_;
  }

 private:
  /// Moves the region of `start` from `open_` to `cells_`.
  void flood(const Vec2<int>& start, int columns, int rows) {
    std::uint8_t* open = open_.data();
    open[start.y * columns + start.x] = 0;
    cells_.assign(1, start);
    for (std::size_t next = 0; next < cells_.size(); ++next) {
      const Vec2<int> cell = cells_[next];
      for (int y = std::max(cell.y - 2, 0); y < std::min(cell.y + 3, rows); ++y) {
        for (int x = std::max(cell.x - 2, 0); x < std::min(cell.x + 3, columns); ++x) {
          if (std::exchange(open[y * columns + x], 0) != 0) cells_.push_back({x, y});
        }
      }
    }
  }

  [[nodiscard]] Blob measure(int step) const {
    Vec2<double> sum;
    double squares = 0;
    for (const Vec2<int>& cell : cells_) {
      sum = sum + cast<double>(cell);
      squares += dot(cell, cell);
    }
    const auto count = static_cast<double>(cells_.size());
    const Vec2<double> mean = (1 / count) * sum;
    return {cast<float>(step * mean), static_cast<float>(count * step * step),
            static_cast<float>(step * std::sqrt(squares / count - dot(mean, mean)))};
  }

  std::vector<std::uint8_t> open_;
  std::vector<Vec2<int>> cells_;
  std::vector<Blob> blobs_;
};

}  // namespace hypersample
