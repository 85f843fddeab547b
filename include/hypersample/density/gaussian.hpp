// A Gaussian in the chart around its own mean.
#pragma once

#include <span>

#include "hypersample/density/density.hpp"
#include "hypersample/density/detail/moment_sum.hpp"

namespace hypersample {

/// The factor N(value; matrix x, noise) on a Euclidean state x.
template <class S, int Outputs, int Dimension>
struct LinearMeasurement {
  Eigen::Matrix<S, Outputs, Dimension> matrix;
  Eigen::Vector<S, Outputs> value;
  Eigen::Matrix<S, Outputs, Outputs> noise;
};

/// On rotations a covariance moves between the charts of two means unchanged, which is right to
/// first order in the turn between them.
template <StateSpace TheSpace>
struct Gaussian {
  using Space = TheSpace;
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  Point mean = Space::origin();
  Covariance<Space> covariance = Covariance<Space>::Identity();

  static Gaussian from(const Gaussian& gaussian) { return gaussian; }

  Point draw(Random& random) const {
    return Space::retract(mean, Noise<Space>(covariance).draw(random));
  }
  [[nodiscard]] Scalar log_density(const Point& point) const {
    return log_normal(FactorOf<Space>(covariance), Space::local(mean, point));
  }
  [[nodiscard]] const Point& centre() const { return mean; }
  [[nodiscard]] const Gaussian& moments() const { return *this; }

  void diffuse(const Noise<Space>& noise, Random& /*random*/) { covariance += noise.covariance(); }

  /// Equation 20, in Kalman's form, so that either covariance may be singular.
  Scalar multiply(const Gaussian& other) {
    return correct<Space::dimension>(Space::local(mean, other.mean), covariance,
                                     covariance + other.covariance);
  }
  template <int Outputs>
  Scalar multiply(const LinearMeasurement<Scalar, Outputs, Space::dimension>& measurement) {
    const auto& h = measurement.matrix;
    const Eigen::Matrix<Scalar, Outputs, Space::dimension> cross = h.lazyProduct(covariance);
    return correct<Outputs>(measurement.value - h.lazyProduct(mean), cross,
                            cross.lazyProduct(h.transpose()) + measurement.noise);
  }

  /// The maximum-likelihood fit, in the chart around the present mean.
  void refit(std::span<const WeightedPoint<Space>> points) {
    MomentSum<Space> sum(mean);
    for (const auto& [point, log_weight] : points) sum.add(point, sum.weight_of(log_weight));
    if (!sum.empty()) *this = sum.moments();
  }

  static constexpr int component_count() { return 1; }
  Gaussian& component(int /*index*/) { return *this; }
  template <class Function>
  Scalar reweigh(Function log_factor_of) {
    return log_factor_of(0);
  }

 private:
  /// `cross` is the innovation's covariance with the state, and `spread` its own.
  template <int Outputs>
  Scalar correct(const Eigen::Vector<Scalar, Outputs>& innovation,
                 Eigen::Matrix<Scalar, Outputs, Space::dimension> cross,
                 const Eigen::Matrix<Scalar, Outputs, Outputs>& spread) {
    const CovarianceFactor<Scalar, Outputs> factor(spread);
    for (int i = 0; i < Space::dimension; ++i) cross.col(i) = factor.whiten(cross.col(i));
    mean = Space::retract(mean, cross.transpose().lazyProduct(factor.whiten(innovation)));
    covariance -= cross.transpose().lazyProduct(cross);
    return log_normal(factor, innovation);
  }
};

}  // namespace hypersample
