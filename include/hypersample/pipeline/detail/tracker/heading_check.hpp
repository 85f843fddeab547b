// Silhouettes look much the same from the front and from the back, so a tracker that faces the
// wrong way can go on fitting well. This keeps the other heading in the running.
#pragma once

#include <limits>
#include <vector>

#include "hypersample/pipeline/detail/tracker/pose_search.hpp"

namespace hypersample {

/// For a body with the human preset's names for its limbs' joints.
template <class TheBody>
class HeadingCheck {
 public:
  using S = typename TheBody::Scalar;

  /// True on the first frame, then at intervals that double up to two seconds.
  bool due(double interval) {
    waited_ += interval;
    if (waited_ < pause_) return false;
    pause_ = clamp(2 * pause_, 0.1, 2.0);
    waited_ = 0;
    return true;
  }

  /// The body turned around inside the same limbs and fitted to the frame, if that is clearly
  /// better.
  template <class Scorer>
  const Pose<S, TheBody::size.parts>* rival(const PlacedPose<S>& pose, const Scorer& scorer,
                                            Random random) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    joints_.assign(skeleton.landmarks.size(),
                   Eigen::Vector3<S>::Constant(std::numeric_limits<S>::quiet_NaN()));
    for (const char* name : {"LShoulder", "LElbow", "LWrist", "LHip", "LKnee", "LAnkle"}) {
      const int left = skeleton.find_landmark(name);
      const int right = skeleton.landmarks[left].mirror;
      joints_[left] = to_eigen(pose.landmark(right));
      joints_[right] = to_eigen(pose.landmark(left));
    }
    if (!search_.begin(skeleton, {joints_})) return nullptr;
    search_.find_pose(skeleton, JointLikelihood<S>{S(0.03)}.bind(joints_), 8, random);
    search_.refine(skeleton, scorer, random);

    IgnoreTerms ignore;
    const PlacedPose<S> turned = search_.place(skeleton);
    const bool opposite = dot(turned.frames[0].axes.z, pose.frames[0].axes.z) < 0;
    if (!opposite ||
        scorer.linearise(turned, {}, ignore) > margin * scorer.linearise(pose, {}, ignore))
      return nullptr;
    pause_ = 0.1;
    return &search_.pose();
  }

 private:
  static constexpr S margin = S(0.92);

  PoseSearch<TheBody> search_;
  std::vector<Eigen::Vector3<S>> joints_;
  double pause_ = 0, waited_ = 0;  // seconds
};

}  // namespace hypersample
