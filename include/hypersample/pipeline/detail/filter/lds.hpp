// The paper's baseline: Kalman smoothing of the unfiltered poses under a linear dynamical system.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/math/detail/dense.hpp"

namespace hypersample {

/// x_n = transition x_(n-1) + N(0, step), from x_0 ~ N(0, I); y_n = mean + emission x_n + N(0,
/// noise).
struct LinearSystem {
  Eigen::MatrixXd transition, step, emission;
  Eigen::VectorXd mean, noise;  ///< the noise is diagonal, and positive
  double variance_scale = 1;    ///< on the variances that `smooth_poses` reports

  template <class Visit, class... Models>
  static void for_each_field(Visit visit, Models&... models) {
    visit("transition", models.transition...);
    visit("step", models.step...);
    visit("emission", models.emission...);
    visit("mean", models.mean...);
    visit("noise", models.noise...);
    visit("variance_scale", models.variance_scale...);
  }

  [[nodiscard]] bool fits(Eigen::Index outputs) const {
    const Eigen::Index size = transition.rows();
    return size > 0 && transition.cols() == size && step.rows() == size && step.cols() == size &&
           emission.rows() == outputs && emission.cols() == size && mean.size() == outputs &&
           noise.size() == outputs;
  }

  struct State {
    Eigen::MatrixXd mean, covariance;
    Eigen::MatrixXd with_next;  ///< the covariance of the next state with this one
  };

  /// The Rauch-Tung-Striebel smoother, over one sequence with a column per frame. Its update adds
  /// information, as there are many more outputs than states.
  [[nodiscard]] std::vector<State> smooth(Eigen::MatrixXd poses) const {
    using dense::product;
    using dense::transposed;
    Eigen::VectorXd precisions = noise;
    update_each(precisions, [](auto variance) { return 1 / variance; });
    const Eigen::MatrixXd weighted = transposed(dense::scale_rows(emission, precisions));
    const Eigen::MatrixXd information = product(weighted, emission);
    const Eigen::MatrixXd back = transposed(transition);
    dense::subtract_from_columns(poses, mean);
    const int frames = static_cast<int>(poses.cols());
    std::vector<State> states(frames);
    std::vector<Eigen::MatrixXd> gains(frames);
    Eigen::MatrixXd expected = dense::zeros(transition.rows(), 1);
    Eigen::MatrixXd precision = dense::isotropic(transition.rows(), 1);
    for (int n = 0; n < frames; ++n) {
      State& state = states[n];
      state.covariance = dense::inverse(precision + information);
      state.mean = product(precision, expected) + product(weighted, poses.col(n));
      state.mean = product(state.covariance, state.mean);
      expected = product(transition, state.mean);
      const Eigen::MatrixXd cross = product(state.covariance, back);
      precision = dense::inverse(product(transition, cross) + step);
      gains[n] = product(cross, precision);
    }
    for (int n = frames - 2; n >= 0; --n) {
      State& state = states[n];
      const Eigen::MatrixXd surprise = states[n + 1].mean - product(transition, state.mean);
      dense::add_product(state.mean, 1, gains[n], surprise);
      state.with_next = product(states[n + 1].covariance, transposed(gains[n]));
      const Eigen::MatrixXd change = state.with_next - product(transition, state.covariance);
      dense::add_product(state.covariance, 1, gains[n], change);
    }
    return states;
  }

  /// Smooths one sequence of unfiltered poses in place.
  void smooth_poses(std::span<ExpertPose<double>> poses) const {
    Eigen::MatrixXd observed(mean.size(), poses.size());
    for (int n = 0; const auto& pose : poses)
      std::ranges::copy(pose.mean, observed.col(n++).data());
    const Eigen::MatrixXd loadings = dense::transposed(emission);
    for (int n = 0; const auto& state : smooth(observed)) {
      const Eigen::MatrixXd offsets = dense::product(emission, state.mean);
      const Eigen::MatrixXd spread = dense::product(state.covariance, loadings);
      ExpertPose<double>& pose = poses[n++];
      for (int p = 0; p < pose.mean.size(); ++p) {
        if (pose.variance[p] == 0) continue;  // a constant output
        pose.mean[p] = mean[p] + offsets(p);
        pose.variance[p] = variance_scale * (dense::dot(spread.col(p), loadings.col(p)) + noise[p]);
      }
    }
  }
};

}  // namespace hypersample
