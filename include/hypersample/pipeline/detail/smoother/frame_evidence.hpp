// A frame's residuals, kept beyond the frame and free of the likelihood's type.
#pragma once

#include <functional>
#include <utility>

#include "hypersample/likelihood/kept_scorer.hpp"
#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// A `ResidualScorer` on scalars. The default one has no evidence.
template <class S>
class FrameEvidence {
 public:
  FrameEvidence() = default;

  template <Keepable Scorer>
  explicit FrameEvidence(const Scorer& scorer)
      : linearise_([kept = scorer.kept(keeper_)](const PlacedPose<S>& pose, const Stage<S>& stage,
                                                 TreeSolver<S>& sink) {
          return flattened(kept, pose, stage, sink);
        }) {}

  S linearise(const PlacedPose<S>& pose, const Stage<S>& stage, TreeSolver<S>& sink) const {
    return linearise_ ? linearise_(pose, stage, sink) : 0;
  }
  /// Only the cost.
  S linearise(const PlacedPose<S>& pose, const Stage<S>& stage, IgnoreTerms& /*sink*/) const {
    TreeSolver<S> unused;
    unused.begin(pose);
    return linearise(pose, stage, unused);
  }

 private:
  template <class Scorer>
  [[gnu::flatten]] static S flattened(const Scorer& scorer, const PlacedPose<S>& pose,
                                      const Stage<S>& stage, TreeSolver<S>& sink) {
    return scorer.linearise(pose, stage, sink);
  }

  Keeper keeper_;
  std::function<S(const PlacedPose<S>&, const Stage<S>&, TreeSolver<S>&)> linearise_;
};

}  // namespace hypersample
