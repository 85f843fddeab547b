// A feed-forward network at a byte per weight, in read-only memory. It runs without a heap.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <string_view>

namespace hypersample {

/// Weights are printable characters, since compilers read strings far faster than numbers. One is
/// `scale` times its distance from `zero`.
struct PackedUnit {
  static constexpr int zero = 'P', levels = 45;  ///< on either side, from # to }

  float scale = 0, bias = 0;
  std::string_view weights;
};

/// Dense layers with rectifiers between them. The last layer is linear.
struct PackedNetwork {
  static constexpr int widest = 512;  ///< of any layer's inputs and outputs
  using Values = std::array<float, widest>;

  std::span<const std::span<const PackedUnit>> layers;

  /// Replaces each set of inputs with its outputs. Sets in one call share the unpacking.
  template <std::size_t Count>
  [[gnu::flatten, gnu::noinline]] void operator()(std::array<Values, Count>& values) const {
    using Vector = Eigen::Map<const Eigen::VectorXf>;
    Values weights;
    for (const std::span<const PackedUnit>& layer : layers) {
      const std::array<Values, Count> inputs = values;
      for (std::size_t i = 0; i < layer.size(); ++i) {
        const PackedUnit& unit = layer[i];
        const auto size = std::ssize(unit.weights);
        for (std::ptrdiff_t j = 0; j < size; ++j) {
          weights[j] = static_cast<float>(unit.weights[j] - PackedUnit::zero);
        }
        for (std::size_t k = 0; k < Count; ++k) {
          const float sum =
              unit.bias +
              unit.scale * Vector(weights.data(), size).dot(Vector(inputs[k].data(), size));
          values[k][i] = sum > 0 || &layer == &layers.back() ? sum : 0;
        }
      }
    }
  }
};

}  // namespace hypersample
