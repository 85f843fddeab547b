// What a likelihood hands to `GaussNewton`.
//
// `scorer.linearise(pose, stage, sink)` passes a quadratic model of its cost (minus the
// log-likelihood) to `sink(term)`, one `PointTerm`, `SurfaceTerm` or `TurnTerm` at a time, and
// returns the cost. It does its own association.
#pragma once

#include <concepts>
#include <cstdint>

#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/math/student_loss.hpp"

namespace hypersample {

/// Near a site's position, the cost of moving it by d is gradient'd + d' information d / 2.
template <class L>
struct PointTerm {
  int site = 0;
  Sym3<L> information;
  Vec3<L> gradient;
  bool measured = true;  ///< false for a belief, which does not count as depth that a frame has

  [[nodiscard]] PointTerm scaled(const L& factor) const {
    return {site, factor * information, factor * gradient, measured};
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

/// The cost of turning a part by the small rotation vector w, on the world's axes, is
/// gradient'w + w' information w / 2, wherever the part is.
template <class L>
struct TurnTerm {
  int part = 0;
  Sym3<L> information;
  Vec3<L> gradient;

  [[nodiscard]] TurnTerm scaled(const L& factor) const {
    return {part, factor * information, factor * gradient};
  }
};

/// One observation against a pose. A scorer's optional `audit(pose, sink)` passes each to `sink`,
/// from which an `Estimate` gets its evidence. Landmarks come at most once per camera.
template <class S>
struct Residual {
  int camera = 0;
  int landmark = -1;  ///< if it is of one
  Vec3<S> miss;       ///< metres, from the observation to the pose
  S precision = 0;    ///< 1 / m^2
  S pixels = 0;       ///< the length of `miss` in the image
};

/// What `audit` may also pass: how far off a landmark may be, however well it fits, because its
/// observations may be of something else.
template <class S>
struct Doubt {
  int landmark = 0;
  S variance = 0;  ///< m^2, summed over the axes
};

/// What `audit` passes if the terms give depths from what is usual, which no camera has measured.
template <class S>
struct AssumedDepth {
  Vec3<S> deviation;  ///< metres by which the whole body may be off, beyond what the terms say
};

/// Where an iterated solve stands.
template <class S>
struct Stage {
  S widening = 1;          ///< multiplies the scale beyond which a residual counts as an outlier
  bool needs_cost = true;  ///< if false, the returned cost is ignored
  int stride = 1;  ///< unless the cost is needed, one of many observations may count for so many
};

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
  template <class S>
  [[nodiscard]] Support<S> support(const PlacedPose<S>& /*pose*/) const {
    return {};
  }
};

template <class Scorer, class L>
concept ResidualScorer = requires(const Scorer& scorer, const PlacedPose<L>& pose,
                                  const Stage<ScalarOf<L>>& stage, IgnoreTerms& sink) {
  { scorer.linearise(pose, stage, sink) } -> std::convertible_to<L>;
};

template <class Scorer, class S>
concept Auditable = requires(const Scorer& scorer, const PlacedPose<S>& pose, IgnoreTerms& sink) {
  scorer.audit(pose, sink);
};

/// A scorer whose association changes seldom may return it from `associate(pose, stage)` as a
/// `ResidualScorer` of its own. A solve then renews that on every other iteration.
template <class Scorer, class L>
concept KeepsAssociation =
    requires(const Scorer& scorer, const PlacedPose<L>& pose, const Stage<ScalarOf<L>>& stage) {
      { scorer.associate(pose, stage) } -> std::same_as<typename Scorer::Associated>;
    } && ResidualScorer<typename Scorer::Associated, L>;

}  // namespace hypersample
