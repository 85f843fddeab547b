// What a tracker returns for a frame.
#pragma once

#include <Eigen/Geometry>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample {

/// In metres and the world's frame. Only `status`, `error` and `time` hold when the status is
/// `lost`.
template <class S, BodySize Size = BodySize{}>
struct Estimate {
  Status status = Status::lost;
  Error error;  ///< why the frame was refused, which leaves the tracker as it was
  double time = 0;
  Pose<S, Size.parts> pose;
  Storage<Eigen::Vector3<S>, Size.landmarks> joints;       ///< one per landmark of the body
  Storage<Eigen::Matrix3<S>, Size.landmarks> covariances;  ///< of the joints
  Support<S> support;

  /// A part's rotation relative to its parent; part 0's is relative to the world.
  [[nodiscard]] Eigen::Quaternion<S> rotation(int part) const {
    return to_eigen(pose.rotations[part]);
  }
  /// About 95% of true joints lie within 1.7 times this distance.
  [[nodiscard]] S deviation(int joint) const { return std::sqrt(covariances[joint].trace()); }
};

}  // namespace hypersample
