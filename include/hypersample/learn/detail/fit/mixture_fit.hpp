// Expectation maximisation for a mixture of Gaussians with diagonal covariances. A log density is
// linear in a point's coordinates and their squares, so each half of an iteration is one product.
#pragma once

#include <Eigen/Core>
#include <numbers>

#include "hypersample/learn/detail/fit/kmeans.hpp"

namespace hypersample {

struct MixtureFitOptions {
  int components = 8;
  int iterations = 60;
  double least_variance = 1e-6;  ///< added to every variance
};

struct FittedMixture {
  Eigen::VectorXd weights;
  Eigen::MatrixXd means, variances;  ///< a row per component
  Eigen::MatrixXd responsibilities;  ///< a row per point, a column per component
  double log_likelihood = 0;         ///< per point
};

/// `points` has a row per point.
inline Result<FittedMixture> fit_mixture(const Eigen::MatrixXd& points,
                                         const MixtureFitOptions& options = {}) {
  if (options.components < 1 || options.iterations < 1 || !(options.least_variance > 0)) {
    return Error{"a mixture option is not positive"};
  }
  if (points.rows() < options.components) return Error{"there are fewer points than components"};
  if (!points.allFinite()) return Error{"a point is not finite"};
  const Eigen::Index size = points.cols();
  const int components = options.components;
  const auto total = static_cast<double>(points.rows());
  Eigen::MatrixXd centred = dense::transposed(points);
  const Eigen::VectorXd centre = dense::centre_columns(centred);
  const Clusters seeded = kmeans(centred, components, Random(), 0);
  FittedMixture fit{Eigen::VectorXd(components), dense::zeros(components, size),
                    dense::zeros(components, size), dense::zeros(points.rows(), components)};
  Eigen::MatrixXd terms(1 + 2 * size, points.rows());  // one, the coordinates, their squares
  for (Eigen::Index n = 0; n < points.rows(); ++n) {
    fit.responsibilities(n, seeded.labels[n]) = 1;
    terms(0, n) = 1;
    for (Eigen::Index i = 0; i < size; ++i) {
      terms(1 + i, n) = centred(i, n);
      terms(1 + size + i, n) = square(centred(i, n));
    }
  }
  const Eigen::MatrixXd by_point = dense::transposed(terms);
  Eigen::MatrixXd coefficients(terms.rows(), components);
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    const Eigen::MatrixXd moments = dense::product(terms, fit.responsibilities);
    for (int k = 0; k < components; ++k) {
      const double count = moments(0, k) + 1e-12;
      fit.weights[k] = count / total;
      coefficients(0, k) = std::log(fit.weights[k]);
      for (Eigen::Index i = 0; i < size; ++i) {
        const double mean = moments(1 + i, k) / count;
        const double variance =
            max(moments(1 + size + i, k) / count - square(mean), 0.0) + options.least_variance;
        fit.means(k, i) = centre[i] + mean;
        fit.variances(k, i) = variance;
        coefficients(0, k) -=
            (std::log(2 * std::numbers::pi * variance) + square(mean) / variance) / 2;
        coefficients(1 + i, k) = mean / variance;
        coefficients(1 + size + i, k) = -0.5 / variance;
      }
    }
    fit.responsibilities = dense::product(by_point, coefficients);
    fit.log_likelihood = dense::softmax_rows(fit.responsibilities).sum() / total;
  }
  return fit;
}

}  // namespace hypersample
