// Training examples with many features, at a byte each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hypersample/math/lanes.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

/// Features run from 0 to 1. What the targets mean is up to the learner.
class Examples {
 public:
  static constexpr float levels = 255;

  Examples(int features, int targets) : features_(features), targets_(targets) {}

  void add(std::span<const float> features, std::span<const float> targets) {
    require(std::ssize(features) == features_ && std::ssize(targets) == targets_,
            "an example has the wrong size");
    bytes_.resize(bytes_.size() + features.size());
    std::uint8_t* out = bytes_.data() + bytes_.size() - features.size();
    for (const float x : features)
      *out++ = static_cast<std::uint8_t>(std::nearbyint(levels * clamp(x, 0.0F, 1.0F)));
    values_.insert(values_.end(), targets.begin(), targets.end());
  }

  void append(const Examples& other) {
    require(other.features_ == features_ && other.targets_ == targets_,
            "the examples are of another kind");
    bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
    values_.insert(values_.end(), other.values_.begin(), other.values_.end());
  }

  [[nodiscard]] int size() const { return static_cast<int>(values_.size() / targets_); }
  [[nodiscard]] int feature_count() const { return features_; }
  [[nodiscard]] std::span<const std::uint8_t> features(std::size_t example) const {
    return std::span(bytes_).subspan(example * features_, features_);
  }
  [[nodiscard]] std::span<const float> targets(std::size_t example) const {
    return std::span(values_).subspan(example * targets_, targets_);
  }

 private:
  int features_, targets_;
  std::vector<std::uint8_t> bytes_;
  std::vector<float> values_;
};

}  // namespace hypersample
