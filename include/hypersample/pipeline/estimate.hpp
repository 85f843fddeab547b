// What a tracker returns for a frame.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <optional>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample {

/// In metres and the world's frame. Only `status`, `error`, `hint` and `time` hold when the status
/// is `lost`.
template <class S, BodySize Size = BodySize{}>
struct Estimate {
  Status status = Status::lost;
  Error error;  ///< why the frame was refused, which leaves the tracker as it was
  /// The likely cause, such as a wrong calibration, if the status is `lost` although the frame
  /// shows somebody, and no frame has been tracked yet. Otherwise empty.
  std::string_view hint;
  double time = 0;
  Pose<S, Size.parts> pose;
  CheckedStorage<Eigen::Vector3<S>, Size.landmarks> joints;       ///< one per landmark of the body
  CheckedStorage<Eigen::Matrix3<S>, Size.landmarks> covariances;  ///< of the joints
  Support<S> support;
  /// The camera's position, if there is only one: size and distance then trade off.
  std::optional<Vec3<S>> lone_camera;
  bool generic_bones = false;   ///< nothing has told the body's bone lengths, as with masks alone
  S scale_deviation = S(0.07);  ///< of the logarithm of the size that a lone camera gives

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
    support = other.support;
    lone_camera = other.lone_camera;
    generic_bones = other.generic_bones;
    scale_deviation = other.scale_deviation;
    pose.assign(other.pose);
    copy(other.joints, joints);
    copy(other.covariances, covariances);
  }

  /// Adds to the covariances what a solve cannot know: that the residuals are larger than its noise
  /// model says, and that one camera cannot tell a larger body from a nearer one, nor a limb that
  /// points towards it from one that points away.
  void widen(const Skeleton<S>& skeleton) {
    const S misfit = support.misfit > support.observed ? support.misfit / support.observed : 1;
    for (int k = 0; k < joints.size(); ++k) {
      Sym3<S> sum = square(misfit) * to_sym(covariances[k]);
      if (generic_bones) sum += Sym3<S>::isotropic(square(S(0.009) * skeleton.scale));
      if (lone_camera) {
        const Vec3<S> ray = from_eigen(joints[k]) - *lone_camera;
        const S share = std::hypot(scale_deviation, S(0.15) * skeleton.scale / norm(ray));
        sum += Sym3<S>::outer(square(share) * ray, ray);
      }
      hs::assign(covariances[k], sum);
    }
  }

  /// Whether most joints are known to 10 cm on a person, as `Status::tracked` promises.
  [[nodiscard]] bool precise(const Skeleton<S>& skeleton) const {
    // Two silhouettes of two legs cross in four places, and only a given start says which are real.
    if (generic_bones && support.outlined == support.observed && support.observed < 3) return false;
    const auto loose = [&](const auto& covariance) {
      return !(covariance.trace() < square(S(0.1) * skeleton.scale));
    };
    return 2 * std::ranges::count_if(covariances, loose) <= covariances.size();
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
