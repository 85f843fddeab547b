// What the frames on one side of a frame add to its judgement.
#pragma once

#include <cmath>

#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

/// A joint is known as well as in the neighbouring frame plus how far it, and its estimate, can
/// have moved since. It is known no better than the views have lately agreed on it, since views
/// that disagree still cross now and then.
template <class S, BodySize Size = BodySize{}>
class Recollection {
 public:
  /// Takes the frames in order, or in reverse.
  void revise(Estimate<S, Size>& estimate, S scale) {
    constexpr S speed = S(1.5);   // metres a second
    constexpr S lately = S(0.5);  // seconds
    const auto interval = static_cast<S>(std::abs(estimate.time - time_));
    const S faded = 1 - std::exp(-interval / lately);
    for (int k = 0; k < joints_.size() && estimate.status != Status::lost; ++k) {
      auto& [position, deviation, dissent] = joints_[k];
      dissent += faded * (estimate.evidence[k].dissent - dissent);
      const S moved = speed * scale * interval + norm(from_eigen(estimate.joints[k]) - position);
      const Sym3<S> own = to_sym(estimate.covariances[k]);
      const S variance = clamp(trace(own), square(dissent), square(deviation + moved));
      if (variance != trace(own))
        assign(estimate.covariances[k], variance / max(trace(own), S(1e-12)) * own);
    }
    remember(estimate);
  }

  void remember(const Estimate<S, Size>& estimate) {
    time_ = estimate.time;
    if (estimate.status == Status::lost) return joints_.clear();
    if (joints_.empty()) joints_.assign(estimate.joints.size(), {});
    for (int k = 0; k < joints_.size(); ++k) {
      joints_[k].position = from_eigen(estimate.joints[k]);
      joints_[k].deviation = estimate.deviation(k);
    }
  }

 private:
  struct Joint {
    Vec3<S> position;
    S deviation = 0, dissent = 0;
  };

  double time_ = 0;
  Storage<Joint, Size.landmarks> joints_;
};

}  // namespace hypersample
