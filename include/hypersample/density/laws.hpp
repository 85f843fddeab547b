// The laws of a part density, for testing a type of your own.
#pragma once

#include <cmath>
#include <vector>

#include "hypersample/density/gaussian.hpp"

namespace hypersample {

/// Whether means and covariances agree to within `tolerance` of the spread of `scale`.
template <class Space>
bool moments_agree(const Gaussian<Space>& a, const Gaussian<Space>& b,
                   const Covariance<Space>& scale, double tolerance) {
  const auto share = static_cast<typename Space::Scalar>(tolerance);
  return Space::local(a.mean, b.mean).norm() <= share * std::sqrt(scale.trace()) &&
         (a.covariance - b.covariance).norm() <= share * scale.trace();
}

/// Compares every operation with Monte Carlo on the density's own draws, and names the first law
/// that is broken. `factor` must overlap the density well. On rotations the laws hold to first
/// order, so keep both to about a tenth of a radian.
template <PartDensity Density>
Error check_density_laws(const Density& density, const Gaussian<typename Density::Space>& factor,
                         int draws = 20000, Random random = Random()) {
  using Space = typename Density::Space;
  using S = typename Space::Scalar;
  const double tolerance = 6 / std::sqrt(draws);
  const Gaussian<Space>& moments = density.moments();
  const Covariance<Space> scale = moments.covariance + factor.covariance;
  const auto agree = [&](const Gaussian<Space>& a, const Gaussian<Space>& b) {
    return moments_agree(a, b, scale, tolerance);
  };

  const Noise<Space> noise(factor.covariance);
  std::vector<WeightedPoint<Space>> points;
  MomentSum<Space> drawn(moments.mean);
  MomentSum<Space> weighted(moments.mean);
  MomentSum<Space> diffused(moments.mean);
  for (int i = 0; i < draws; ++i) {
    const typename Space::Point point = density.draw(random);
    points.push_back({point, factor.log_density(point)});
    drawn.add(point);
    weighted.add(point, weighted.weight_of(points.back().log_weight));
    Density moved = density;
    moved.diffuse(noise, random);
    diffused.add(moved.draw(random));
  }
  if (!agree(drawn.moments(), moments)) return {"draws do not have the density's moments"};
  if (!agree(diffused.moments(), {moments.mean, scale}))
    return {"diffusion does not add the noise"};
  if (Space::local(Density::from(factor).moments().mean, factor.mean).norm() > S(1e-5)) {
    return {"conversion from a Gaussian moves the mean"};
  }

  Density product = density;  // NOLINT(performance-*): only a point mass stays as it is
  const S normaliser = product.multiply(factor);
  const S mean_factor = weighted.log_total() - std::log(static_cast<S>(draws));
  if (!(abs(normaliser - mean_factor) <= static_cast<S>(tolerance))) {
    return {"the product's normaliser is not the factor's expectation"};
  }
  if (!agree(product.moments(), weighted.moments())) return {"the product has the wrong moments"};
  const typename Space::Point& centre = product.centre();
  const S bayes = density.log_density(centre) + factor.log_density(centre) - normaliser;
  if (!(abs(product.log_density(centre) - bayes) <= static_cast<S>(tolerance))) {
    return {"the log density of the product breaks Bayes' rule"};
  }

  Density refitted = density;
  refitted.refit(points);
  if (!agree(refitted.moments(), weighted.moments())) return {"a refit misses the points' moments"};
  for (auto& point : points) point.log_weight = log_zero<S>;
  refitted = density;
  refitted.refit(points);
  return agree(refitted.moments(), moments) ? Error{} : Error{"a refit without weight is not idle"};
}

}  // namespace hypersample
