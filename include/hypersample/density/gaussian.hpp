// A Gaussian in the chart around its own mean.
#pragma once

#include "hypersample/density/density.hpp"

namespace hypersample {

template <StateSpace TheSpace>
struct Gaussian {
  using Space = TheSpace;
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  Point mean = Space::origin();
  Covariance<Space> covariance = Covariance<Space>::Identity();
};

}  // namespace hypersample
