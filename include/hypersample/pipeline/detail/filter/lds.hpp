// The paper's baseline: Kalman smoothing of the unfiltered poses under a linear dynamical system.
#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <utility>
#include <vector>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"

namespace hypersample {

/// x_n = transition x_(n-1) + N(0, step), from x_0 ~ N(0, I); y_n = mean + emission x_n + N(0,
/// noise).
struct LinearSystem {
  Eigen::MatrixXd transition, step, emission;
  Eigen::VectorXd mean, noise;  ///< the noise is diagonal, and positive
  double variance_scale = 1;    ///< on the variances that `LdsFilter` reports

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
    Eigen::VectorXd mean;
    Eigen::MatrixXd covariance;
    Eigen::MatrixXd with_next;  ///< the covariance of the next state with this one
  };

  /// Of a positive definite matrix.
  static Eigen::MatrixXd inverse(const Eigen::MatrixXd& matrix) {
    Eigen::MatrixXd root = Eigen::MatrixXd::Identity(matrix.rows(), matrix.rows());
    matrix.llt().matrixL().solveInPlace(root);
    return times(root.transpose(), root);
  }
  /// One instantiation of Eigen's product serves every small matrix here.
  static Eigen::MatrixXd times(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) { return a * b; }

  /// The Rauch-Tung-Striebel smoother, over one sequence with a column per frame.
  [[nodiscard]] std::vector<State> smooth(const Eigen::MatrixXd& poses) const {
    const Eigen::MatrixXd weighted = emission.transpose() * noise.cwiseInverse().asDiagonal();
    const Eigen::MatrixXd information = times(weighted, emission);
    const Eigen::MatrixXd evidence = times(weighted, poses.colwise() - mean);
    const Eigen::MatrixXd back = transition.transpose();
    const int frames = static_cast<int>(poses.cols());
    std::vector<State> states(frames);
    std::vector<Eigen::MatrixXd> gains(frames);
    Eigen::VectorXd expected = Eigen::VectorXd::Zero(transition.rows());
    Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(transition.rows(), transition.rows());
    for (int n = 0; n < frames; ++n) {
      State& state = states[n];
      state.covariance = inverse(precision + information);
      state.mean = times(state.covariance, times(precision, expected) + evidence.col(n));
      expected = times(transition, state.mean);
      const Eigen::MatrixXd cross = times(state.covariance, back);
      precision = inverse(times(transition, cross) + step);
      gains[n] = times(cross, precision);
    }
    for (int n = frames - 2; n >= 0; --n) {
      State& state = states[n];
      state.mean += times(gains[n], states[n + 1].mean - times(transition, state.mean));
      state.with_next = times(states[n + 1].covariance, gains[n].transpose());
      state.covariance += times(gains[n], state.with_next - times(transition, state.covariance));
    }
    return states;
  }
};

/// Offline only: `finish` emits every pose. The system must outlive the filter.
class LdsFilter {
 public:
  explicit LdsFilter(const LinearSystem& system) : system_(&system) {}

  template <class Emit>
  void push(const GpPrediction<double>& prediction, Emit /*emit*/) {
    prediction.collapse(poses_.emplace_back());
  }

  template <class Emit>
  void finish(Emit emit) {
    for (const auto& pose : smoothed(std::exchange(poses_, {}))) emit(pose);
  }

 private:
  [[nodiscard]] std::vector<ExpertPose<double>> smoothed(
      std::vector<ExpertPose<double>> poses) const {
    const LinearSystem& system = *system_;
    Eigen::MatrixXd observed(system.mean.size(), poses.size());
    for (int n = 0; const auto& pose : poses)
      std::ranges::copy(pose.mean, observed.col(n++).data());
    for (int n = 0; const auto& state : system.smooth(observed)) {
      const Eigen::MatrixXd spread = LinearSystem::times(system.emission, state.covariance);
      ExpertPose<double>& pose = poses[n++];
      for (int p = 0; p < pose.mean.size(); ++p) {
        if (pose.variance[p] == 0) continue;  // a constant output
        pose.mean[p] = system.mean[p] + system.emission.row(p).dot(state.mean);
        pose.variance[p] =
            system.variance_scale * (spread.row(p).dot(system.emission.row(p)) + system.noise[p]);
      }
    }
    return poses;
  }

  const LinearSystem* system_;
  std::vector<ExpertPose<double>> poses_;
};

}  // namespace hypersample
