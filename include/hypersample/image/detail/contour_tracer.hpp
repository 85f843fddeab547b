// Evenly spaced points on the outlines of a mask, with small holes and specks left out.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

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
  float largest_piece = 0;               ///< area
};

/// Follows the cracks between pixels, so its time grows with the outline's length rather than the
/// image's area. A large box is sampled on a coarser lattice; it never touches the heap.
class ContourTracer {
 public:
  static constexpr int max_cells = 512;  ///< along the box's longer side

  /// Calls `emit(point, normal)` at most `count` times; the unit normal points out of the
  /// foreground. Outline along the edge of the box is not the subject's, and is skipped.
  /// So is a blob larger than a piece, unless `wanted(point)` holds somewhere on its outline.
  template <class Emit, class Wanted = bool (*)(const Vec2<float>&)>
  void operator()(
      const MaskView& mask, const PixelBox& box, const ContourScales& scales, int count, Emit emit,
      Wanted wanted = [](const Vec2<float>&) { return true; }) {
    if (!lay_lattice(mask, box)) return;
    find_loops(scales, wanted);
    const auto cells = [&](float pixels) {
      return std::max(1, static_cast<int>(std::lround(pixels / static_cast<float>(pitch_))));
    };
    const int smoothing = cells(scales.smoothing);
    const int reach = cells(scales.tangent);
    const float spacing =
        std::max(1.F, static_cast<float>(cracks_.size()) / static_cast<float>(count));
    float next = spacing / 2;
    for (const Loop& loop : loops_) {
      for (; next < static_cast<float>(loop.first + loop.length) && count > 0; next += spacing) {
        --count;
        sample(loop, static_cast<int>(next) - loop.first, smoothing, reach, emit);
      }
    }
  }

 private:
  static constexpr int row_gap = 4;  // lattice rows between scans; thinner specks go unseen
  // A fresh frame is in no cache, and each step waits for its pixels: so rows are asked for early.
  static constexpr int lead = 3 * row_gap, cache_line = 64;

  static constexpr int max_cracks = 12288;

  using Word = std::int64_t;
  struct Crack {  // its midpoint, in half cells
    std::int16_t x = 0, y = 0;
  };
  struct Loop {
    int first = 0, length = 0;
    int area = 0;      // cells; negative for a hole
    bool cut = false;  // it reaches the edge of the box
  };

  bool lay_lattice(const MaskView& mask, PixelBox box) {
    box = {std::max(box.left, 0), std::max(box.top, 0), std::min(box.right, mask.width),
           std::min(box.bottom, mask.height)};
    if (mask.empty() || box.right <= box.left || box.bottom <= box.top) return false;
    require(std::abs(mask.stride) * (box.bottom - box.top) < std::numeric_limits<int>::max(),
            "the box spans 2 GiB of the mask");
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

  /// The first byte from `from` on that is not zero, or `end`.
  static const std::uint8_t* skip_zeros(const std::uint8_t* from, const std::uint8_t* end) {
    for (std::array<std::uint64_t, 2> words{}; end - from >= 16; from += 16) {
      std::memcpy(words.data(), from, sizeof words);
      if ((words[0] | words[1]) == 0) continue;
      const int word = words[0] == 0 ? 1 : 0;
      constexpr bool little = std::endian::native == std::endian::little;
      return from + 8 * word +
             (little ? std::countr_zero(words[word]) : std::countl_zero(words[word])) / 8;
    }
    return std::find_if(from, end, std::identity{});
  }

  /// The first cell from `x` on that is filled, or that is not; else `width_`.
  template <bool Filled>
  [[nodiscard]] int next(int x, int y) const {
    const std::uint8_t* row = cells_ + y * stride_;
    const std::uint8_t* end = row + (width_ - 1) * pitch_ + 1;
    while (x < width_) {
      const std::uint8_t* from = row + x * pitch_;
      const auto* found = Filled
                              ? skip_zeros(from, end)
                              : static_cast<const std::uint8_t*>(std::memchr(from, 0, end - from));
      if (found == nullptr || found == end) break;
      x = static_cast<int>(found - row);
      if (pitch_ == 1) return x;
      x = (x + pitch_ - 1) / pitch_;
      if (filled(x, y) == Filled) return x;
    }
    return width_;
  }

  void find_loops(const ContourScales& scales, const auto& wanted) {
    cracks_.clear();
    loops_.clear();
    std::fill_n(visited_.begin(), (height_ + row_gap - 1) / row_gap * (max_cells / 32), 0);
    for (int y = 0; y < height_; y += row_gap) {
      for (int x = 0; x < width_ * pitch_ && y + lead < height_; x += cache_line) {
        detail::prefetch(cells_ + (y + lead) * stride_ + x);
      }
      for (int x = next<true>(0, y); x < width_; x = next<true>(next<false>(x, y), y)) {
        if ((visited_[(y / row_gap * max_cells + x) / 32] >> x % 32 & 1U) == 0) {
          const Loop loop = trace(x, y);
          const auto area = static_cast<float>(loop.area * pitch_ * pitch_);
          const bool large = area > scales.least_blob || -area > scales.least_hole;
          const bool piece = area < scales.largest_piece && !loop.cut;
          if (large && !cracks_.full() && !loops_.full() && (piece || any_on(loop, wanted))) {
            loops_.push_back(loop);
          } else {
            cracks_.resize(loop.first);
          }
        }
      }
    }
  }

  [[nodiscard]] bool any_on(const Loop& loop, const auto& wanted) const {
    const float half = static_cast<float>(pitch_) / 2;
    for (int i = loop.first; i < loop.first + loop.length; i += 8) {
      if (wanted(corner_ + half * cast<float>(Vec2<int>{cracks_[i].x, cracks_[i].y}))) return true;
    }
    return false;
  }

  /// Walks once around from the left edge of cell (x, y), foreground on the right.
  Loop trace(int start_x, int start_y) {
    // A cell or a step is one word: x, y and the offset in memory. So a step is an addition, and a
    // turn is a choice by masks, where a branch would be a guess.
    const Word column = (Word{pitch_} << 32) + 1;
    const Word row = (Word{stride_} << 32) + (1 << 16);
    const auto choose = [](Word mask, Word a, Word b) { return b ^ ((a ^ b) & mask); };
    const auto x_of = [](Word word) -> int { return static_cast<std::int16_t>(word); };
    const auto y_of = [](Word word) -> int {
      return static_cast<std::int16_t>((word + 0x8000) >> 16);
    };
    const Word start = start_x * column + start_y * row;
    const std::uint8_t* const cells = cells_;
    const auto inner_width = static_cast<unsigned>(std::max(width_ - 2, 0));
    const auto inner_height = static_cast<unsigned>(std::max(height_ - 2, 0));
    const auto far_height = static_cast<unsigned>(std::max(height_ - 2 * lead, 0));
    const std::ptrdiff_t jump = lead * stride_;
    Word cell = start;
    Word ahead = -row;
    Word outward = -column;
    const int first = cracks_.size();
    int count = first;
    bool cut = false;
    cracks_.resize(max_cracks);
    int area = 0;
    do {
      const auto x = static_cast<std::uint16_t>(cell);
      const auto y = static_cast<std::uint16_t>(cell >> 16);
      const bool starts_run = (outward == -column) & (y % row_gap == 0);
      visited_[(y / row_gap * max_cells + x) / 32] |= std::uint32_t{starts_run} << x % 32;
      const Word middle = 2 * (cell & 0xFFFFFFFF) + outward + 0x10001;
      if (count < max_cracks)
        cracks_[count++] = {static_cast<std::int16_t>(middle),
                            static_cast<std::int16_t>(middle >> 16)};
      area += x_of(middle) * x_of(outward);
      const Word straight = cell + ahead;
      const Word diagonal = straight + outward;
      Word left = 0;
      Word right = 0;
      if (x - 1U < inner_width && y - 1U < inner_height) [[likely]] {
        left = -Word{cells[diagonal >> 32] != 0};
        right = -Word{cells[straight >> 32] != 0};
      } else {
        cut = true;
        left = -Word{filled(x_of(diagonal), y_of(diagonal))};
        right = -Word{filled(x_of(straight), y_of(straight))};
      }
      if (y - unsigned{lead} < far_height) {
        detail::prefetch(cells + (cell >> 32) + jump);
        detail::prefetch(cells + (cell >> 32) - jump);
      }
      cell = choose(left, diagonal, choose(right, straight, cell));
      const Word turned = choose(left, outward, choose(right, ahead, -outward));
      outward = choose(left, -ahead, choose(right, outward, ahead));
      ahead = turned;
    } while (((cell ^ start) | (outward + column)) != 0);
    cracks_.resize(count);
    return {first, count - first, area / 2, cut};
  }

  template <class Emit>
  void sample(const Loop& loop, int index, int smoothing, int reach, Emit& emit) const {
    reach = std::min(std::max(reach, smoothing), (loop.length - 1) / 2);
    smoothing = std::min(smoothing, reach);
    const Crack* cracks = &cracks_[loop.first];
    const auto at = [&](int i) {
      i += i < 0 ? loop.length : i >= loop.length ? -loop.length : 0;
      return Vec2<int>{cracks[i].x, cracks[i].y};
    };
    for (int offset = -reach; loop.cut && offset <= reach; ++offset) {
      const Vec2<int> p = at(index + offset);
      if (p.x == 0 || p.y == 0 || p.x == 2 * width_ || p.y == 2 * height_) return;
    }
    Vec2<int> sum = at(index);
    Vec2<int> tangent;
    for (int offset = 1; offset <= reach; ++offset) {
      const Vec2<int> after = at(index + offset);
      const Vec2<int> before = at(index - offset);
      if (offset <= smoothing) sum = sum + after + before;
      tangent = tangent + offset * (after - before);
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
  Storage<Crack, max_cracks> cracks_;
  Storage<Loop, 64> loops_;
  std::array<std::uint32_t, max_cells / 32 * max_cells / row_gap>
      visited_{};  // bits, for scanned rows
};

}  // namespace hypersample
