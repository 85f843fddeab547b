// Fits the filters' models of motion to sequences of poses.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "hypersample/math/detail/dense.hpp"
#include "hypersample/math/random.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample {

/// Bayesian linear regression of each output on its last two values (equation 4), never across the
/// end of a sequence, and the kernel density prior. `poses` has a column per frame.
inline void fit_pose_dynamics(const Eigen::MatrixXd& poses, std::span<const RowRange> sequences,
                              PoseDynamics<double, OwnedArray>& dynamics, PaperFilterModel& paper) {
  dynamics = {};
  paper = {};
  Eigen::MatrixXd centred = poses;
  const Eigen::VectorXd means = dense::centre_columns(centred);
  const Eigen::VectorXd variances = dense::mean_row_products(centred, centred);
  for (int p = 0; p < poses.rows(); ++p) {
    const double variance = variances[p];
    const double mean = means[p];
    const double deviation = std::sqrt(variance);
    const auto y = [&](int n) { return variance > 0 ? centred(p, n) / deviation : 0; };
    Eigen::MatrixXd sums = dense::zeros(4, 4);  // of products of (y_(n-1), y_(n-2), 1, y_n)
    for (const auto& [first, last] : sequences) {
      for (int n = first + 2; n < last; ++n) {
        const std::array terms{y(n - 1), y(n - 2), 1.0, y(n)};
        for (int i = 0; i < 16; ++i) sums(i) += terms[i % 4] * terms[i / 4];
      }
    }
    // The weights' prior is a standard normal. The noise is re-estimated, from a prior of the
    // weight of one frame.
    double noise = 1;
    Eigen::MatrixXd covariance;
    Eigen::MatrixXd weights;
    for (int round = 0; round < 6; ++round) {
      Eigen::MatrixXd information = dense::isotropic(3, 1);
      dense::add_scaled(information, 1 / noise, sums.block(0, 0, 3, 3));
      covariance = dense::inverse(information);
      weights = dense::zeros(4, 1);
      weights(3) = -1;
      dense::add_product(weights.block(0, 0, 3, 1), 1 / noise, covariance, sums.block(0, 3, 3, 1));
      const double squares = dense::dot(weights, dense::product(sums, weights));
      noise = std::max((squares + noise) / (sums(2, 2) + 1), 1e-6);
    }
    const double correlation =
        sums(2, 2) > 0 && variance > 0 ? 2 * sums(0, 3) / (sums(0, 0) + sums(3, 3) + 1e-3) : 0;
    dynamics.first.push_back(weights(0));
    dynamics.second.push_back(weights(1));
    dynamics.offset.push_back(weights(2) * deviation + mean * (1 - weights(0) - weights(1)));
    dynamics.noise.push_back(noise * variance);
    dynamics.mean.push_back(mean);
    dynamics.variance.push_back(variance);
    dynamics.lag_covariance.push_back(correlation * variance);
    const std::array units{1.0, 1.0, deviation};
    for (int i = 0; i < 9; ++i)
      paper.weight_covariances.push_back(covariance(i) * units[i % 3] * units[i / 3]);
  }

  const Eigen::Index count = std::min<Eigen::Index>(poses.cols(), 1000);
  for (Eigen::Index i = 0; i < count; ++i) {
    const double* pose = poses.col(i * poses.cols() / count).data();
    paper.poses.insert(paper.poses.end(), pose, pose + poses.rows());
  }
  // Scott's rule.
  paper.bandwidth = std::sqrt(dense::dot(centred, centred) / static_cast<double>(centred.size())) *
                    std::pow(count, -1.0 / static_cast<double>(poses.rows() + 4));
}

namespace detail {

/// The leading principal directions, each as long as its standard deviation, by power iteration.
inline Eigen::MatrixXd principal_directions(Eigen::MatrixXd covariance, Eigen::Index count) {
  Eigen::MatrixXd directions = dense::zeros(covariance.rows(), count);
  Random random;
  for (Eigen::Index k = 0; k < count; ++k) {
    Eigen::MatrixXd v(covariance.rows(), 1);
    for (Eigen::Index i = 0; i < v.size(); ++i) v(i) = random.normal<double>();
    double variance = 0;
    for (int round = 0; round < 30; ++round) {
      v = dense::product(covariance, v);
      variance = std::sqrt(dense::dot(v, v));
      if (variance > 0) v *= 1 / variance;
    }
    dense::add_scaled(directions.col(k), std::sqrt(variance), v);
    dense::add_product(covariance, -variance, v, dense::transposed(v));
  }
  return directions;
}

}  // namespace detail

/// Expectation maximisation from the principal components. Some output must vary.
inline LinearSystem fit_linear_system(const Eigen::MatrixXd& poses,
                                      std::span<const RowRange> sequences, int latent = 9) {
  constexpr int iterations = 8;
  using dense::product;
  using dense::transposed;
  using Eigen::MatrixXd;
  const Eigen::Index size = std::min<Eigen::Index>(latent, poses.rows());
  MatrixXd centred = poses;
  LinearSystem system{dense::isotropic(size, 0.9),
                      dense::isotropic(size, 0.19),
                      {},
                      dense::centre_columns(centred),
                      {}};
  const Eigen::VectorXd variances = dense::mean_row_products(centred, centred);
  const double floor = 1e-6 * dense::dot(centred, centred) / static_cast<double>(centred.size());
  MatrixXd covariance = product(centred, transposed(centred));
  covariance *= 1 / static_cast<double>(poses.cols());
  system.emission = detail::principal_directions(covariance, size);
  system.noise = variances;
  update_each(system.noise, [&](auto variance) { return max(0.05 * variance, floor); });
  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Second moments of the states: of all, of those with a successor, of successors, and across.
    MatrixXd all = dense::isotropic(size, 1e-6);
    MatrixXd earlier = all;
    MatrixXd later = all;
    MatrixXd across = dense::zeros(size, size);
    MatrixXd means = dense::zeros(size, poses.cols());
    double steps = 1e-6;
    for (const auto& [first, last] : sequences) {
      const auto states = system.smooth(poses.block(0, first, poses.rows(), last - first));
      for (int n = 0; n < last - first; ++n) {
        dense::add_scaled(means.col(first + n), 1, states[n].mean);
        const MatrixXd row = transposed(states[n].mean);
        const MatrixXd moment = states[n].covariance + product(states[n].mean, row);
        dense::add_scaled(all, 1, moment);
        if (n > 0) dense::add_scaled(later, 1, moment);
        if (first + n + 1 == last) continue;
        dense::add_scaled(earlier, 1, moment);
        dense::add_scaled(across, 1, states[n].with_next);
        dense::add_product(across, 1, states[n + 1].mean, row);
        ++steps;
      }
    }
    system.transition = product(across, dense::inverse(earlier));
    dense::add_product(later, -1, system.transition, transposed(across));
    system.step = later + transposed(later);
    system.step *= 1 / (2 * steps);
    dense::add_to_diagonal(system.step, 1e-6);
    system.emission = product(product(centred, transposed(means)), dense::inverse(all));
    system.noise = dense::mean_row_products(product(system.emission, means), centred);
    update_each(
        system.noise, [&](auto explained, auto whole) { return max(whole - explained, floor); },
        variances);
  }
  return system;
}

}  // namespace hypersample
