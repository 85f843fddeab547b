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
    const int padded = (width_ + block - 1) / block * block;
    lines_.resize(3 * static_cast<std::size_t>(padded + 2));
    across_.resize(padded);
    down_.resize(padded);
    shares_.resize(2 * static_cast<std::size_t>(padded));
    bins_.resize(padded);
    for (int y = 0; y < height_ && width_ > 0; ++y) {
      differentiate<false>(planes[0], y);
      for (const auto& plane : planes.subspan(1)) differentiate<true>(plane, y);
      share_out(range);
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
  using L = NativeLanes<float>;
  static constexpr int block = 32;   // pixels; loops of a fixed length are vectorised even at -O2
  static constexpr float steps = 8;  // of the sums, per grey level

  [[nodiscard]] const Sum* row(int y) const {
    return sums_.data() + static_cast<std::ptrdiff_t>(y) * (width_ + 1);
  }

  /// Central differences; the image's border repeats. A `Rival` plane replaces weaker gradients.
  template <bool Rival>
  void differentiate(const ImageView<std::uint8_t>& plane, int y) {
    const auto padded = std::ssize(across_);
    const auto line = [&](int k) {
      std::uint8_t* copy = lines_.data() + k * (padded + 2) + 1;
      std::copy_n(plane.row(std::clamp(y + k - 1, 0, height_ - 1)), width_, copy);
      copy[-1] = copy[0];
      copy[width_] = copy[width_ - 1];
      return copy;
    };
    const std::uint8_t* above = line(0);
    const std::uint8_t* here = line(1);
    const std::uint8_t* below = line(2);
    for (std::ptrdiff_t x = 0; x < padded; x += block) {
      differentiate_block<Rival>(above + x, here + x, below + x, &across_[x], &down_[x]);
    }
  }

  template <bool Rival>
  static void differentiate_block(const std::uint8_t* above, const std::uint8_t* here,
                                  const std::uint8_t* below, float* across, float* down) {
    std::array<float, block> dx, dy;  // NOLINT(*-member-init): written below
    for (int i = 0; i < block; ++i) {
      dx[i] = static_cast<std::int16_t>(here[i + 1] - here[i - 1]);
      dy[i] = static_cast<std::int16_t>(below[i] - above[i]);
    }
    for (int i = 0; i < block; i += lane_count<L>) {
      Vec2<L> own{load_lanes<L>(&dx[i]), load_lanes<L>(&dy[i])};
      if constexpr (Rival) {
        const Vec2<L> old{load_lanes<L>(across + i), load_lanes<L>(down + i)};
        const MaskOf<L> stronger = dot(own, own) > dot(old, old);
        own = {select(stronger, own.x, old.x), select(stronger, own.y, old.y)};
      }
      store_lanes(across + i, own.x);
      store_lanes(down + i, own.y);
    }
  }

  /// From 0 to 8, to a tenth of a degree.
  static L direction(const L& x, const L& y, Orientations range) {
    const L ratio = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), L(1));
    L angle = ratio * (L(1) + (L(1) - ratio) * (L(0.3116F) + L(0.0844F) * ratio));
    angle = select(abs(y) > abs(x), L(2) - angle, angle);
    if (range == Orientations::half_turn) return L(2) * select(x * y < L(0), L(4) - angle, angle);
    angle = select(x < L(0), L(4) - angle, angle);
    return select(y < L(0), L(8) - angle, angle);
  }

  /// Of a pixel's two bins one is even and one odd. Leaves their shares in that order.
  void share_out(Orientations range) {
    const auto padded = std::ssize(across_);
    for (std::ptrdiff_t first = 0; first < padded; first += block) {
      std::array<float, block> angles, magnitudes;  // NOLINT(*-member-init): written below
      for (int i = 0; i < block; i += lane_count<L>) {
        const L x = load_lanes<L>(&across_[first + i]);
        const L y = load_lanes<L>(&down_[first + i]);
        store_lanes(&angles[i], direction(x, y, range));
        store_lanes(&magnitudes[i], steps * sqrt(x * x + y * y));
      }
      std::array<std::int32_t, 2 * block> shares;  // NOLINT(*-member-init)
      std::array<std::int32_t, block> bins;        // NOLINT(*-member-init)
      for (int i = 0; i < block; ++i) {
        const auto bin = static_cast<std::int32_t>(angles[i]);
        const float even = std::abs(angles[i] - static_cast<float>(bin | 1)) * magnitudes[i];
        shares[2 * i] = static_cast<std::int32_t>(even + 0.5F);
        shares[2 * i + 1] = static_cast<std::int32_t>(magnitudes[i] - even + 0.5F);
        bins[i] = bin * orientation_bins;
      }
      std::memcpy(&shares_[2 * first], shares.data(), sizeof(shares));
      std::memcpy(&bins_[first], bins.data(), sizeof(bins));
    }
  }

  /// The pair of shares is repeated over all the bins, and a mask keeps the pixel's own two.
  void accumulate(int y) {
    constexpr int width = std::max(lane_count<L>, 2);
    using Register = std::uint32_t __attribute__((vector_size(4 * width)));
    using Pairs = std::uint64_t __attribute__((vector_size(4 * width)));
    alignas(Words) static constexpr auto masks = [] {
      std::array<std::uint32_t, (orientation_bins + 1) * orientation_bins> all{};
      for (int bin = 0; bin <= orientation_bins; ++bin) {
        for (const int own : {bin, bin + 1})
          all[bin * orientation_bins + own % orientation_bins] = ~0U;
      }
      return all;
    }();
    const auto load = [](const void* words, int first) {
      Register value;
      std::memcpy(&value, static_cast<const std::uint32_t*>(words) + first, sizeof(value));
      return value;
    };
    Sum* out = sums_.data() + static_cast<std::ptrdiff_t>(y + 1) * (width_ + 1);
    const Sum* above = row(y);
    const std::int32_t* shares = shares_.data();
    const std::int32_t* bins = bins_.data();
    Register
        running[orientation_bins / width]{};  // NOLINT(*-c-arrays): a template drops the attribute
    out[0].bins = Words{};
    for (std::ptrdiff_t x = 0, end = width_; x < end; ++x) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, shares + 2 * x, sizeof(pair));
      const std::uint32_t* mask = &masks[bins[x]];
#pragma GCC unroll 4
      for (int first = 0; first < orientation_bins; first += width) {
        running[first / width] += reinterpret_cast<Register>(Pairs{} + pair) & load(mask, first);
        const Register sum = load(above + x + 1, first) + running[first / width];
        std::memcpy(reinterpret_cast<std::uint32_t*>(out + x + 1) + first, &sum, sizeof(sum));
      }
    }
  }

  int width_ = 0, height_ = 0;
  std::vector<Sum> sums_;
  // For one row: its pixels between those above and below, its gradients, and what they add.
  std::vector<std::uint8_t> lines_;
  std::vector<float> across_, down_;
  std::vector<std::int32_t> shares_, bins_;
};

}  // namespace hypersample
