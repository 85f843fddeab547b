// How a calibration's frame relates to the upright one, in metres, of the motion formats.
#pragma once

#include <Eigen/Core>

#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

struct World {
  Vec3<double> up{0, 0, 1};  ///< a unit vector in the calibration's frame
  double metres_per_unit = 1;

  /// The turn that takes `up` to y. From z up, x y z become Y Z X, as in Pose2Sim.
  [[nodiscard]] Quat<double> turn() const {
    Eigen::Index nearest = 0;
    const Eigen::Vector3d y = to_eigen(up);
    y.cwiseAbs().maxCoeff(&nearest);
    const Eigen::Vector3d z = Eigen::Vector3d::Unit((nearest + 2) % 3).cross(y).normalized();
    Eigen::Matrix3d axes;
    axes << y.cross(z), y, z;
    return inverse(from_eigen(Eigen::Quaterniond(axes)));
  }
};

}  // namespace hypersample::io
