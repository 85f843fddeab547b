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
    lines_.resize(3 * planes.size() * line_length());
    if (width_ == 0 || height_ == 0) return;
    copy_lines(planes, -1);
    copy_lines(planes, 0);
    for (int y = 0; y < height_; ++y) {
      copy_lines(planes, y + 1);
      add_row(std::ssize(planes), y, range);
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
    Integers whole;  // which convert faster than unsigned ones
    OrientationHistogram bins;
    detail::convert(sum, whole);
    detail::convert(whole, bins.values);
    return bins * (1 / steps);
  }

 private:
  using Words = detail::Register<std::uint32_t, orientation_bins>;
  using Integers = detail::Register<std::int32_t, orientation_bins>;
  struct Sum {
    Words bins;
  };
  using L = NativeLanes<float>;
  static constexpr int register_width = std::max(lane_count<L>, 2);
  using Register = detail::Register<std::uint32_t, register_width>;
  /// A row's sums so far, in registers that the target has.
  struct Running {
    // NOLINTNEXTLINE(*-c-arrays): a template's argument loses its attribute
    Register parts[orientation_bins / register_width]{};
  };
  static constexpr int block = 32;   // pixels; loops of a fixed length are vectorised even at -O2
  static constexpr float steps = 8;  // of the sums, per grey level

  [[nodiscard]] const Sum* row(int y) const {
    return sums_.data() + static_cast<std::ptrdiff_t>(y) * (width_ + 1);
  }

  struct Lines {
    const std::uint8_t *above, *here, *below;
  };
  /// A block of pixels: its gradients, then each one's first bin and its two shares.
  struct Block {
    std::array<float, block> across, down;
    std::array<std::int32_t, block> bins;
    std::array<std::int32_t, 2 * block> shares;
  };

  [[nodiscard]] std::ptrdiff_t line_length() const { return width_ + block + 1; }

  /// Where the first plane's row `y` is kept; the other planes' follow it.
  std::uint8_t* line(int y) { return lines_.data() + 1 + (y + 1) % 3 * (std::ssize(lines_) / 3); }

  /// The image's border repeats.
  void copy_lines(std::span<const ImageView<std::uint8_t>> planes, int y) {
    std::uint8_t* copy = line(y);
    for (const auto& plane : planes) {
      std::copy_n(plane.row(std::clamp(y, 0, height_ - 1)), width_, copy);
      copy[-1] = copy[0];
      copy[width_] = copy[width_ - 1];
      copy += line_length();
    }
  }

  /// A block goes through every stage before the next, so that writing its sums, which no cache
  /// near the core can hold, overlaps with arithmetic.
  [[gnu::flatten]] void add_row(std::ptrdiff_t planes, int y, Orientations range) {
    const std::ptrdiff_t length = line_length();
    const Lines lines{line(y - 1), line(y), line(y + 1)};
    const Sum* above = row(y) + 1;
    Sum* out = sums_.data() + static_cast<std::ptrdiff_t>(y + 1) * (width_ + 1) + 1;
    out[-1].bins = Words{};
    Running running;
    Block pixels;  // NOLINT(*-member-init): each stage writes what the next reads
    for (int x = 0, width = width_; x < width; x += block) {
      differentiate<false>(lines, x, pixels);
      for (int k = 1; k < planes; ++k) differentiate<true>(lines, k * length + x, pixels);
      share_out(pixels, range);
      accumulate(pixels, std::min(block, width - x), running, above + x, out + x);
    }
  }

  /// Central differences. A `Rival` plane replaces only weaker gradients.
  template <bool Rival>
  static void differentiate(const Lines& lines, std::ptrdiff_t x, Block& pixels) {
    std::array<float, block> dx, dy;  // NOLINT(*-member-init): written below
    for (int i = 0; i < block; ++i) {
      dx[i] = static_cast<std::int16_t>(lines.here[x + i + 1] - lines.here[x + i - 1]);
      dy[i] = static_cast<std::int16_t>(lines.below[x + i] - lines.above[x + i]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < block; i += lane_count<L>) {
      Vec2<L> own{load_lanes<L>(&dx[i]), load_lanes<L>(&dy[i])};
      if constexpr (Rival) {
        const Vec2<L> old{load_lanes<L>(&pixels.across[i]), load_lanes<L>(&pixels.down[i])};
        const MaskOf<L> stronger = dot(own, own) > dot(old, old);
        own = {select(stronger, own.x, old.x), select(stronger, own.y, old.y)};
      }
      store_lanes(&pixels.across[i], own.x);
      store_lanes(&pixels.down[i], own.y);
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
  static void share_out(Block& pixels, Orientations range) {
    std::array<float, block> angles, magnitudes;  // NOLINT(*-member-init): written below
#pragma GCC unroll 4
    for (int i = 0; i < block; i += lane_count<L>) {
      const L x = load_lanes<L>(&pixels.across[i]);
      const L y = load_lanes<L>(&pixels.down[i]);
      store_lanes(&angles[i], direction(x, y, range));
      store_lanes(&magnitudes[i], steps * sqrt(x * x + y * y));
    }
    for (int i = 0; i < block; ++i) {
      const auto bin = static_cast<std::int32_t>(angles[i]);
      const float even = std::abs(angles[i] - static_cast<float>(bin | 1)) * magnitudes[i];
      // NOLINTBEGIN(*-incorrect-roundings): neither is below -0.5, and `lround` has no lanes
      pixels.shares[2 * i] = static_cast<std::int32_t>(even + 0.5F);
      pixels.shares[2 * i + 1] = static_cast<std::int32_t>(magnitudes[i] - even + 0.5F);
      // NOLINTEND(*-incorrect-roundings)
      pixels.bins[i] = bin * orientation_bins;
    }
  }

  /// The pair of shares is repeated over all the bins, and a mask keeps the pixel's own two.
  static void accumulate(const Block& pixels, int count, Running& running, const Sum* above,
                         Sum* out) {
    using Pairs = detail::Register<std::uint64_t, register_width / 2>;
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
#pragma GCC unroll 4
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      std::uint64_t pair = 0;
      std::memcpy(&pair, &pixels.shares[2 * x], sizeof(pair));
      const std::uint32_t* mask = &masks[pixels.bins[x]];
#pragma GCC unroll 4
      for (int first = 0; first < orientation_bins; first += register_width) {
        Register& own = running.parts[first / register_width];
        own += std::bit_cast<Register>(Pairs{} + pair) & load(mask, first);
        const Register sum = load(above + x, first) + own;
        std::memcpy(reinterpret_cast<std::uint32_t*>(out + x) + first, &sum, sizeof(sum));
      }
    }
  }

  int width_ = 0, height_ = 0;
  std::vector<Sum> sums_;
  std::vector<std::uint8_t>
      lines_;  // three rows of every plane, with a border and room for a last block
};

}  // namespace hypersample
