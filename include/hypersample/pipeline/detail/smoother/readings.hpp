// A frame's rival poses, and the choice among them over a whole run of frames.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "hypersample/math/student_loss.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

/// One of a frame's hypotheses, as the tracker left it.
template <class S>
struct Reading {
  Pose<S> pose;
  S evidence = 0;  ///< the tempered logarithm of the frame's own, up to a constant

  // Of the best path that ends here.
  S score = 0;
  int before = 0;
};

/// One step of Viterbi's algorithm. A hypothesis may live beside the online one for long before the
/// evidence comes to favour it, and a leap to it is then less likely than its having been right.
template <class S>
[[gnu::flatten]] void extend_paths(std::span<const Reading<S>> earlier, std::span<Reading<S>> later,
                                   S interval) {
  const S usual_turn = 6 * interval;  // rad
  for (Reading<S>& reading : later) {
    S best = -std::numeric_limits<S>::infinity();
    for (int k = 0; k < std::ssize(earlier); ++k) {
      LogSum<S> leap;
      for (int i = 0; earlier.size() + later.size() > 2 && i < reading.pose.rotations.size(); ++i) {
        const S cosine = abs(dot(earlier[k].pose.rotations[i], reading.pose.rotations[i]));
        leap.add(1 + 8 * max(1 - cosine, S(0)) / square(usual_turn));
      }
      const S score = earlier[k].score - S(0.5) * leap.total();
      if (score > best) reading.before = k;
      best = max(score, best);
    }
    reading.score = best + reading.evidence;
  }
  const S shift = later[0].score;  // which keeps a long take's scores precise
  for (Reading<S>& reading : later) reading.score -= shift;
}

/// Sets the covariances to how far the readings after the first put the joints from the estimate.
template <class S>
void spread_rivals(const Skeleton<S>& skeleton, std::span<const Reading<S>> readings,
                   Kinematics<S>& kinematics, Estimate<S>& estimate) {
  for (auto& covariance : estimate.covariances) assign(covariance, {});
  if (readings.empty()) return;
  const auto weight = [&](const Reading<S>& reading) {
    return std::exp(min(reading.evidence - readings[0].evidence, S(0)));
  };
  S total = 0;
  for (const Reading<S>& reading : readings) total += weight(reading);
  for (const Reading<S>& rival : readings.subspan(1)) {
    const PlacedPose<S> pose = kinematics.place(skeleton, rival.pose, Reach::landmarks);
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const Vec3<S> apart = pose.landmark(k) - from_eigen(estimate.joints[k]);
      estimate.widen(k, Sym3<S>::outer(weight(rival) / total * apart, apart));
    }
  }
}

}  // namespace hypersample
