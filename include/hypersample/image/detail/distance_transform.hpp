// The signed distance from a mask's outline, at every pixel.
#pragma once

#include <algorithm>
#include <cstring>
#include <numbers>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// Chamfer distances in pixels, with steps of 1 and the root of 2: positive to the nearest
/// foreground, and negative to the nearest background. None is beyond the mask's longer side.
class SignedDistances {
 public:
  /// The mask's pixels must be 0 or 1. A shortest path can take its level steps first, so after
  /// those no pixel waits for its neighbour, and whole rows go through lanes.
  void compute(const MaskView& mask) {
    width_ = mask.width;
    height_ = mask.height;
    cells_.resize(static_cast<std::size_t>(stride()) * height_ + 1);
    for (int y = 0; y < height_; ++y) measure_runs(mask.row(y), row(y));
    for (int y = 1; y < height_; ++y) step(row(y - 1), row(y));
    for (int y = height_ - 2; y >= 0; --y) step(row(y + 1), row(y));
  }

  /// Valid until the next `compute`.
  [[nodiscard]] ImageView<float> view() const {
    return {cells_.data() + 1, width_, height_, stride()};
  }

 private:
  using L = NativeLanes<float>;

  /// With room for a cell before the row, and for lanes that run past its end.
  [[nodiscard]] std::ptrdiff_t stride() const { return width_ + lane_count<L> + 1; }
  float* row(int y) { return cells_.data() + 1 + y * stride(); }

  void measure_runs(const std::uint8_t* pixels, float* cells) const {
    const auto distant = static_cast<float>(std::max(width_, height_));
    const L ramp = make_lanes<L>([](int lane) { return static_cast<float>(lane); });
    for (int start = 0, end = 0; start < width_; start = end) {
      const bool inside = pixels[start] != 0;
      const void* next = std::memchr(pixels + start + 1, inside ? 0 : 1, width_ - start - 1);
      end = next == nullptr ? width_
                            : static_cast<int>(static_cast<const std::uint8_t*>(next) - pixels);
      const float sign = inside ? -1 : 1;
      L behind = ramp + (start == 0 ? distant : 1);
      L ahead = (end == width_ ? 2 * distant : static_cast<float>(end - start)) - ramp;
      for (int x = start; x < end; x += lane_count<L>) {
        store_lanes(cells + x, sign * min(min(behind, ahead), L(distant)));
        behind += lane_count<L>;
        ahead -= lane_count<L>;
      }
    }
  }

  /// A neighbour on the outline's other side is at distance zero.
  void step(float* from, float* to) const {
    const int width = width_;
    from[-1] = from[0];
    from[width] = from[width - 1];
    for (int x = 0; x < width; x += lane_count<L>) {
      const L own = load_lanes<L>(to + x);
      const L sign = select(own < L(0), L(-1), L(1));
      const L aside = min(sign * load_lanes<L>(from + x - 1), sign * load_lanes<L>(from + x + 1));
      const L nearest = min(max(sign * load_lanes<L>(from + x), L(0)) + 1.0F,
                            max(aside, L(0)) + std::numbers::sqrt2_v<float>);
      store_lanes(to + x, sign * min(sign * own, nearest));
    }
  }

  int width_ = 0, height_ = 0;
  std::vector<float> cells_;
};

}  // namespace hypersample
