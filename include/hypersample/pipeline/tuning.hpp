// The default method's settings: those of its transition and its solver, and its own.
#pragma once

#include "hypersample/inference/predictive_transition.hpp"
#include "hypersample/solver/pose_solver.hpp"

namespace hypersample {

/// For `JointMethod::tuning`. The defaults suit keypoints; for masks, start from `outline_tuning`.
struct Tuning {
  PredictiveOptions transition{};
  GaussNewtonOptions solver{};
  /// Between frames nearer than this, in seconds, the cost has one optimum around the prediction.
  /// Otherwise, and with a lone camera, hypotheses start apart, with a `jitter` of at least 1.
  float convex_interval = 0.05F;
  /// Limbs move further between slow frames. Below 40 Hz the solver's widening and iterations grow,
  /// up to this factor.
  float slow_effort = 1;
  float shape_rate = 0.05F;   ///< what one frame at 60 Hz counts for in the fit of the shape
  float shape_period = 0.4F;  ///< seconds between fits of the shape, at most
  bool fits_bones = true;     ///< whether the likelihood can tell where joints and landmarks are
  float noise_inflation = 1;  ///< of the variance of observations, for errors that they share
  /// Metres added to every joint's deviation, for what no residual shows: a detector's own idea of
  /// where a joint is, which all views share, and what the body model gets wrong.
  float bias = 0.016F;

  [[nodiscard]] Error validate() const {
    if (!(shape_rate >= 0 && shape_period > 0 && noise_inflation > 0 && bias >= 0)) {
      return {"the shape's rate or period, the noise inflation or the bias is out of range"};
    }
    if (!(slow_effort >= 1)) return {"the effort on slow frames is below one"};
    const Error error = transition.validate();
    return error ? error : solver.validate();
  }
};

inline constexpr Tuning outline_tuning{
    .transition = {.momentum = 0.7F, .agility = 7, .surprise = 1, .challenge_chance = 0.3F},
    .solver = {.iterations = 6, .widening = 3, .prior_weight = 0.7F},
    .convex_interval = 0,
    .slow_effort = 1.7F,
    .shape_rate = 0.1F,
    .shape_period = 0.1F,
    .fits_bones = false,
    .bias = 0.009F};

template <class Likelihood>
constexpr Tuning tuning_of() {
  return SeesOutlines<Likelihood> ? outline_tuning : Tuning{};
}

}  // namespace hypersample
