// Silhouettes look much the same from the front and from the back, and a wrong pose fills most of
// one. So a tracker can go on fitting them well enough, and needs other poses to measure up to.
#pragma once

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "hypersample/pipeline/detail/tracker/first_pose.hpp"

namespace hypersample {

/// For a body with the human preset's names for its limbs' joints.
template <class TheBody>
class RivalSearch {
 public:
  using S = typename TheBody::Scalar;
  using ThePose = Pose<S, TheBody::size.parts>;

  /// Whether the fit has just become much worse than it has been lately, which makes a contest due.
  bool slipped(S misfit) {
    const bool sudden = usual_misfit_ > 0 && misfit > S(1.4) * usual_misfit_;
    usual_misfit_ =
        sudden || usual_misfit_ == 0 ? misfit : std::lerp(usual_misfit_, misfit, S(0.2));
    if (sudden) pause_ = 0;
    return sudden;
  }

  /// True at intervals that double up to two seconds, from the second frame on unless `at_once`.
  /// The first frame's pose has not settled into the shape that was fitted to it, so others beat
  /// it.
  bool due(double interval, bool at_once) {
    if (std::exchange(first_, false) && !at_once) return false;
    waited_ += interval;
    if (waited_ < pause_) return false;
    pause_ = clamp(2 * pause_, 0.1, 2.0);
    waited_ = 0;
    return true;
  }

  /// Starts a contest, which a pose wins by costing less.
  void begin(S cost) {
    least_ = cost;
    won_ = false;
  }

  /// Fits a pose to the frame, and enters it. If `turned`, the body is first turned around inside
  /// the same limbs.
  template <class Scorer>
  void enter(const PlacedPose<S>& pose, bool turned, const Scorer& scorer, Random random) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    joints_.assign(skeleton.landmarks.size(),
                   Eigen::Vector3<S>::Constant(std::numeric_limits<S>::quiet_NaN()));
    for (const char* name : {"LShoulder", "LElbow", "LWrist", "LHip", "LKnee", "LAnkle"}) {
      const int left = skeleton.find_landmark(name);
      const int right = skeleton.landmarks[left].mirror;
      joints_[left] = to_eigen(pose.landmark(turned ? right : left));
      joints_[right] = to_eigen(pose.landmark(turned ? left : right));
    }
    if (!search_.begin(skeleton, {joints_})) return;
    search_.find_pose(skeleton, JointLikelihood<S>{S(0.03)}.bind(joints_), 8, random);
    search_.refine(skeleton, scorer, random);

    IgnoreTerms ignore;
    const PlacedPose<S> found = search_.place(skeleton);
    const bool opposite = dot(found.frames[0].axes.z, pose.frames[0].axes.z) < 0;
    const S cost = scorer.linearise(found, {}, ignore);
    if (opposite != turned || !(cost < least_)) return;
    least_ = cost;
    winner_ = search_.pose();
    won_ = true;
    pause_ = 0.1;
  }

  [[nodiscard]] const ThePose* winner() const { return won_ ? &winner_ : nullptr; }

 private:
  FirstPose<TheBody> search_;
  std::vector<Eigen::Vector3<S>> joints_;
  ThePose winner_;
  S least_ = 0, usual_misfit_ = 0;
  double pause_ = 0, waited_ = 0;  // seconds
  bool first_ = true, won_ = false;
};

}  // namespace hypersample
