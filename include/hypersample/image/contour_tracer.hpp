// Evenly spaced points on the outlines of a mask, with small holes and specks left out.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/storage.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// The pixels from (left, top) up to, but not including, (right, bottom).
struct PixelBox {
  int left = 0, top = 0, right = 0, bottom = 0;
};

/// Lengths and areas are in pixels.
struct ContourScales {
  float least_blob = 0, least_hole = 0;  ///< areas
  float smoothing = 1;                   ///< half the length of outline behind a point
  float tangent = 2;                     ///< half the length of outline behind its normal
};

/// Follows the cracks between pixels, so its time grows with the outline's length rather than the
/// image's area. A large box is sampled on a coarser lattice; it never touches the heap.
class ContourTracer {
 public:
  static constexpr int max_cells = 512;  ///< along the box's longer side

  /// Calls `emit(point, normal)` at most `count` times; the unit normal points out of the
  /// foreground. Outline along the edge of the box is not the subject's, and is skipped.
  template <class Emit>
  void operator()(const MaskView& mask, const PixelBox& box, const ContourScales& scales, int count,
                  Emit emit) {
    if (!lay_lattice(mask, box)) return;
    find_loops(scales);
    const auto cells = [&](float pixels) {
      return std::max(1, static_cast<int>(std::lround(pixels / static_cast<float>(pitch_))));
    };
    const float spacing =
        std::max(1.F, static_cast<float>(cracks_.size()) / static_cast<float>(count));
    float next = spacing / 2;
    for (const Loop& loop : loops_) {
      for (; next < static_cast<float>(loop.first + loop.length) && count > 0; next += spacing) {
        --count;
        sample(loop, static_cast<int>(next) - loop.first, cells(scales.smoothing),
               cells(scales.tangent), emit);
      }
    }
  }

 private:
  static constexpr int row_gap = 4;  // lattice rows between scans; thinner specks go unseen
  // A fresh frame is in no cache, and each step waits for its pixels: so rows are asked for early.
  static constexpr int lead = 3 * row_gap, cache_line = 64;

  struct Crack {  // its midpoint, in half cells
    std::int16_t x = 0, y = 0;
  };
  struct Loop {
    int first = 0, length = 0;
  };

  bool lay_lattice(const MaskView& mask, PixelBox box) {
    box = {std::max(box.left, 0), std::max(box.top, 0), std::min(box.right, mask.width),
           std::min(box.bottom, mask.height)};
    if (mask.empty() || box.right <= box.left || box.bottom <= box.top) return false;
    pitch_ = (std::max(box.right - box.left, box.bottom - box.top) + max_cells - 1) / max_cells;
    width_ = (box.right - box.left + pitch_ - 1) / pitch_;
    height_ = (box.bottom - box.top + pitch_ - 1) / pitch_;
    corner_ = {static_cast<float>(box.left), static_cast<float>(box.top)};
    cells_ = &mask(box.left, box.top);
    stride_ = mask.stride * pitch_;
    return true;
  }

  [[nodiscard]] bool filled(int x, int y) const {
    return static_cast<unsigned>(x) < static_cast<unsigned>(width_) &&
           static_cast<unsigned>(y) < static_cast<unsigned>(height_) &&
           cells_[y * stride_ + static_cast<std::ptrdiff_t>(x) * pitch_] != 0;
  }

  /// The first cell from `x` on that is filled, or `width_`.
  [[nodiscard]] int next_filled(int x, int y) const {
    const std::uint8_t* row = cells_ + y * stride_;
    while (x < width_) {
      std::array<std::uint64_t, 2> block{};
      if ((width_ - 1 - x) * pitch_ >= static_cast<int>(sizeof block)) {
        std::memcpy(block.data(), row + static_cast<std::ptrdiff_t>(x) * pitch_, sizeof block);
        if ((block[0] | block[1]) == 0) {
          x += skip();
          continue;
        }
      }
      for (const int end = std::min(x + skip(), width_); x < end; ++x) {
        if (row[static_cast<std::ptrdiff_t>(x) * pitch_] != 0) return x;
      }
    }
    return width_;
  }
  [[nodiscard]] int skip() const { return 15 / pitch_ + 1; }

  void find_loops(const ContourScales& scales) {
    cracks_.clear();
    loops_.clear();
    visited_.reset();
    for (int y = 0; y < height_; y += row_gap) {
      for (int x = 0; x < width_ * pitch_ && y + lead < height_; x += cache_line) {
        __builtin_prefetch(cells_ + (y + lead) * stride_ + x);
      }
      for (int x = next_filled(0, y); x < width_; x = next_filled(x, y)) {
        if (!visited_[y / row_gap * max_cells + x]) {
          const int first = cracks_.size();
          const auto area = static_cast<float>(trace(x, y) * pitch_ * pitch_);
          const bool large = area > scales.least_blob || -area > scales.least_hole;
          if (large && !cracks_.full() && !loops_.full()) {
            loops_.push_back({first, cracks_.size() - first});
          } else {
            cracks_.resize(first);
          }
        }
        while (filled(x, y)) ++x;
      }
    }
  }

  /// Walks once around from the left edge of cell (x, y), foreground on the right. Returns the
  /// area in cells, negative for a hole.
  int trace(int start_x, int start_y) {
    int x = start_x;  // the corner at the top left of cell (x, y)
    int y = start_y + 1;
    int dx = 0;
    int dy = -1;
    int falling = dy;
    int area = 0;
    do {
      if (dy < 0 && (y - 1) % row_gap == 0) visited_[(y - 1) / row_gap * max_cells + x] = true;
      if (!cracks_.full()) {
        cracks_.push_back(
            {static_cast<std::int16_t>(2 * x + dx), static_cast<std::int16_t>(2 * y + dy)});
      }
      const int ahead = std::clamp(y + lead * falling, 0, height_ - 1);
      __builtin_prefetch(cells_ + ahead * stride_ + static_cast<std::ptrdiff_t>(x) * pitch_);
      falling = dy == 0 ? falling : dy;
      area += x * dy;
      x += dx;
      y += dy;
      const bool left = filled(x + ((dx + dy - 1) >> 1), y + ((dy - dx - 1) >> 1));
      const bool right = filled(x + ((dx - dy - 1) >> 1), y + ((dy + dx - 1) >> 1));
      const int turn = static_cast<int>(!left && !right) - static_cast<int>(left);
      const int keep = 1 - turn * turn;
      const int turned_x = keep * dx - turn * dy;
      dy = keep * dy + turn * dx;
      dx = turned_x;
    } while (x != start_x || y != start_y + 1 || dy != -1);
    return area;
  }

  template <class Emit>
  void sample(const Loop& loop, int index, int smoothing, int reach, Emit& emit) const {
    reach = std::min(std::max(reach, smoothing), (loop.length - 1) / 2);
    smoothing = std::min(smoothing, reach);
    Vec2<int> sum;
    Vec2<int> tangent;
    for (int offset = -reach; offset <= reach; ++offset) {
      int i = index + offset;
      i += i < 0 ? loop.length : i >= loop.length ? -loop.length : 0;
      const Vec2<int> p{cracks_[loop.first + i].x, cracks_[loop.first + i].y};
      if (p.x == 0 || p.y == 0 || p.x == 2 * width_ || p.y == 2 * height_) return;
      if (std::abs(offset) <= smoothing) sum = sum + p;
      tangent = tangent + offset * p;
    }
    const Vec2<float> normal = cast<float>(Vec2<int>{tangent.y, -tangent.x});
    if (dot(normal, normal) == 0) return;
    const float half = static_cast<float>(pitch_) / 2;
    const Vec2<float> point = (half / static_cast<float>(2 * smoothing + 1)) * cast<float>(sum);
    emit(corner_ + point - Vec2<float>{half, half}, (1 / std::sqrt(dot(normal, normal))) * normal);
  }

  const std::uint8_t* cells_ = nullptr;
  std::ptrdiff_t stride_ = 0;
  int pitch_ = 1, width_ = 0, height_ = 0;
  Vec2<float> corner_;
  Storage<Crack, 12288> cracks_;
  Storage<Loop, 64> loops_;
  std::bitset<static_cast<std::size_t>(max_cells) * max_cells / row_gap> visited_;
};

}  // namespace hypersample
