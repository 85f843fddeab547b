// Fits the filters' models of motion to sequences of poses.
#pragma once

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <span>

#include "hypersample/learn/detail/gp/expert.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample {

/// Bayesian linear regression of each output on its last two values (equation 4), never across the
/// end of a sequence, and the kernel density prior. `poses` has a column per frame.
inline void fit_pose_dynamics(const Eigen::MatrixXd& poses, std::span<const RowRange> sequences,
                              PoseDynamics<double, OwnedArray>& dynamics, PaperFilterModel& paper) {
  dynamics = {};
  paper = {};
  const Eigen::VectorXd variances = row_variances(poses);
  for (int p = 0; p < poses.rows(); ++p) {
    const double variance = variances[p];
    const double mean = variance > 0 ? poses.row(p).mean() : poses(p, 0);
    const double deviation = std::sqrt(variance);
    const Eigen::VectorXd y = (poses.row(p).array() - mean) / (variance > 0 ? deviation : 1);
    Eigen::Matrix4d sums = Eigen::Matrix4d::Zero();  // of products of (y_(n-1), y_(n-2), 1, y_n)
    for (const auto& [first, last] : sequences) {
      for (int n = first + 2; n < last; ++n) {
        const Eigen::Vector4d terms(y[n - 1], y[n - 2], 1, y[n]);
        sums += terms * terms.transpose();
      }
    }
    // The weights' prior is a standard normal. The noise is re-estimated, from a prior of the
    // weight of one frame.
    double noise = 1;
    Eigen::Matrix3d covariance;
    Eigen::Vector4d weights(0, 0, 0, -1);
    for (int round = 0; round < 6; ++round) {
      covariance = (sums.topLeftCorner<3, 3>() / noise + Eigen::Matrix3d::Identity()).inverse();
      weights.head<3>() = covariance * sums.topRightCorner<3, 1>() / noise;
      noise = std::max((weights.dot(sums * weights) + noise) / (sums(2, 2) + 1), 1e-6);
    }
    const double correlation =
        sums(2, 2) > 0 && variance > 0 ? 2 * sums(0, 3) / (sums(0, 0) + sums(3, 3) + 1e-3) : 0;
    dynamics.first.push_back(weights[0]);
    dynamics.second.push_back(weights[1]);
    dynamics.offset.push_back(weights[2] * deviation + mean * (1 - weights[0] - weights[1]));
    dynamics.noise.push_back(noise * variance);
    dynamics.mean.push_back(mean);
    dynamics.variance.push_back(variance);
    dynamics.lag_covariance.push_back(correlation * variance);
    covariance.row(2) *= deviation;
    covariance.col(2) *= deviation;
    paper.weight_covariances.insert(paper.weight_covariances.end(), covariance.data(),
                                    covariance.data() + 9);
  }

  const Eigen::Index count = std::min<Eigen::Index>(poses.cols(), 1000);
  for (Eigen::Index i = 0; i < count; ++i) {
    const double* pose = poses.col(i * poses.cols() / count).data();
    paper.poses.insert(paper.poses.end(), pose, pose + poses.rows());
  }
  // Scott's rule.
  paper.bandwidth =
      std::sqrt(variances.mean()) * std::pow(count, -1.0 / static_cast<double>(poses.rows() + 4));
}

namespace detail {

/// The leading principal directions, each as long as its standard deviation, by power iteration.
inline Eigen::MatrixXd principal_directions(Eigen::MatrixXd covariance, Eigen::Index count) {
  Eigen::MatrixXd directions(covariance.rows(), count);
  Random random;
  for (auto direction : directions.colwise()) {
    Eigen::VectorXd v(covariance.rows());
    for (double& value : v) value = random.normal<double>();
    for (int round = 0; round < 30; ++round) v = LinearSystem::times(covariance, v.normalized());
    direction = v.normalized() * std::sqrt(v.norm());
    covariance -= LinearSystem::times(direction, direction.transpose());
  }
  return directions;
}

}  // namespace detail

/// Expectation maximisation from the principal components. Some output must vary.
inline LinearSystem fit_linear_system(const Eigen::MatrixXd& poses,
                                      std::span<const RowRange> sequences, int latent = 9,
                                      int iterations = 8) {
  using Eigen::MatrixXd;
  const auto times = &LinearSystem::times;
  const Eigen::Index size = std::min<Eigen::Index>(latent, poses.rows());
  const MatrixXd identity = MatrixXd::Identity(size, size);
  const auto frames = static_cast<double>(poses.cols());
  const Eigen::VectorXd variances = row_variances(poses);
  const double floor = 1e-6 * variances.mean();

  LinearSystem system{0.9 * identity, 0.19 * identity, {}, poses.rowwise().mean(), {}};
  const MatrixXd centred = poses.colwise() - system.mean;
  system.emission =
      detail::principal_directions(times(centred, centred.transpose()) / frames, size);
  system.noise = (0.05 * variances).cwiseMax(floor);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    // Second moments of the states: of all, of those with a successor, of successors, and across.
    MatrixXd all = 1e-6 * identity;
    MatrixXd earlier = all;
    MatrixXd later = all;
    MatrixXd across = 0 * identity;
    MatrixXd means(size, poses.cols());
    double steps = 1e-6;
    for (const auto& [first, last] : sequences) {
      const auto states = system.smooth(poses.middleCols(first, last - first));
      for (int n = 0; n < last - first; ++n) {
        means.col(first + n) = states[n].mean;
        const MatrixXd moment =
            states[n].covariance + times(states[n].mean, states[n].mean.transpose());
        all += moment;
        if (n > 0) later += moment;
        if (first + n + 1 == last) continue;
        earlier += moment;
        across += states[n].with_next + times(states[n + 1].mean, states[n].mean.transpose());
        ++steps;
      }
    }
    system.transition = times(across, LinearSystem::inverse(earlier));
    const MatrixXd step = (later - times(system.transition, across.transpose())) / steps;
    system.step = (step + step.transpose()) / 2 + 1e-6 * identity;
    const MatrixXd joint = times(centred, means.transpose());
    system.emission = times(joint, LinearSystem::inverse(all));
    system.noise =
        (variances - system.emission.cwiseProduct(joint).rowwise().sum() / frames).cwiseMax(floor);
  }
  return system;
}

}  // namespace hypersample
