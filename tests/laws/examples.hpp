// Small, correlated densities of every kind, and the dense algebra that checks them.
#pragma once

#include <numbers>

#include "hypersample/density/dirac.hpp"
#include "hypersample/density/gaussian_mixture.hpp"
#include "test.hpp"

namespace laws {

/// Deviations are about `size`, and the mean is as far from a point well off the origin.
template <class Space>
hs::Gaussian<Space> some_gaussian(int seed, double size = 0.05) {
  using S = typename Space::Scalar;
  constexpr int dimension = Space::dimension;
  hs::Random random(seed);
  hs::Covariance<Space> root = hs::Covariance<Space>::Identity();
  for (int i = 0; i < dimension; ++i) {
    root.col(i) += S(0.2) * hs::standard_normal<S, dimension>(random);
  }
  root *= static_cast<S>(size);
  const auto base = Space::retract(Space::origin(), hs::Tangent<Space>::Constant(S(0.8)));
  const hs::Tangent<Space> offset = S(0.03) * hs::standard_normal<S, dimension>(random);
  return {Space::retract(base, offset), root.lazyProduct(root.transpose())};
}

template <class Density>
Density some_density(int seed) {
  using Space = typename Density::Space;
  using S = typename Space::Scalar;
  Density density = Density::from(some_gaussian<Space>(seed));
  if constexpr (requires { density.components; }) {
    density.components[0].log_weight = std::log(S(0.3));
    density.components.push_back({std::log(S(0.7)), some_gaussian<Space>(seed + 100, 0.03)});
  }
  return density;
}

struct Dense {
  Eigen::VectorXd mean;
  Eigen::MatrixXd covariance;
  double log_weight = 0;
};

template <class Space>
Dense dense(const hs::Gaussian<Space>& gaussian, double log_weight = 0) {
  return {gaussian.mean.template cast<double>(), gaussian.covariance.template cast<double>(),
          log_weight};
}

/// The textbook Kalman update by `measured` = h x + noise; the evidence joins the log weight.
inline Dense kalman(const Dense& prior, const Eigen::MatrixXd& h, const Dense& measured) {
  const Eigen::MatrixXd spread = h * prior.covariance * h.transpose() + measured.covariance;
  const Eigen::MatrixXd gain = prior.covariance * h.transpose() * spread.inverse();
  const Eigen::VectorXd innovation = measured.mean - h * prior.mean;
  const double evidence = -(innovation.dot(spread.inverse() * innovation) +
                            std::log((2 * std::numbers::pi * spread).determinant())) /
                          2;
  return {prior.mean + gain * innovation, prior.covariance - gain * h * prior.covariance,
          prior.log_weight + evidence};
}

/// The moments and total weight of a mixture.
inline Dense collapse(const std::vector<Dense>& terms) {
  double total = 0;
  for (const Dense& term : terms) total += std::exp(term.log_weight);
  Dense sum{0 * terms[0].mean, 0 * terms[0].covariance, std::log(total)};
  for (const Dense& term : terms) sum.mean += std::exp(term.log_weight) / total * term.mean;
  for (const Dense& term : terms) {
    const Eigen::VectorXd offset = term.mean - sum.mean;
    sum.covariance +=
        std::exp(term.log_weight) / total * (term.covariance + offset * offset.transpose());
  }
  return sum;
}

}  // namespace laws
