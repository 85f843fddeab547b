// How a calibration's frame relates to the upright one, in metres, of the motion formats.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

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
