// Integral histograms of oriented gradients: any box's histogram in four reads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

inline constexpr int orientation_bins = 8;

/// Gradient magnitude per direction, in grey levels between the two neighbours of a pixel.
using OrientationHistogram = Lanes<float, orientation_bins>;

/// Bin k is centred on the direction k / 8 of the way round, from the image's x towards its y.
enum class Orientations : std::uint8_t {
  half_turn,  ///< opposite gradients are one, as in HOG
  full_turn,  ///< they differ, as in SIFT
};

/// A pixel's gradient is shared between its two nearest bins. The sums are integers that wrap, so
/// a box of up to 700,000 pixels is exact however large the image. It takes 32 bytes a pixel.
class GradientHistograms {
 public:
  void compute(const ImageView<std::uint8_t>& image, Orientations range = Orientations::half_turn) {
    compute(std::span(&image, 1), range);
  }

  /// From planes of one size, such as red, green and blue: each pixel takes its strongest gradient.
  void compute(std::span<const ImageView<std::uint8_t>> planes,
               Orientations range = Orientations::half_turn) {
    require(!planes.empty(), "an image needs a plane");
    width_ = planes[0].width;
    height_ = planes[0].height;
    sums_.resize(static_cast<std::size_t>(width_ + 1) * (height_ + 1));
    std::fill_n(sums_.begin(), width_ + 1, Sum{Words{}});
    across_.resize(width_);
    down_.resize(width_);
    for (int y = 0; y < height_ && width_ > 0; ++y) {
      std::ranges::fill(across_, 0);
      std::ranges::fill(down_, 0);
      for (const auto& plane : planes) keep_stronger(plane, y);
      to_polar(range);
      accumulate(y);
    }
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }

  /// Of the pixels with left <= x < right and top <= y < bottom that are in the image.
  [[nodiscard]] OrientationHistogram box(int left, int top, int right, int bottom) const {
    left = std::clamp(left, 0, width_);
    right = std::clamp(right, left, width_);
    top = std::clamp(top, 0, height_);
    const Sum* upper = row(top);
    const Sum* lower = row(std::clamp(bottom, top, height_));
    const Words sum = lower[right].bins - lower[left].bins - upper[right].bins + upper[left].bins;
    return OrientationHistogram::from(
        __builtin_convertvector(__builtin_convertvector(sum, Integers),
                                OrientationHistogram::Register) *
        (1 / steps));
  }

 private:
  using Words = std::uint32_t __attribute__((vector_size(4 * orientation_bins)));
  using Integers = std::int32_t __attribute__((vector_size(4 * orientation_bins)));
  struct Sum {
    Words bins;
  };
  static constexpr float steps = 8;  // of the sums, per grey level

  [[nodiscard]] const Sum* row(int y) const {
    return sums_.data() + static_cast<std::ptrdiff_t>(y) * (width_ + 1);
  }

  /// Central differences; the image's border repeats.
  void keep_stronger(const ImageView<std::uint8_t>& plane, int y) {
    const std::uint8_t* above = plane.row(std::max(y - 1, 0));
    const std::uint8_t* here = plane.row(y);
    const std::uint8_t* below = plane.row(std::min(y + 1, height_ - 1));
    float* __restrict across = across_.data();
    float* __restrict down = down_.data();
    const auto visit = [&](int x, int left, int right) {
      const auto dx = static_cast<float>(here[right] - here[left]);
      const auto dy = static_cast<float>(below[x] - above[x]);
      const float old_dx = across[x];
      const float old_dy = down[x];
      const bool stronger = dx * dx + dy * dy > old_dx * old_dx + old_dy * old_dy;
      across[x] = stronger ? dx : old_dx;
      down[x] = stronger ? dy : old_dy;
    };
    const int last = width_ - 1;
    visit(0, 0, std::min(1, last));
    for (int x = 1; x < last; ++x) visit(x, x - 1, x + 1);
    visit(last, std::max(last - 1, 0), last);
  }

  /// Leaves the magnitude in `across_`, and the direction, from 0 to 8, in `down_`.
  void to_polar(Orientations range) {
    using L = NativeLanes<float>;
    const int padded = (width_ + lane_count<L> - 1) / lane_count<L> * lane_count<L>;
    across_.resize(padded);
    down_.resize(padded);
    for (int first = 0; first < padded; first += lane_count<L>) {
      const L x = make_lanes<L>([&](int lane) { return across_[first + lane]; });
      const L y = make_lanes<L>([&](int lane) { return down_[first + lane]; });
      // The arctangent in eighths of a turn, to a tenth of a degree.
      const L ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), L(1));
      L angle = ratio * (L(1) + (L(1) - ratio) * (L(0.3116F) + L(0.0844F) * ratio));
      angle = select(abs(y) > abs(x), L(2) - angle, angle);
      if (range == Orientations::half_turn) {
        angle = L(2) * select(x * y < L(0), L(4) - angle, angle);
      } else {
        angle = select(x < L(0), L(4) - angle, angle);
        angle = select(y < L(0), L(8) - angle, angle);
      }
      const L magnitude = steps * sqrt(x * x + y * y);
      for (int lane = 0; lane < lane_count<L>; ++lane) {
        across_[first + lane] = get_lane(magnitude, lane);
        down_[first + lane] = get_lane(angle, lane);
      }
    }
  }

  void accumulate(int y) {
    using H = OrientationHistogram;
    const H centres = H::from(H::Register{0, 1, 2, 3, 4, 5, 6, 7});
    Sum* out = sums_.data() + static_cast<std::ptrdiff_t>(y + 1) * (width_ + 1);
    const Sum* above = row(y);
    const int width = width_;
    const float* magnitudes = across_.data();
    const float* directions = down_.data();
    Words running{};
    out[0].bins = running;
    for (int x = 0; x < width; ++x) {
      const H nearness = abs(abs(centres - directions[x]) - 4.0F) - 3.0F;  // round the circle
      const H share = max(nearness, H(0)) * magnitudes[x] + 0.5F;
      running += __builtin_convertvector(__builtin_convertvector(share.values, Integers), Words);
      out[x + 1].bins = above[x + 1].bins + running;
    }
  }

  int width_ = 0, height_ = 0;
  std::vector<Sum> sums_;
  std::vector<float> across_, down_;  // one row's gradients
};

}  // namespace hypersample
