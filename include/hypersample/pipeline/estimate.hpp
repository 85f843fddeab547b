// What a tracker returns for a frame.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <limits>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample {

/// What one frame says of one joint.
template <class S>
struct JointEvidence {
  int views = 0;   ///< that saw it
  S residual = 0;  ///< metres from those observations, as a root mean square
  S dissent = 0;   ///< metres that its deviation owes to a view that puts it elsewhere
};

/// In metres and the world's frame. Only `status`, `error`, `hint` and `time` hold when the status
/// is `lost`.
template <class S, BodySize Size = BodySize{}>
struct Estimate {
  static constexpr int max_cameras = Size.parts == dynamic ? dynamic : 32;

  Status status = Status::lost;
  Error error;  ///< why the frame was refused, which leaves the tracker as it was
  /// The likely cause, such as a wrong calibration, if the status is `lost` although the frame
  /// shows somebody, and no frame has been tracked yet. Otherwise empty.
  std::string_view hint;
  double time = 0;
  Pose<S, Size.parts> pose;
  CheckedStorage<Eigen::Vector3<S>, Size.landmarks> joints;       ///< one per landmark of the body
  CheckedStorage<Eigen::Matrix3<S>, Size.landmarks> covariances;  ///< of the joints
  /// Whether joints have left the places that `pose` gives them: see `SmoothingOptions::rigid`.
  bool loose = false;
  Support<S> support;
  bool has_depth = false;      ///< whether the frame measures it: by two views, or by a depth term
  bool assumes_depth = false;  ///< whether, with one view, it comes from usual poses and the floor
  CheckedStorage<JointEvidence<S>, Size.landmarks> evidence;  ///< per joint
  Storage<S, max_cameras> misfits;                            ///< see `misfit`

  /// Copies an estimate that has other capacities.
  template <BodySize Other>
  void assign(const Estimate<S, Other>& other) {
    const auto copy = [](const auto& from, auto& to) {
      to.resize(from.size());
      std::ranges::copy(from, to.begin());
    };
    status = other.status;
    error = other.error;
    hint = other.hint;
    time = other.time;
    loose = other.loose;
    support = other.support;
    has_depth = other.has_depth;
    assumes_depth = other.assumes_depth;
    copy(other.evidence, evidence);
    copy(other.misfits, misfits);
    pose.assign(other.pose);
    copy(other.joints, joints);
    copy(other.covariances, covariances);
  }

  void widen(int joint, const Sym3<S>& covariance) {
    hs::assign(covariances[joint], to_sym(covariances[joint]) + covariance);
  }

  /// The mean distance of a camera's observations from the pose, in pixels; NaN if it has none.
  [[nodiscard]] S misfit(int camera) const {
    return camera < misfits.size() ? misfits[camera] : std::numeric_limits<S>::quiet_NaN();
  }
  /// Whether the frame observed that joint. If the likelihood does not say which it saw, it saw
  /// all.
  [[nodiscard]] bool saw(int joint) const {
    const auto seen = [](const JointEvidence<S>& each) { return each.views > 0; };
    if (evidence.empty() || seen(evidence[joint])) return true;
    return support.observed > 0 && std::ranges::none_of(evidence, seen);
  }
  /// A part's rotation relative to its parent; part 0's is relative to the world.
  [[nodiscard]] Eigen::Quaternion<S> rotation(int part) const {
    require(part >= 0 && part < pose.rotations.size(), "the estimate has no such part");
    return to_eigen(pose.rotations[part]);
  }
  /// About 95% of true joints lie within 1.7 times this distance.
  [[nodiscard]] S deviation(int joint) const { return std::sqrt(covariances[joint].trace()); }
};

}  // namespace hypersample
