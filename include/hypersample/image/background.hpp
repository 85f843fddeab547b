// Masks from a fixed camera's images and its view of the empty scene.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

struct BackgroundOptions {
  float tolerance = 11;          ///< levels of 255 by which a quiet pixel's colour may stray
  float deepest_shadow = 0.66F;  ///< the least share of the light that a shadow leaves
  float brightest = 1.12F;       ///< and the most that a change of exposure gives
};

/// A pixel is foreground if it lies outside a cone around its background colour: a shadow dims a
/// pixel but keeps its hue. The cone is wider where the background flickers or has an edge.
class Background {
 public:
  explicit Background(const BackgroundOptions& options = {}) : options_(options) {}

  /// Adds a frame of the empty scene. All must have one size.
  Error learn(const ImageView<Rgb>& image) {
    if (image.empty()) return {"the background image is empty"};
    if (frames_ > 0 && !fits(image)) return {"the background images differ in size"};
    width_ = image.width;
    height_ = image.height;
    sums_.resize(static_cast<std::size_t>(width_) * height_);
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const Vec3<float> value = colour(image(x, y));
        Sum& sum = sums_[y * width_ + x];
        const Vec3<float> change = value - sum.mean;
        sum.mean += (1 / static_cast<float>(frames_ + 1)) * change;
        sum.squares += dot(change, value - sum.mean);
      }
    }
    ++frames_;
    planes_.clear();
    return {};
  }

  /// The view holds until the next call. An empty image gives an empty mask.
  Result<MaskView> subtract(const ImageView<Rgb>& image) {
    if (image.empty()) return MaskView{};
    if (frames_ == 0 || !fits(image)) return Error{"there is no background of the image's size"};
    if (planes_.empty()) build();
    for (int y = 0; y < height_; ++y) score_row(image.row(y), y);
    for (int y = 0; y < height_; ++y) vote_row(y);
    return MaskView{mask_.data(), width_, height_};
  }

 private:
  static constexpr int plane_count = 4;  // the mean colour, and one over the squared tolerance
  static constexpr float unit_score = 12;
  static constexpr int run = 32;  // pixels that are passed over together

  struct Sum {
    Vec3<float> mean;
    float squares = 0;
  };

  /// The offset gives near-black pixels a hue.
  static Vec3<float> colour(const Rgb& pixel) {
    const auto [red, green, blue] = pixel;
    return cast<float>(Vec3<int>{red + 8, green + 8, blue + 8});
  }
  [[nodiscard]] bool fits(const ImageView<Rgb>& image) const {
    return image.width == width_ && image.height == height_;
  }
  float* plane(int y, int index) {
    return &planes_[(y * plane_count + index) * static_cast<std::size_t>(width_)];
  }

  void build() {
    planes_.resize(plane_count * sums_.size());
    scores_.resize(sums_.size());
    mask_.resize(sums_.size());
    usual_.clear();
    columns_.resize(width_ + 2);
    const auto mean = [&](int x, int y) {
      return sums_[std::clamp(y, 0, height_ - 1) * width_ + std::clamp(x, 0, width_ - 1)].mean;
    };
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < width_; ++x) {
        const Vec3<float> across = mean(x + 1, y) - mean(x - 1, y);
        const Vec3<float> down = mean(x, y + 1) - mean(x, y - 1);
        const float edge = (dot(across, across) + dot(down, down)) / 16;  // half a pixel of shake
        const float flicker = 2 * sums_[y * width_ + x].squares / static_cast<float>(frames_);
        plane(y, 0)[x] = mean(x, y).x;
        plane(y, 1)[x] = mean(x, y).y;
        plane(y, 2)[x] = mean(x, y).z;
        plane(y, 3)[x] = unit_score / (square(options_.tolerance) + edge + flicker);
        const Vec3<int> whole = cast<int>(mean(x, y) - colour({}) + Vec3<float>{0.5F, 0.5F, 0.5F});
        for (const int level : {whole.x, whole.y, whole.z}) {
          usual_.push_back(static_cast<std::uint8_t>(level));
        }
      }
    }
  }

  /// Most of an image is so near the empty scene that no vote would take it for foreground.
  void score_row(const Rgb* pixels, int y) {
    const auto slack = static_cast<int>(0.64F * options_.tolerance);
    const std::size_t first = y * static_cast<std::size_t>(width_);
    for (int x = 0; x < width_; x += run) {
      const int end = std::min(x + run, width_);
      if (end - x == run && greatest_change(pixels + x, &usual_[3 * (first + x)]) <= slack) {
        std::fill_n(&scores_[first + x], run, 0);
      } else {
        score(pixels, y, x, end);
      }
    }
  }

  /// Of any channel in a run.
  static int greatest_change(const Rgb* pixels, const std::uint8_t* usual) {
    const auto* levels = reinterpret_cast<const std::uint8_t*>(pixels);
    std::uint8_t greatest = 0;
    for (int i = 0; i < 3 * run; ++i) {
      const std::uint8_t seen = levels[i];
      const std::uint8_t empty = usual[i];
      const std::uint8_t high = seen > empty ? seen : empty;
      const std::uint8_t low = seen < empty ? seen : empty;
      const auto change = static_cast<std::uint8_t>(high - low);
      greatest = change > greatest ? change : greatest;
    }
    return greatest;
  }

  /// The squared distance from the cone's axis, capped so that no one pixel outvotes its
  /// neighbours.
  void score(const Rgb* pixels, int y, int begin, int end) {
    const float* red = plane(y, 0);
    const float* green = plane(y, 1);
    const float* blue = plane(y, 2);
    const float* scale = plane(y, 3);
    std::uint8_t* __restrict scores = &scores_[y * static_cast<std::size_t>(width_)];
    const BackgroundOptions options = options_;
    for (int x = begin; x < end; ++x) {
      const Vec3<float> empty{red[x], green[x], blue[x]};
      const Vec3<float> seen = colour(pixels[x]);
      const float light =
          clamp(dot(seen, empty) / dot(empty, empty), options.deepest_shadow, options.brightest);
      const Vec3<float> off = seen - light * empty;
      scores[x] = static_cast<std::uint8_t>(min(scale[x] * dot(off, off), 2 * unit_score));
    }
  }

  /// Thresholds the mean score of each 3x3 neighbourhood.
  void vote_row(int y) {
    const auto row = [&](int r) {
      return &scores_[std::clamp(r, 0, height_ - 1) * static_cast<std::size_t>(width_)];
    };
    const std::uint8_t* above = row(y - 1);
    const std::uint8_t* here = row(y);
    const std::uint8_t* below = row(y + 1);
    std::uint8_t* columns = columns_.data();
    std::uint8_t* mask = &mask_[y * static_cast<std::size_t>(width_)];
    const int width = width_;
    for (int x = 0; x < width; ++x)
      columns[x + 1] = static_cast<std::uint8_t>(above[x] + here[x] + below[x]);
    columns[0] = columns[1];
    columns[width + 1] = columns[width];
    constexpr int threshold = static_cast<int>(11 * unit_score);
    for (int x = 0; x < width; ++x)
      mask[x] = columns[x] + columns[x + 1] + columns[x + 2] > threshold ? 255 : 0;
  }

  BackgroundOptions options_;
  int width_ = 0, height_ = 0, frames_ = 0;
  std::vector<Sum> sums_;
  std::vector<float> planes_;
  std::vector<std::uint8_t> usual_;  // the mean image's levels
  std::vector<std::uint8_t> scores_, columns_, mask_;
};

}  // namespace hypersample
