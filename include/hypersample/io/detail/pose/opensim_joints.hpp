// What the coordinates of OpenSim's full-body model mean for each of a person's joints. They are
// defined on the left side, in the body's axes: x to the left, y up and z ahead.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/body/detail/articulations.hpp"

namespace hypersample::io::detail {

/// A ball with three Cardan angles, or a `linkage` with up to two coordinates.
struct OpenSimJoint {
  using Values = std::array<double, 2>;

  int part = 0;
  std::vector<std::string> names{};
  bool right = false;
  std::function<Quat<double>(const Values&)> linkage{};
  Values lower{}, upper{};
  Quat<double> before{}, after{};  ///< take a ball's axes to the model's

  /// Moves `rotation` to the nearest that the joint allows.
  void start(Quat<double>& rotation) {
    if (!linkage) return;
    const Quat<double> given = rotation;
    values = {(lower[0] + upper[0]) / 2, (lower[1] + upper[1]) / 2};
    move({}, rotation);
    for (int iteration = 0; iteration < 2; ++iteration) move(local(rotation, given), rotation);
    held = {};
  }

  /// On a turn about the part's own axes, in square metres per square radian.
  [[nodiscard]] Sym3<double> stiffness() const {
    if (!linkage) return {};
    Sym3<double> fixed = Sym3<double>::isotropic(1);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Vec3<double> free = normalised(fixed * axes[i]);
      if (!held[i]) fixed = fixed - Sym3<double>::outer(free, free);
    }
    return 1e3 * fixed;
  }

  /// Follows a turn about the part's own axes, as far as the joint can.
  void move(const Vec3<double>& turn, Quat<double>& rotation) {
    if (!linkage) {
      rotation = retract(rotation, turn);
      return;
    }
    for (std::size_t i = 0; i < names.size() && norm(turn) > 0; ++i) {
      const Vec3<double> other = names.size() > 1 ? normalised(axes[1 - i]) : Vec3<double>{};
      const Vec3<double> own = axes[i] - dot(axes[i], other) * other;
      const double wanted = values[i] + dot(own, turn) / dot(own, own);
      values[i] = std::clamp(wanted, lower[i], upper[i]);
      held[i] = values[i] != wanted;
    }
    rotation = sided(linkage(values));
    for (std::size_t i = 0; i < names.size(); ++i) {
      constexpr double step = 1e-6;
      Values moved = values;
      moved[i] += step;
      axes[i] = (1 / step) * local(rotation, sided(linkage(moved)));
    }
  }

  /// In radians, one for each name.
  Eigen::Vector3d finish(const Quat<double>& rotation) {
    if (linkage) return {values[0], values[1], 0};
    // Flexion, adduction and internal rotation; the trunk's go back, to the right and to the left.
    const Eigen::Vector3d signs(-1, limb ? -1 : 1, limb ? -1 : 1);
    last = continued(euler_angles(before * sided(rotation) * after, {0, 2, 1}), last);
    return signs.cwiseProduct(last);
  }

  [[nodiscard]] Quat<double> sided(const Quat<double>& q) const {
    return right ? hypersample::detail::mirrored(q) : q;
  }

  bool limb = false;
  Values values{};
  std::array<Vec3<double>, 2> axes{};  // the turn per unit of each value
  std::array<bool, 2> held{};          // at a limit
  Eigen::Vector3d last = Eigen::Vector3d::Zero();
};

inline Quat<double> roll(double angle) { return turn_about<double>({0, 0, 1}, angle); }

/// The shin turns inwards and adducts as it bends, by the polynomials of Walker et al. (1988).
inline Quat<double> walker_knee(const OpenSimJoint::Values& values) {
  const double bend = std::min(values[0] / one_degree, 120.0);
  const double varus = bend * (0.0791 + bend * (-5.733e-4 + bend * (-7.682e-6 + bend * 5.759e-8)));
  const double inwards = bend * (0.3695 + bend * (-2.958e-3 + bend * 7.666e-6));
  return turn_about(roll(4 * one_degree) * Vec3<double>{1, 0, 0}, values[0]) *
         roll(-varus * one_degree) * hypersample::detail::yaw(-inwards * one_degree);
}

/// The oblique axes of the ankle and the subtalar joint, after Inman (1976) and Delp (1990).
inline Quat<double> inman_ankle(const OpenSimJoint::Values& values) {
  using hypersample::detail::yaw;
  const Vec3<double> ankle = yaw(6 * one_degree) * roll(-10 * one_degree) * Vec3<double>{-1, 0, 0};
  const Vec3<double> subtalar =
      yaw(81 * one_degree) * roll(-37 * one_degree) * Vec3<double>{1, 0, 0};
  return turn_about(ankle, values[0]) * turn_about(subtalar, values[1]);
}

/// One for each part.
inline std::vector<OpenSimJoint> opensim_joints(const Skeleton<double>& person) {
  using hypersample::detail::yaw;
  using Values = OpenSimJoint::Values;
  std::vector<OpenSimJoint> all;
  std::string side;
  const auto add = [&](const char* part, std::initializer_list<const char*> names,
                       decltype(OpenSimJoint::linkage) linkage = {}, const Values& lower = {},
                       const Values& upper = {}) -> OpenSimJoint& {
    OpenSimJoint& joint = all.emplace_back(OpenSimJoint{
        person.find_part(side + part), {}, side == "R", std::move(linkage), lower, upper});
    const char* suffix = side.empty() ? "" : joint.right ? "_r" : "_l";
    for (const char* name : names) joint.names.push_back(std::string(name) + suffix);
    joint.limb = !side.empty();
    return joint;
  };
  add("Pelvis", {"pelvis_tilt", "pelvis_list", "pelvis_rotation"}).before = yaw(-90 * one_degree);
  // No landmark tells a tilted pelvis from a bent back, and Pose2Sim's fit keeps the back straight.
  add("Abdomen", {"L5_S1_Lat_Bending", "L5_S1_axial_rotation"},
      [](const Values& values) { return roll(values[0]) * yaw(values[1]); },
      {-90 * one_degree, -90 * one_degree}, {90 * one_degree, 90 * one_degree});
  add("Chest", {}, [](const Values& /*values*/) { return Quat<double>{}; });
  add("Head", {"neck_flexion", "neck_bending", "neck_rotation"});
  const Quat<double> humerus = hypersample::detail::humerus_axes(person);
  const auto elbow = [axis = humerus * Vec3<double>{-1, 0, 0}](const Values& values) {
    return turn_about(axis, values[0]);
  };
  for (const char* each : {"R", "L"}) {
    side = each;
    add("Thigh", {"hip_flexion", "hip_adduction", "hip_rotation"});
    add("Shin", {"knee_angle"}, walker_knee, {}, {155 * one_degree});
    add("Foot", {"ankle_angle", "subtalar_angle"}, inman_ankle,
        {-60 * one_degree, -20 * one_degree}, {60 * one_degree, 20 * one_degree});
    // The model's elbow has its axis turned inwards on the humerus.
    add("UpperArm", {"arm_flex", "arm_add", "arm_rot"}).after = humerus * yaw(13 * one_degree);
    add("Forearm", {"elbow_flex"}, elbow, {}, {150 * one_degree});
  }
  return all;
}

}  // namespace hypersample::io::detail
