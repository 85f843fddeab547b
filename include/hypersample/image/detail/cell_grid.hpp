// Single-cell HOG features on a grid that is rotated and scaled (Daubney et al., section 4.2). The
// cells stay square to the image, so that each is one read of an integral histogram; their bins
// turn with the grid.
#pragma once

#include <array>
#include <numbers>

#include "hypersample/image/detail/gradient_histogram.hpp"

namespace hypersample {

using ColourView = ImageView<Rgb>;

/// Gradient histograms of an image and of its halvings, so that a person of any size has edges
/// about as sharp as those that classifiers were trained on.
class GradientPyramid {
 public:
  /// An image over 2048 pixels a side is halved until it is not.
  void compute(const ColourView& image) {
    int width = image.width;
    int height = image.height;
    for (std::size_t channel = 0; channel < planes_.size(); ++channel) {
      planes_[channel].resize(static_cast<std::size_t>(width) * height);
      std::uint8_t* out = planes_[channel].data();
      for (int y = 0; y < height; ++y, out += width) {
        const auto* row = image.row(y);
        for (int x = 0; x < width; ++x) out[x] = row[x][channel];
      }
    }
    for (finest_ = 1; std::max(width, height) > 2048; finest_ /= 2) halve(width, height);
    for (count_ = 0; count_ == 0 || std::min(width, height) >= 200; halve(width, height)) {
      if (std::ssize(levels_) == count_) levels_.emplace_back();
      const auto plane = [&](int k) {
        return ImageView<std::uint8_t>{planes_[k].data(), width, height, width};
      };
      levels_[count_++].compute(std::array{plane(0), plane(1), plane(2)});
    }
  }

  struct Level {
    const GradientHistograms* histograms;
    float scale;  ///< its pixels per pixel of the image
  };
  [[nodiscard]] Level level_for(float pixels_per_metre) const {
    constexpr float sharpest = 200;  // pixels per metre
    Level level{levels_.data(), finest_};
    for (int k = 1; k < count_ && level.scale * pixels_per_metre > sharpest; ++k) {
      level = {&levels_[k], level.scale / 2};
    }
    return level;
  }

 private:
  void halve(int& width, int& height) {
    const std::ptrdiff_t stride = width;
    width /= 2;
    height /= 2;
    for (auto& plane : planes_) {
      for (std::ptrdiff_t y = 0; y < height; ++y) {
        const std::uint8_t* in = plane.data() + 2 * y * stride;
        for (std::ptrdiff_t x = 0; x < width; ++x, in += 2) {
          plane[y * width + x] =
              static_cast<std::uint8_t>((in[0] + in[1] + in[stride] + in[stride + 1] + 2) / 4);
        }
      }
    }
  }

  std::array<std::vector<std::uint8_t>, 3> planes_;
  std::vector<GradientHistograms> levels_;
  int count_ = 0;
  float finest_ = 1;
};

/// A place in an image, with axes and a scale of its own.
struct Patch {
  Vec2<float> centre;     ///< pixels
  Vec2<float> up{0, -1};  ///< unit
  float scale = 1;        ///< pixels per metre
  bool mirrored = false;

  [[nodiscard]] Vec2<float> right() const {
    return mirrored ? Vec2<float>{up.y, -up.x} : Vec2<float>{-up.y, up.x};
  }
  /// From metres to the right and up.
  [[nodiscard]] Vec2<float> to_pixel(const Vec2<float>& own) const {
    return centre + scale * (own.x * right() + own.y * up);
  }
  [[nodiscard]] Vec2<float> from_pixel(const Vec2<float>& pixel) const {
    return (1 / scale) * Vec2<float>{dot(pixel - centre, right()), dot(pixel - centre, up)};
  }
};

/// Lengths are metres on a patch.
struct CellLayout {
  int columns = 1, rows = 1;
  float side = 0.1F;  ///< of a cell, and the step between columns
  float row_step = side;
  float lift = 0;  ///< of the grid's middle

  [[nodiscard]] constexpr int features() const { return columns * rows * orientation_bins; }
};

/// Features run along the rows from the lower left. Bin 0 holds gradients across the patch.
class CellGrid {
 public:
  CellGrid(const GradientPyramid& pyramid, const Patch& patch, const CellLayout& layout)
      : level_(pyramid.level_for(patch.scale)), columns_(layout.columns), rows_(layout.rows) {
    const float scale = level_.scale * patch.scale;
    side_ = static_cast<int>(clamp(scale * layout.side + 0.5F, 2.0F, 800.0F));
    column_step_ = scale * layout.side * patch.right();
    row_step_ = scale * layout.row_step * patch.up;
    const float corner = 0.5F - static_cast<float>(side_) / 2;
    first_ = level_.scale * (patch.to_pixel({0, layout.lift}) + Vec2<float>{0.5F, 0.5F}) +
             Vec2<float>{corner, corner} - static_cast<float>(columns_ - 1) / 2 * column_step_ -
             static_cast<float>(rows_ - 1) / 2 * row_step_;
    floor_ = faint * static_cast<float>(side_ * side_);
    const float turn = clamp(
        std::atan2(patch.up.x, -patch.up.y) * (8 / std::numbers::pi_v<float>)+16, 0.0F, 32.0F);
    const auto whole = static_cast<int>(turn);
    share_ = turn - static_cast<float>(whole);
    const Bins own{0, 1, 2, 3, 4, 5, 6, 7};
    sources_ = (patch.mirrored ? -own : own) + whole;
  }

  /// L1-normalised, except that a faint cell stays faint.
  [[nodiscard, gnu::always_inline]] OrientationHistogram cell(int column, int row) const {
    const Vec2<float> at =
        first_ + static_cast<float>(column) * column_step_ + static_cast<float>(row) * row_step_;
    const auto left = static_cast<int>(clamp(at.x, -1e5F, 1e5F));
    const auto top = static_cast<int>(clamp(at.y, -1e5F, 1e5F));
    const OrientationHistogram box = level_.histograms->box(left, top, left + side_, top + side_);
    OrientationHistogram sum = box;
    for (const int apart : {4, 2, 1}) sum += permuted(sum, Bins{0, 1, 2, 3, 4, 5, 6, 7} + apart);
    return ((1 - share_) * permuted(box, sources_) + share_ * permuted(box, sources_ + 1)) /
           (sum + floor_);
  }

  /// Writes the square roots of all cells, from 0 to 1, and returns the end of them.
  float* describe(float* features) const {
    for (int row = 0; row < rows_; ++row) {
      for (int column = 0; column < columns_; ++column, features += orientation_bins) {
        store_lanes(features, sqrt(cell(column, row)));
      }
    }
    return features;
  }

 private:
  using Bins = detail::Register<std::int32_t, orientation_bins>;
  static constexpr float faint = 5;  // grey levels of gradient, as from a sensor's noise

  /// Sources count round the circle.
  static OrientationHistogram permuted(const OrientationHistogram& bins, const Bins& sources) {
#if defined(HYPERSAMPLE_AVX_LANES) && defined(__AVX2__)
    return OrientationHistogram::from(
        _mm256_permutevar8x32_ps(bins.values, reinterpret_cast<__m256i>(sources)));
#else
    return make_lanes<OrientationHistogram>([&](int k) { return bins.values[sources[k] & 7]; });
#endif
  }

  Bins sources_;
  GradientPyramid::Level level_;
  Vec2<float> first_, column_step_, row_step_;
  int columns_, rows_, side_;
  float floor_, share_;
};

}  // namespace hypersample
