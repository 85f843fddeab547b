// Joint angles with their deviations, from the estimate of any tracker, smoother or detector.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/body/detail/articulations.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/pipeline/detail/turn_covariances.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

/// In radians. Both numbers are NaN if the frame cannot see the angle.
struct JointAngle {
  std::string name;
  bool slides = false;   ///< if so, the numbers are lengths in the skeleton's unit
  bool of_root = false;  ///< against the world, and not another part
  double value = std::numeric_limits<double>::quiet_NaN();
  double deviation = std::numeric_limits<double>::quiet_NaN();  ///< the standard one

  [[nodiscard]] bool known() const { return !std::isnan(value); }
};

/// A person's clinical angles, or those of any other body's joints: see docs/angles.md. Only the
/// constructor and the first frame allocate.
class JointAngles {
 public:
  /// The body's size and unit do not matter. `up` is a unit vector, and only places a pelvis.
  template <class S>
  explicit JointAngles(const Skeleton<S>& skeleton, const AnyVec3<double>& up = {0, 0, 1})
      : turns_(detail::SkeletonCopy(skeleton)) {
    const Skeleton<double> view = turns_.skeleton();
    joints_ = detail::is_person(view) ? detail::articulations_of_person(view, upright_turn(up))
                                      : detail::articulations_of_parts(view);
    for (const detail::Articulation& joint : joints_) {
      turns_.join(joint.first, joint.last);
      for (const std::string& name : joint.names)
        angles_.push_back({name, joint.slide > 0, joint.first == 0});
    }
  }

  /// The result holds until the next call.
  template <class S, BodySize Size>
  std::span<const JointAngle> measure(const Estimate<S, Size>& estimate) {
    rotations_.clear();
    landmarks_.clear();
    if (estimate.status == Status::lost) return measure(rotations_, landmarks_);
    for (const Quat<S>& turn : estimate.pose.rotations) rotations_.push_back(cast<double>(turn));
    for (int k = 0; k < estimate.joints.size(); ++k) {
      if (!estimate.saw(k)) continue;
      landmarks_.push_back(
          {k, AnyVec3<double>(estimate.joints[k]), cast<double>(to_sym(estimate.covariances[k]))});
    }
    return measure(rotations_, landmarks_, estimate.support.outlined > 0);
  }

  /// From a `Pose`'s rotations, or none for a lost frame, and the landmarks that were `seen`.
  /// `outlined` says that they were inferred from the outlines of their parts.
  std::span<const JointAngle> measure(std::span<const Quat<double>> rotations,
                                      std::span<const MeasuredLandmark> seen,
                                      bool outlined = false) {
    for (JointAngle& angle : angles_) angle.value = angle.deviation = JointAngle{}.value;
    if (rotations.empty() || seen.empty()) return angles_;
    turns_.solve(rotations, seen, outlined);
    for (std::span<JointAngle> rest = angles_; const detail::Articulation& joint : joints_) {
      Quat<double> rotation = rotations[joint.last];
      for (int part = joint.last; part != joint.first;) {
        part = turns_.skeleton().parts[part].parent;
        rotation = rotations[part] * rotation;
      }
      fill(joint, normalised(rotation), rest);
      rest = rest.subspan(joint.names.size());
    }
    return angles_;
  }

  /// Those of the last `measure`; before it, only their names.
  [[nodiscard]] std::span<const JointAngle> angles() const { return angles_; }
  const JointAngle& operator[](std::string_view name) const {
    const int index = detail::index_named(angles_, name);
    require(index >= 0, "the body has no angle of that name");
    return angles_[index];
  }

 private:
  /// An angle is seen if the landmarks would give it this well without its joint's own prior.
  static constexpr double blind = 0.7;  // rad

  void fill(const detail::Articulation& joint, const Quat<double>& rotation,
            std::span<JointAngle> angles) const {
    constexpr double step = 1e-6;
    const auto values = joint(rotation);
    const auto x = joint(retract(rotation, {step, 0, 0}));
    const auto y = joint(retract(rotation, {0, step, 0}));
    const auto z = joint(retract(rotation, {0, 0, step}));
    const Sym3<double>& posterior = turns_.posterior(joint.first);
    const Sym3<double>& prior = turns_.prior(joint.first);
    const Sym3<double> alone = turns_.without_prior(joint.first);
    for (std::size_t i = 0; i < joint.names.size(); ++i) {
      const auto slope = [&](const auto& moved) { return wrapped(moved[i] - values[i]) / step; };
      const Vec3<double> gradient{slope(x), slope(y), slope(z)};
      const double variance = dot(gradient, posterior * gradient);
      // A hinge keeps the part of its prior that makes it one.
      const double information = joint.kind == detail::Articulation::Kind::hinge
                                     ? 1 / variance - 1 / dot(gradient, prior * gradient)
                                     : 1 / dot(gradient, alone * gradient);
      if (!(information * square(blind) > 1)) continue;
      const double unit = joint.slide > 0 ? joint.slide : 1;
      angles[i].value = unit * values[i];
      angles[i].deviation = unit * std::sqrt(variance);
    }
  }

  detail::TurnCovariances turns_;
  std::vector<detail::Articulation> joints_;
  std::vector<JointAngle> angles_;
  std::vector<Quat<double>> rotations_;
  std::vector<MeasuredLandmark> landmarks_;
};

}  // namespace hypersample
