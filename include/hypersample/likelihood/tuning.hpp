// The settings with which a likelihood is tracked best.
#pragma once

namespace hypersample {

/// How a likelihood is best tracked with. `JointMethod` takes its defaults from the likelihood's
/// static member `tuning`, if it has one; these suit keypoints.
struct Tuning {
  int iterations = 4;
  float widening = 1;        ///< of the first iteration; it shrinks to 1 by the last
  float momentum = 0.5F;     ///< the share of the last velocity that carries on
  float agility = 10;        ///< process noise, in units of the prior's `step`
  float surprise = 2.25F;    ///< process noise, in units of the squared velocity
  float prior_weight = 0.5;  ///< of the joint priors, which are applied every frame
  float shape_rate = 0.2F;   ///< what one frame at 60 Hz counts for in the fit of the shape
  bool fits_bones = true;    ///< whether the likelihood can tell where joints and landmarks are
  float noise_inflation =
      1.15F;  ///< of reported covariances, for errors that persist across frames
  float smoothed_inflation = 1.9F;  ///< the same after smoothing, which cannot average those away
  float bias = 0.01F;  ///< metres added to every joint's deviation: what the body model gets wrong
  float shape_period = 0.2F;  ///< seconds between fits of the shape, at most
  /// Between frames nearer than this, in seconds, the cost has one optimum around the prediction,
  /// so hypotheses need not start apart. It never holds for a lone camera.
  float convex_interval = 0.05F;
};

template <class Likelihood>
constexpr Tuning tuning_of() {
  if constexpr (requires { Likelihood::tuning; }) {
    return Likelihood::tuning;
  } else {
    return {};
  }
}

}  // namespace hypersample
