// What a likelihood hands to `GaussNewton`.
//
// `scorer.linearise(pose, stage, sink)` passes a quadratic model of its cost (minus the
// log-likelihood) to `sink(term)`, one `PointTerm` or `SurfaceTerm` at a time, and returns the
// cost. It does its own association.
#pragma once

#include <concepts>
#include <cstdint>

#include "hypersample/likelihood/likelihood.hpp"

namespace hypersample {

/// Near a site's position, the cost of moving it by d is gradient'd + d' information d / 2.
template <class L>
struct PointTerm {
  int site = 0;
  Sym3<L> information;
  Vec3<L> gradient;

  [[nodiscard]] PointTerm scaled(const L& factor) const {
    return {site, factor * information, factor * gradient};
  }
};

/// A capsule's surface should lie `gap` further along the unit vector `normal`, at the fraction
/// `along` of the way from its start to its end; the cost is weight gap^2 / 2.
template <class L>
struct SurfaceTerm {
  int capsule = 0;
  L along{};
  Vec3<L> normal;
  L gap{}, weight{};

  [[nodiscard]] SurfaceTerm scaled(const L& factor) const {
    return {capsule, along, normal, gap, factor * weight};
  }
};

/// Where an iterated solve stands.
template <class S>
struct Stage {
  S widening = 1;          ///< multiplies the scale beyond which a residual counts as an outlier
  bool needs_cost = true;  ///< if false, the returned cost is ignored
};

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

/// A likelihood or a scorer whose only terms are `PointTerm`s at landmarks may say so with a static
/// member `reach`, which saves time and memory.
template <class T>
constexpr Reach reach_of() {
  if constexpr (requires { requires std::same_as<decltype(T::reach), const Reach>; }) {
    return T::reach;
  } else {
    return Reach::surface;
  }
}

/// Takes any term and drops it, for callers that only want the cost.
struct IgnoreTerms {
  void operator()(const auto& /*term*/) const {}
};

/// The scorer of a frame that shows nothing.
struct NoEvidence {
  template <class L>
  L linearise(const PlacedPose<L>& /*pose*/, const auto& /*stage*/, auto& /*sink*/) const {
    return 0;
  }
};

template <class Scorer, class L>
concept ResidualScorer = requires(const Scorer& scorer, const PlacedPose<L>& pose,
                                  const Stage<ScalarOf<L>>& stage, IgnoreTerms& sink) {
  { scorer.linearise(pose, stage, sink) } -> std::convertible_to<L>;
};

/// A scorer whose association changes seldom may return it from `associate(pose, stage)` as a
/// `ResidualScorer` of its own. A solve then renews that on every other iteration.
template <class Scorer, class L>
concept KeepsAssociation =
    requires(const Scorer& scorer, const PlacedPose<L>& pose, const Stage<ScalarOf<L>>& stage) {
      { scorer.associate(pose, stage) } -> std::same_as<typename Scorer::Associated>;
    } && ResidualScorer<typename Scorer::Associated, L>;

/// Student's t loss on a residual of `Dimension` entries, given its squared length in deviations.
template <class S, int Dimension>
struct StudentLoss {
  S freedom = 4;

  /// The cost is `gain()` times the logarithm of this.
  template <class L>
  [[nodiscard]] L base(const L& squared) const {
    return L(1) + squared * (1 / freedom);
  }
  [[nodiscard]] S gain() const { return (freedom + Dimension) / 2; }
  template <class L>
  [[nodiscard]] L cost(const L& squared) const {
    return gain() * log(base(squared));
  }
  /// Twice the cost's derivative: the weight of iteratively reweighted least squares.
  template <class L>
  [[nodiscard]] L weight(const L& squared) const {
    return L(freedom + Dimension) / (freedom + squared);
  }
};

/// Sums logarithms of values from a millionth to a million, taking one logarithm per six values.
template <class L>
class LogSum {
 public:
  void add(const L& value) {
    product_ *= clamp(value, L(1e-6F), L(1e6F));
    if (++pending_ == 6) *this = LogSum(total());
  }
  [[nodiscard]] L total() const { return pending_ == 0 ? sum_ : sum_ + log(product_); }

  LogSum() = default;

 private:
  explicit LogSum(const L& sum) : sum_(sum) {}

  L sum_{0}, product_{1};
  int pending_ = 0;
};

}  // namespace hypersample
