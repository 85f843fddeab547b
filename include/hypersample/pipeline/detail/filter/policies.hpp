// The policies that make a set of hyper-samples a filter over experts: a sample's root is an
// expert's index, and its parts are the outputs' states.
#pragma once

#include <algorithm>
#include <cmath>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/inference/mixing.hpp"
#include "hypersample/pipeline/pose_filter_dynamics.hpp"
#include "hypersample/proposal/conjugate.hpp"

namespace hypersample {

template <class S, int Outputs>
using ExpertSample = HyperSample<int, typename PoseDynamics<S>::State, Outputs>;

/// The observation is a frame's `GpPrediction`.
template <class S, int Outputs>
struct ExpertLikelihood {
  struct Scorer {
    const GpPrediction<S, Outputs>* prediction = nullptr;

    [[nodiscard]] LinearMeasurement<S, 1, 2> factor(int expert, int output) const {
      const auto& pose = find(expert);
      // A constant output has no variance on either side, and any noise leaves it as it is.
      const S variance = pose.variance[output] > 0 ? pose.variance[output] : 1;
      return PoseDynamics<S>::measurement(pose.mean[output], variance);
    }
    [[nodiscard]] S log_weight(int expert) const { return find(expert).log_weight; }
    [[nodiscard]] const auto& find(int expert) const {
      return *std::ranges::find(prediction->experts, expert, &ExpertPose<S, Outputs>::expert);
    }
  };

  static Scorer bind(const GpPrediction<S, Outputs>& prediction) { return {&prediction}; }
};

/// The `SwitchingModel` of one frame, whose modes are the frame's leading experts. A switch is as
/// likely as the expert's pose is under the dynamics, tempered.
template <class S, int Outputs>
struct ExpertSwitching {
  const PoseDynamics<S>* dynamics = nullptr;
  const GpPrediction<S, Outputs>* prediction = nullptr;
  S tempering = 0;

  [[nodiscard]] S log_switch(const ExpertSample<S, Outputs>& from, int mode) const {
    if (tempering == 0) return 0;
    const auto& pose = prediction->experts[mode];
    S sum = 0;
    S product = 1;  // of variances, relative to the outputs' own: a logarithm is seldom needed
    for (int p = 0; p < from.parts.size(); ++p) {
      if (!dynamics->varies(p)) continue;
      const auto state = dynamics->predict(p, from.parts[p]);
      const S variance = state.covariance(0, 0) + pose.variance[p];
      sum += square(pose.mean[p] - state.mean[0]) / variance;
      product *= variance / dynamics->variance[p];
      if (product < S(1e-15) || product > S(1e15)) sum += std::log(std::exchange(product, S(1)));
    }
    return -tempering * (sum + std::log(product)) / 2;
  }

  void predict(ExpertSample<S, Outputs>& sample, const Step& /*step*/) const {
    sample.root = prediction->experts[sample.root].expert;
    for (int p = 0; p < sample.parts.size(); ++p)
      sample.parts[p] = dynamics->predict(p, sample.parts[p]);
  }
};

/// Its `Conjugate` has an evidence weight of zero, as the switch has counted that evidence.
template <class S, int Outputs = dynamic>
using ExpertSet = HyperSampleSet<ExpertSample<S, Outputs>, Mixing<S, leading_experts>, Conjugate,
                                 ExpertLikelihood<S, Outputs>, leading_experts>;

}  // namespace hypersample
