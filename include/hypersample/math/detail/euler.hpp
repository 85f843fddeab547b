// Rotations as three angles, in radians, each about an axis as the earlier ones left it.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <numbers>

#include "hypersample/math/rotation.hpp"

namespace hypersample {

inline constexpr double one_degree = std::numbers::pi / 180;

/// The same angle within half a turn of zero.
inline double wrapped(double angle) { return std::remainder(angle, 2 * std::numbers::pi); }

using AxisOrder = std::array<int, 3>;  // three different axes: 0 is x

/// The middle angle is within a quarter turn of zero, and the others within half a turn.
inline Eigen::Vector3d euler_angles(const Quat<double>& rotation, const AxisOrder& order) {
  const Eigen::Matrix3d m = to_eigen(rotation).normalized().toRotationMatrix();
  const auto [i, j, k] = order;
  const double sign = (i + 1) % 3 == j ? 1 : -1;
  const double first = std::atan2(-sign * m(j, k), m(k, k));
  // Taking the last angle from what the first leaves keeps the result exact in gimbal lock.
  const Eigen::RowVector3d rest = std::cos(first) * m.row(j) + sign * std::sin(first) * m.row(k);
  return {first, std::atan2(sign * m(i, k), std::hypot(m(j, k), m(k, k))),
          std::atan2(sign * rest[i], rest[j])};
}

/// The same rotation by the angles nearest to `last`, so that curves interpolate without flips.
inline Eigen::Vector3d continued(const Eigen::Vector3d& angles, const Eigen::Vector3d& last) {
  const auto step = [&](const Eigen::Vector3d& to) -> Eigen::Vector3d {
    return (to - last).unaryExpr([](double angle) { return wrapped(angle); });
  };
  const Eigen::Vector3d direct = step(angles);
  constexpr double half = std::numbers::pi;
  const Eigen::Vector3d flipped = step({angles[0] + half, half - angles[1], angles[2] + half});
  return last + (direct.squaredNorm() <= flipped.squaredNorm() ? direct : flipped);
}

}  // namespace hypersample
