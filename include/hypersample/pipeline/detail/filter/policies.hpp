// The policies that make a set of hyper-samples a filter over experts: a sample's root is an
// expert's index, and its parts are the outputs' states.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hypersample/density/detail/as_gaussians.hpp"
#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/pipeline/pose_filter_dynamics.hpp"

namespace hypersample {

template <class S>
S log_normal(S offset, S variance) {
  return -(square(offset) / variance + std::log(2 * std::numbers::pi_v<S> * variance)) / 2;
}

/// A constant output has no variance on either side, and any noise leaves it as it is.
template <class S, int Outputs>
S noise_of(const ExpertPose<S, Outputs>& pose, int output) {
  return pose.variance[output] > 0 ? pose.variance[output] : 1;
}

/// The observation is a frame's `GpPrediction`.
template <class S, int Outputs>
struct ExpertLikelihood {
  struct Scorer {
    const GpPrediction<S, Outputs>* prediction = nullptr;

    [[nodiscard]] LinearMeasurement<S, 1, 2> factor(int expert, int output) const {
      const auto& pose = find(expert);
      return PoseDynamics<S>::measurement(pose.mean[output], noise_of(pose, output));
    }
    S operator()(int expert, int output, const Eigen::Vector2<S>& state) const {
      const auto& pose = find(expert);
      return log_normal(state[0] - pose.mean[output], noise_of(pose, output));
    }
    [[nodiscard]] const auto& find(int expert) const {
      return *std::ranges::find(prediction->experts, expert, &ExpertPose<S, Outputs>::expert);
    }
  };

  static Scorer bind(const GpPrediction<S, Outputs>& prediction) { return {&prediction}; }
};

/// The experts, times a likelihood whose scorer takes an output's index and a value of it.
template <class S, int Outputs, class Added>
struct ExpertsAndLikelihood {
  Added added;

  template <class Observation>
  auto bind(const GpPrediction<S, Outputs>& prediction, const Observation& observation) {
    return [experts = ExpertLikelihood<S, Outputs>::bind(prediction),
            own = added.bind(observation)](int expert, int output, const Eigen::Vector2<S>& state) {
      return experts(expert, output, state) + static_cast<S>(own(output, state[0]));
    };
  }
};

/// The `SwitchingModel` of one frame, whose modes are the frame's leading experts. A switch is as
/// likely as the expert's pose is under the dynamics, tempered.
template <class S, int Outputs>
struct ExpertSwitching {
  const PoseDynamics<S>* dynamics = nullptr;
  const GpPrediction<S, Outputs>* prediction = nullptr;
  S tempering = 0;
  /// If set, it is given each mode's predicted outputs; and since the proposal will count an
  /// expert's evidence, as the switch has, that is taken off the weight.
  GpPrediction<S, Outputs>* predicted = nullptr;

  template <class Sample>
  [[nodiscard]] S log_switch(const Sample& from, int mode) const {
    if (tempering == 0) return 0;
    const auto& pose = prediction->experts[mode];
    S sum = 0;
    S product = 1;  // of variances, relative to the outputs' own: a logarithm is seldom needed
    for (int p = 0; p < from.parts.size(); ++p) {
      if (!dynamics->varies(p)) continue;
      const auto state = dynamics->predict(p, from.parts[p].moments());
      const S variance = state.covariance(0, 0) + pose.variance[p];
      sum += square(pose.mean[p] - state.mean[0]) / variance;
      product *= variance / dynamics->variance[p];
      if (product < S(1e-15) || product > S(1e15)) sum += std::log(std::exchange(product, S(1)));
    }
    return -tempering * (sum + std::log(product)) / 2;
  }

  template <class Sample>
  void predict(Sample& sample, const Step& /*step*/) const {
    const int mode = sample.root;
    const auto& pose = prediction->experts[mode];
    sample.root = pose.expert;
    sample.log_weight += pose.log_weight;
    for (int p = 0; p < sample.parts.size(); ++p) {
      edit_gaussians(sample.parts[p], [&](auto& state) { state = dynamics->predict(p, state); });
    }
    for (int p = 0; predicted != nullptr && p < sample.parts.size(); ++p) {
      const auto state = sample.parts[p].moments();
      predicted->experts[mode].mean[p] = state.mean[0];
      predicted->experts[mode].variance[p] = state.covariance(0, 0);
      sample.log_weight -=
          log_normal(pose.mean[p] - state.mean[0], state.covariance(0, 0) + noise_of(pose, p));
    }
  }
};

}  // namespace hypersample
