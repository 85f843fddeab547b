// Sigma points and the unscented transform (Daubney et al., equations 16 and 17).
#pragma once

#include <type_traits>

#include "hypersample/density/gaussian.hpp"

namespace hypersample {

/// Equation 17 for a standard normal: one of `count` equally weighted points with its mean and
/// covariance. `count` is 2 D, or 2 D + 1 to end with the mean itself. A covariance's factor
/// carries them to any Gaussian.
template <class S, int Dimension>
Eigen::Vector<S, Dimension> sigma_point(int index, int count) {
  Eigen::Vector<S, Dimension> point = Eigen::Vector<S, Dimension>::Zero();
  const S reach = std::sqrt(static_cast<S>(count) / 2);
  if (index < 2 * Dimension) point[index / 2] = index % 2 == 0 ? reach : -reach;
  return point;
}

/// The Gaussian of `function(x)` for x drawn from `gaussian`; exact if the function is linear
/// between the charts. Name `Target` if the function leads to another space.
template <class Target = void, StateSpace Space, class Function>
auto unscented_transform(const Gaussian<Space>& gaussian, Function function) {
  using To = std::conditional_t<std::is_void_v<Target>, Space, Target>;
  using S = typename Space::Scalar;
  constexpr int count = 2 * Space::dimension;
  const FactorOf<Space> factor(gaussian.covariance);
  MomentSum<To> sum(function(gaussian.mean));
  for (int i = 0; i < count; ++i) {
    const Tangent<Space> offset = factor.colour(sigma_point<S, Space::dimension>(i, count));
    const typename Space::Point source = Space::retract(gaussian.mean, offset);
    const typename To::Point image = function(source);
    sum.add(image);
  }
  return sum.moments();
}

}  // namespace hypersample
