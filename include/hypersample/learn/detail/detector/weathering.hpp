// Random changes to a training image, so that classifiers learn shapes and not one renderer's or
// one room's sharpness, contrast and colours.
#pragma once

#include <vector>

#include "hypersample/image/detail/cell_grid.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

class Weathering {
 public:
  /// Valid until the next call. `strength` is from 0 to 1.
  ColourView operator()(const ColourView& image, float strength, Random& random) {
    width_ = image.width;
    height_ = image.height;
    row_ = 3L * width_;
    values_.resize(row_ * height_);
    tone(image, strength, random);
    for (int k = random.below(static_cast<int>(160 * strength) + 1); k > 0; --k) add_bar(random);
    soften(strength * (1.9F * random.uniform<float>() - 0.9F));
    noise_.resize(2 * row_);
    const float noise = 5 * strength * square(random.uniform<float>());
    for (float& value : noise_) value = noise * random.in_cube<float>().x;
    pixels_.resize(static_cast<std::size_t>(width_) * height_);
    auto* out = reinterpret_cast<std::uint8_t*>(pixels_.data());
    for (std::ptrdiff_t y = 0, row = row_; y < height_; ++y) {
      const float* grain = &noise_[random.below(static_cast<int>(row))];
      const float* in = &values_[y * row];
      for (std::ptrdiff_t i = 0; i < row; ++i) {
        out[y * row + i] =
            static_cast<std::uint8_t>(std::clamp(static_cast<int>(in[i] + grain[i]), 0, 255));
      }
    }
    return {pixels_.data(), width_, height_};
  }

 private:
  void tone(const ColourView& image, float strength, Random& random) {
    const float gamma = std::exp(0.45F * strength * random.normal<float>());
    const float gain = 255 * std::exp(strength * (0.4F - 0.9F * random.uniform<float>()));
    const float saturation = max(1 - 1.5F * strength * random.uniform<float>(), 0.0F);
    std::array<float, 256> curve{};
    for (float level = 0; float& value : curve) value = gain * std::pow(level++ / 255, gamma);
    float* out = values_.data();
    for (int y = 0; y < height_; ++y) {
      for (const auto& [r, g, b] : std::span(image.row(y), width_)) {
        const float grey = (1 - saturation) / 3 * (curve[r] + curve[g] + curve[b]);
        for (const std::uint8_t level : {r, g, b}) *out++ = grey + saturation * curve[level];
      }
    }
  }

  /// A sharp patch of light, shadow or texture: a pole, a window frame, a kerb or a pocket.
  void add_bar(Random& random) {
    const auto extent = [&] {
      return 1 + static_cast<int>(std::exp(5.2F * random.uniform<float>()));
    };
    const int width = extent();
    const int height = extent();
    const int left = random.below(width_);
    const int top = random.below(height_);
    const float slant = random.below(3) == 0 ? random.normal<float>() : 0;
    const float gain = std::exp(0.25F * random.normal<float>());
    const float texture = random.below(3) == 0 ? 14 * random.uniform<float>() : 0;
    for (int y = top; y < std::min(top + height, height_); ++y) {
      const int first = left + static_cast<int>(slant * static_cast<float>(y - top));
      for (int x = std::max(first, 0); x < std::min(first + width, width_); ++x) {
        const float speck = texture > 0 ? texture * random.in_cube<float>().x : 0;
        for (float& value : std::span(&values_[y * row_ + 3L * x], 3)) value = gain * value + speck;
      }
    }
  }

  /// Blurs, or sharpens if `amount` is negative.
  void soften(float amount) {
    spare_ = values_;
    for (std::ptrdiff_t i = row_, row = row_; i < row * (height_ - 1); ++i) {
      const float around = spare_[i - 3] + spare_[i + 3] + spare_[i - row] + spare_[i + row];
      values_[i] += amount * (around / 4 - spare_[i]);
    }
  }

  int width_ = 0, height_ = 0;
  std::ptrdiff_t row_ = 0;  // values
  std::vector<float> values_, spare_, noise_;
  std::vector<Rgb> pixels_;
};

}  // namespace hypersample
