// A Gaussian as a textbook has it, on Eigen's own factorisations.
#pragma once

#include <Eigen/Cholesky>
#include <numbers>

#include "hypersample/density/gaussian.hpp"

namespace bench::plain {

template <int Dimension>
struct Gaussian {
  using Space = hs::EuclideanSpace<float, Dimension>;
  using Vector = hs::Tangent<Space>;
  using Matrix = hs::Covariance<Space>;

  Vector mean;
  Matrix covariance;

  static Gaussian from(const hs::Gaussian<Space>& other) { return {other.mean, other.covariance}; }

  Vector draw(hs::Random& random) const {
    return mean + covariance.llt().matrixL() * hs::standard_normal<float, Dimension>(random);
  }
  [[nodiscard]] float log_density(const Vector& point) const {
    return log_normal(covariance.llt(), point - mean);
  }
  void diffuse(const hs::Noise<Space>& noise, hs::Random& /*random*/) {
    covariance += noise.covariance();
  }

  float multiply(const hs::Gaussian<Space>& other) {
    const Eigen::LLT<Matrix> spread(covariance + other.covariance);
    const Vector innovation = other.mean - mean;
    const Matrix gain = spread.solve(covariance).transpose();
    mean += gain * innovation;
    covariance -= gain * covariance;
    return log_normal(spread, innovation);
  }

  void refit(std::span<const hs::WeightedPoint<Space>> points) {
    float total = 0;
    Vector sum = Vector::Zero();
    Matrix squares = Matrix::Zero();
    for (const auto& [point, log_weight] : points) {
      const float weight = std::exp(log_weight);
      total += weight;
      sum += weight * point;
      squares += weight * point * point.transpose();
    }
    mean = sum / total;
    covariance = squares / total - mean * mean.transpose();
  }

 private:
  static float log_normal(const Eigen::LLT<Matrix>& factor, const Vector& offset) {
    return -(offset.dot(factor.solve(offset)) +
             Dimension * std::log(2 * std::numbers::pi_v<float>)) /
               2 -
           std::log(factor.matrixLLT().diagonal().prod());
  }
};

/// Deviations of about a tenth, with correlations, and a mean as far from the origin.
template <class Space>
hs::Gaussian<Space> some_gaussian(int seed) {
  using S = typename Space::Scalar;
  hs::Random random(seed);
  const hs::Tangent<Space> lean = S(0.05) * hs::standard_normal<S, Space::dimension>(random);
  return {Space::retract(Space::origin(), lean),
          S(0.01) * hs::Covariance<Space>::Identity() + lean.lazyProduct(lean.transpose())};
}

}  // namespace bench::plain
