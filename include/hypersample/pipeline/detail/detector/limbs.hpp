// Hyper-samples whose nodes are the limbs of a person, each a mixture given the root (section 4.1).
#pragma once

#include "hypersample/body/human_postures.hpp"
#include "hypersample/density/gaussian_mixture.hpp"
#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/pipeline/detection.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/skeleton_nodes.hpp"

namespace hypersample {

using HumanLimbSpace = LimbSpace<float, 2>;
using LimbMixture = GaussianMixture<HumanLimbSpace, 9>;
template <class Density>
using LimbSample = HyperSample<RootPose<float>, Density, human_limbs.size()>;

/// Keeps the first eight components.
inline LimbMixture limb_mixture(std::span<const LimbPosture> clusters) {
  LimbMixture mixture;
  for (const auto& [log_weight, rotations] :
       clusters.first(std::min<std::size_t>(clusters.size(), 8))) {
    Gaussian<HumanLimbSpace> gaussian{{rotations[0].mean, rotations[1].mean}};
    gaussian.covariance.topLeftCorner<3, 3>() = to_eigen(rotations[0].covariance);
    gaussian.covariance.bottomRightCorner<3, 3>() = to_eigen(rotations[1].covariance);
    mixture.components.push_back({log_weight, gaussian});
  }
  return mixture;
}

template <class Density, class Points = RandomPoints>
using LimbProposal = SampledProposal<Points, SkeletonNodes<Density, human_size>>;

/// See `SamplingOptions`. The mixtures are the whole prior, so the joints' limits are slack.
template <class Density, class Points = RandomPoints>
LimbProposal<Density, Points> limb_proposal(int draws, double kept_spread) {
  return LimbProposal<Density, Points>({.draws = draws, .kept_spread = kept_spread},
                                       SkeletonNodes<Density, human_size>({.limit_softness = 3}));
}

/// Each part's rotation relative to the root.
inline std::array<Quat<float>, human_size.parts> turns_from_root(const Skeleton<float>& skeleton,
                                                                 const HumanPose& pose) {
  std::array<Quat<float>, human_size.parts> turns{};
  for (int part = 1; part < human_size.parts; ++part) {
    turns[part] = turns[skeleton.parts[part].parent] * pose.rotations[part];
  }
  return turns;
}

/// Gives a limb of `pose` the rotations `value`, which are relative to the root.
inline void set_limb(const Skeleton<float>& skeleton, int limb, const HumanLimbSpace::Point& value,
                     HumanPose& pose) {
  const auto [upper, lower] = human_limbs[limb];
  pose.rotations[upper] =
      inverse(turns_from_root(skeleton, pose)[skeleton.parts[upper].parent]) * value[0];
  if (lower >= 0) pose.rotations[lower] = inverse(value[0]) * value[1];
}

}  // namespace hypersample
