// A linear support vector machine, by coordinate descent on its dual (Hsieh et al. 2008).
#pragma once

#include <Eigen/Core>
#include <span>

#include "hypersample/math/random.hpp"

namespace hypersample {

/// Minimises |w|^2 / 2 + cost * sum of max(0, 1 - sign * w'x)^2. `points` has a column per example,
/// and `signs` is 1 or -1 for each. The last weight is the bias, as of a feature that is always 1.
inline Eigen::VectorXf train_svm(const Eigen::MatrixXf& points, std::span<const float> signs,
                                 float cost = 1) {
  require(std::ssize(signs) == points.cols() && cost > 0, "an SVM needs a sign per point");
  constexpr int most_passes = 300;
  const auto count = static_cast<int>(points.cols());
  const float softness = 1 / (2 * cost);
  Eigen::VectorXf weights = Eigen::VectorXf::Zero(points.rows() + 1);
  Eigen::VectorXf duals = Eigen::VectorXf::Zero(count);
  auto slopes = weights.head(points.rows());
  float& bias = weights[points.rows()];
  Random random;
  float worst = 1;
  for (int pass = 0; pass < most_passes && worst > 1e-3F; ++pass) {
    worst = 0;
    for (int step = 0; step < count; ++step) {
      const int i = random.below(count);
      const float slope = signs[i] * (slopes.dot(points.col(i)) + bias) - 1 + softness * duals[i];
      const float curvature = points.col(i).squaredNorm() + 1 + softness;
      const float change = max(-slope / curvature, -duals[i]);
      worst = max(abs(change) * curvature, worst);
      duals[i] += change;
      slopes += change * signs[i] * points.col(i);
      bias += change * signs[i];
    }
  }
  return weights;
}

}  // namespace hypersample
