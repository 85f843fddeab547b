// A single value: with it, a set of hyper-samples is a plain particle filter.
#pragma once

#include <span>

#include "hypersample/density/gaussian.hpp"

namespace hypersample {

template <StateSpace TheSpace>
struct Dirac {
  using Space = TheSpace;
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;
  static constexpr bool is_point_mass = true;

  Point value = Space::origin();

  static Dirac from(const Gaussian<Space>& gaussian) { return {gaussian.mean}; }

  Point draw(Random& /*random*/) const { return value; }
  /// The log of the probability mass: zero at the value, to rounding, and `log_zero` elsewhere.
  [[nodiscard]] Scalar log_density(const Point& point) const {
    const Scalar rounding = 8 * std::numeric_limits<Scalar>::epsilon();
    return Space::local(value, point).norm() <= rounding ? 0 : log_zero<Scalar>;
  }
  [[nodiscard]] const Point& centre() const { return value; }
  [[nodiscard]] Gaussian<Space> moments() const { return {value, Covariance<Space>::Zero()}; }

  void diffuse(const Noise<Space>& noise, Random& random) {
    value = Space::retract(value, noise.draw(random));
  }
  /// `factor` is a `Gaussian` or a `LinearMeasurement`. The value stays where it is.
  template <class Factor>
  [[nodiscard]] Scalar multiply(const Factor& factor) const {
    return moments().multiply(factor);
  }
  /// Moves to the weighted mean.
  void refit(std::span<const WeightedPoint<Space>> points) {
    Gaussian<Space> fit = moments();
    fit.refit(points);
    value = fit.mean;
  }
};

}  // namespace hypersample
