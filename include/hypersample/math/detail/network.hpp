// A small feed-forward network, as a plain value.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

namespace hypersample {

/// Dense layers with rectifiers between them. The last layer is linear.
struct Network {
  static constexpr int widest = 512;  ///< of any layer's outputs
  using Outputs = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::ColMajor, widest, 1>;

  struct Layer {
    Eigen::MatrixXf weights;  ///< a row per output
    Eigen::VectorXf biases;
  };
  std::vector<Layer> layers;

  /// Whether the layers fit each other and these sizes.
  [[nodiscard]] bool maps(Eigen::Index inputs, Eigen::Index outputs) const {
    for (const Layer& layer : layers) {
      if (layer.weights.cols() != inputs) return false;
      inputs = layer.weights.rows();
      if (inputs > widest || layer.biases.size() != inputs) return false;
    }
    return !layers.empty() && inputs == outputs;
  }

  Outputs operator()(std::span<const float> inputs) const {
    Outputs values;
    Outputs rectified;
    const float* from = inputs.data();
    for (const Layer& layer : layers) {
      values = layer.biases;
      values.noalias() +=
          layer.weights * Eigen::Map<const Eigen::VectorXf>(from, layer.weights.cols());
      rectified = values.cwiseMax(0);
      from = rectified.data();
    }
    return values;
  }
};

inline float logistic(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace hypersample
