// Which angles a body has, and how each follows from a joint's rotation. A person's are defined on
// the left side, in the body's axes: x to the left, y up and z ahead.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/math/detail/euler.hpp"

namespace hypersample::detail {

/// The same rotation on the other side of a person.
inline Quat<double> mirrored(const Quat<double>& q) { return {q.w, {q.v.x, -q.v.y, -q.v.z}}; }

inline Quat<double> yaw(double angle) { return turn_about<double>({0, 1, 0}, angle); }

/// How far `q` turns about the unit vector `axis`, within half a turn of `centre`.
inline double twist(const Quat<double>& q, const Vec3<double>& axis, double centre = 0) {
  return centre + wrapped(2 * std::atan2(dot(q.v, axis), q.w) - centre);
}

/// The axis about which a joint turns most: a hinge's own.
inline Vec3<double> freest_axis(const JointPrior<double>& prior) {
  const Mat3<double> spread = prior.covariance.full();
  Vec3<double> axis = usual_sense;
  for (int iteration = 0; iteration < 16; ++iteration) axis = normalised(spread * axis);
  return (dot(axis, usual_sense) < 0) == prior.reversed ? axis : -axis;
}

inline bool is_person(const Skeleton<double>& skeleton) {
  constexpr std::array parts{"Abdomen",  "Chest",    "Head",   "LUpperArm", "RUpperArm",
                             "LForearm", "RForearm", "LThigh", "RThigh",    "LShin",
                             "RShin",    "LFoot",    "RFoot"};
  return skeleton.parts[0].name == "Pelvis" &&
         std::ranges::all_of(parts, [&](const char* name) { return skeleton.find_part(name) > 0; });
}

/// A left upper arm's anatomical axes in its part's: x is the elbow's axis.
inline Quat<double> humerus_axes(const Skeleton<double>& person) {
  const Vec3<double> elbow = freest_axis(person.parts[person.find_part("LForearm")].prior);
  return yaw(std::atan2(-elbow.z, elbow.x));
}

/// The angles of one joint, or of a run of joints such as the spine.
struct Articulation {
  enum class Kind : std::uint8_t { hinge, ball, cardan, shoulder };
  using Values = std::array<double, 5>;

  Kind kind = Kind::hinge;
  int first = 0, last = 0;  ///< parts, from parent to child
  std::vector<std::string> names{};
  Vec3<double> axis{};  ///< a hinge's; for Cardan angles, their signs
  AxisOrder order{0, 2, 1};
  double centre = 0;  ///< of a hinge's range
  double slide = 0;   ///< as in `Part`: the values are then in the chart, and this is their unit
  bool right = false;
  Quat<double> before{}, after{};  ///< take the parts' axes to the anatomical ones

  /// One for each name, in radians, given the rotation of `last` relative to the parent of `first`.
  [[nodiscard]] Values operator()(const Quat<double>& rotation) const {
    const Quat<double> q = before * (right ? mirrored(rotation) : rotation) * after;
    if (slide > 0) {
      const Vec3<double> chart = to_chart(q);
      return kind == Kind::hinge ? Values{dot(axis, chart)} : Values{chart.x, chart.y, chart.z};
    }
    if (kind == Kind::hinge) return {twist(q, axis, centre)};
    if (kind == Kind::cardan) {
      const Eigen::Vector3d angles = euler_angles(q, order);
      return {axis.x * angles[0], axis.y * angles[1], axis.z * angles[2]};
    }
    if (kind == Kind::ball) {
      const Eigen::AngleAxisd turn(to_eigen(q));
      const Eigen::Vector3d along = turn.angle() * turn.axis();
      return {along.x(), along.y(), along.z()};
    }
    const Vec3<double> arm = q * Vec3<double>{0, -1, 0};
    const double elevation = std::atan2(std::hypot(arm.x, arm.z), -arm.y);
    const double plane = std::atan2(arm.z, arm.x);
    constexpr double usual = std::numbers::pi / 4;  // no arm rises the opposite way, into the back
    return {elevation * std::sin(plane), elevation * std::cos(plane), twist(q, {0, -1, 0}),
            elevation, usual + wrapped(plane - usual)};
  }
};

/// After Wu et al. (2002, 2005), and Baker (2001) for the pelvis. `upright` turns the world's
/// vertical to y.
inline std::vector<Articulation> articulations_of_person(const Skeleton<double>& skeleton,
                                                         const Quat<double>& upright) {
  using enum Articulation::Kind;
  std::vector<Articulation> all;
  std::string side;
  const auto add = [&](Articulation::Kind kind, const char* joint, const char* part,
                       std::initializer_list<const char*> names,
                       const Vec3<double>& axis) -> Articulation& {
    const int index = skeleton.find_part(side + part);
    Articulation& added = all.emplace_back(Articulation{kind, index, index, {}, axis});
    for (const char* name : names) added.names.push_back(side + joint + '_' + name);
    added.right = side == "R";
    return added;
  };
  Articulation& pelvis =
      add(cardan, "Pelvis", "Pelvis", {"rotation", "obliquity", "tilt"}, {1, 1, 1});
  pelvis.order = {1, 2, 0};
  pelvis.before = yaw(-std::numbers::pi / 2) * upright;
  const auto spine = {"flexion", "lateral_bending", "rotation"};
  add(cardan, "Trunk", "Chest", spine, {1, 1, 1}).first = skeleton.find_part("Abdomen");
  add(cardan, "Neck", "Head", spine, {1, 1, 1});
  const Quat<double> humerus = humerus_axes(skeleton);
  for (const char* each : {"L", "R"}) {
    side = each;
    add(cardan, "Hip", "Thigh", {"flexion", "adduction", "rotation"}, {-1, -1, -1});
    // No landmark tells a shin's twist from its foot's, nor shows a forearm's.
    add(cardan, "Knee", "Shin", {"flexion", "adduction"}, {1, -1, -1});
    add(cardan, "Ankle", "Foot", {"dorsiflexion", "inversion", "rotation"}, {-1, -1, -1});
    add(shoulder, "Shoulder", "UpperArm",
        {"flexion", "abduction", "rotation", "elevation", "elevation_plane"}, {})
        .after = humerus;
    add(hinge, "Elbow", "Forearm", {"flexion"}, humerus * Vec3<double>{-1, 0, 0}).centre = 1;
  }
  return all;
}

/// A joint's kind shows in its prior: see joint_kinds.hpp.
inline std::vector<Articulation> articulations_of_parts(const Skeleton<double>& skeleton) {
  constexpr double play = 1.01e-4;  // rad^2, about an axis that a joint does not turn about
  std::vector<Articulation> all;
  for (int i = 0; i < skeleton.part_count(); ++i) {
    const JointPrior<double>& prior = skeleton.parts[i].prior;
    const std::string name(skeleton.parts[i].name.view());
    const Vec3<double> axis = freest_axis(prior);
    const double freest = dot(axis, prior.covariance * axis);
    const double slide = skeleton.parts[i].slide;
    Articulation joint{.first = i, .last = i, .axis = axis, .slide = slide};
    if (i == 0 || trace(prior.covariance) - freest > 2 * play) {
      joint.kind = Articulation::Kind::ball;
      for (const char* each : {"_x", "_y", "_z"}) {
        joint.names.push_back(name + (slide > 0 ? "_travel" : "_turn") + each);
      }
    } else if (freest > play) {
      joint.centre = 2 * std::atan2(dot(prior.mean.v, axis), prior.mean.w);
      joint.names = {name + (slide > 0 ? "_travel" : "_angle")};
    }
    if (!joint.names.empty()) all.push_back(joint);
  }
  return all;
}

}  // namespace hypersample::detail
