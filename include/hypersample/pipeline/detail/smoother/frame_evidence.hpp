// A frame's residuals, kept beyond the frame and free of the likelihood's type.
#pragma once

#include <memory>
#include <span>
#include <utility>

#include "hypersample/likelihood/kept_scorer.hpp"
#include "hypersample/pipeline/detail/tracker/judge.hpp"

namespace hypersample {

/// A sink that passes terms on to `tree`, but sums the `PointTerm`s by site if it has `points`.
template <class S>
struct FrameTerms {
  TreeSolver<S>* tree = nullptr;
  std::span<Quadratic<S>> points;

  void operator()(const PointTerm<S>& term) const {
    if (points.empty()) return (*tree)(term);
    points[term.site].information += term.information;
    points[term.site].gradient += term.gradient;
  }
  void operator()(const auto& term) const { (*tree)(term); }
};

/// A `ResidualScorer` on scalars. The default one has no evidence.
template <class S>
class FrameEvidence {
 public:
  FrameEvidence() = default;

  template <Keepable Scorer>
  explicit FrameEvidence(const Scorer& scorer)
      : kept_(std::make_shared<Kept<Scorer>>(scorer)), reach_(reach_of<Scorer>()) {}

  [[nodiscard]] Reach reach() const { return reach_; }

  void judge(Judge<S>& judge, const PlacedPose<S>& pose, const Standards<S>& standards,
             Estimate<S>& estimate) const {
    kept_ ? kept_->judge(judge, pose, standards, estimate)
          : judge(NoEvidence{}, pose, standards, estimate);
  }

  S linearise(const PlacedPose<S>& pose, const Stage<S>& stage, FrameTerms<S> sink) const {
    return kept_ ? kept_->linearise(pose, stage, sink) : 0;
  }
  S linearise(const PlacedPose<S>& pose, const Stage<S>& stage, TreeSolver<S>& sink) const {
    return linearise(pose, stage, FrameTerms<S>{&sink, {}});
  }
  /// Only the cost.
  S linearise(const PlacedPose<S>& pose, const Stage<S>& stage, IgnoreTerms& /*sink*/) const {
    TreeSolver<S> unused;
    unused.begin(pose);
    return linearise(pose, stage, unused);
  }

 private:
  struct Any {
    virtual ~Any() = default;
    virtual S linearise(const PlacedPose<S>&, const Stage<S>&, FrameTerms<S>&) const = 0;
    virtual void judge(Judge<S>&, const PlacedPose<S>&, const Standards<S>&,
                       Estimate<S>&) const = 0;
  };

  template <class Scorer>
  struct Kept final : Any {
    explicit Kept(const Scorer& live) : scorer(live.kept(keeper)) {}

    [[gnu::flatten]] S linearise(const PlacedPose<S>& pose, const Stage<S>& stage,
                                 FrameTerms<S>& sink) const override {
      return scorer.linearise(pose, stage, sink);
    }
    void judge(Judge<S>& judge, const PlacedPose<S>& pose, const Standards<S>& standards,
               Estimate<S>& estimate) const override {
      judge(scorer, pose, standards, estimate);
    }

    Keeper keeper;
    decltype(std::declval<const Scorer&>().kept(keeper)) scorer;
  };

  std::shared_ptr<const Any> kept_;
  Reach reach_ = Reach::landmarks;
};

}  // namespace hypersample
