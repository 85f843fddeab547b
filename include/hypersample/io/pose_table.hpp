// Joint positions over time, as the pose formats hold them.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/text.hpp"
#include "hypersample/math/rotation.hpp"
#include "hypersample/pipeline/status.hpp"

namespace hypersample::io {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// In the calibration's frame and unit.
struct JointSample {
  Vec3<double> position{unknown, unknown, unknown};
  double sd = unknown;  ///< the root of the covariance's trace

  [[nodiscard]] bool known() const { return std::isfinite(position.x + position.y + position.z); }
};

/// One person in one frame.
struct PoseRow {
  int frame = 0;
  double time = unknown;  ///< seconds
  int person = 0;
  Status status = Status::tracked;
  std::vector<JointSample> joints;
};

/// What one frame says of one joint.
struct JointQuality {
  int views = 0;              ///< that saw it
  double residual = unknown;  ///< its distance from them, in the calibration's unit
};

/// A row with the pose and the evidence behind its joints.
struct PoseRecord : PoseRow {
  Vec3<double> root{};                    ///< in the calibration's frame and unit
  std::vector<Quat<double>> rotations{};  ///< as in `Pose`; empty if there are only positions
  std::vector<JointQuality> evidence{};   ///< per joint; empty if unknown
  std::vector<double> misfits{};          ///< per camera, as far as they are known: see `misfit`
  bool loose = false;                     ///< as in `Estimate`

  /// In pixels; NaN if the camera did not see the person.
  [[nodiscard]] double misfit(std::size_t camera) const {
    return camera < misfits.size() ? misfits[camera] : unknown;
  }
  [[nodiscard]] bool has_pose() const { return status != Status::lost && !rotations.empty(); }
};

struct PoseTable {
  std::vector<std::string> names;  ///< one for each of a row's joints
  std::vector<PoseRow> rows;

  /// The index of the joint called `name` in any letter case, or -1.
  [[nodiscard]] int find(std::string_view name) const {
    const auto joint = std::ranges::find_if(
        names, [name](const std::string& other) { return same_letters(name, other); });
    return joint == names.end() ? -1 : static_cast<int>(joint - names.begin());
  }
};

/// One person's consecutive frames, as TRC and C3D hold them.
struct MarkerTable : PoseTable {
  double fps = unknown;
  double metres_per_unit = 1;
};

/// How a calibration's frame relates to the upright one, in metres, of the motion formats.
struct World {
  Vec3<double> up{0, 0, 1};  ///< a unit vector in the calibration's frame
  double metres_per_unit = 1;

  /// The turn that takes `up` to y. From z up, x y z become Y Z X, as in Pose2Sim.
  [[nodiscard]] Quat<double> turn() const {
    const std::array along{std::abs(up.x), std::abs(up.y), std::abs(up.z)};
    constexpr std::array<Vec3<double>, 3> before{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
    const Vec3<double> z =
        normalised(cross(before.at(std::ranges::max_element(along) - along.begin()), up));
    return inverse(from_eigen(Eigen::Quaterniond(to_eigen(Mat3<double>{cross(up, z), up, z}))));
  }
};

}  // namespace hypersample::io
