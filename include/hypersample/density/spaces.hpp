// State spaces: where a part's value lives, and the chart around a point in which densities are
// Gaussian.
#pragma once

#include <Eigen/Core>
#include <array>
#include <concepts>

#include "hypersample/math/rotation.hpp"

namespace hypersample {

template <class Space>
using Tangent = Eigen::Vector<typename Space::Scalar, Space::dimension>;
template <class Space>
using Covariance = Eigen::Matrix<typename Space::Scalar, Space::dimension, Space::dimension>;

/// `local(a, retract(a, t)) == t`, for turns of less than half a revolution.
template <class Space>
concept StateSpace = requires(const typename Space::Point& point, const Tangent<Space>& tangent) {
  { Space::origin() } -> std::same_as<typename Space::Point>;
  { Space::retract(point, tangent) } -> std::same_as<typename Space::Point>;
  { Space::local(point, point) } -> std::same_as<Tangent<Space>>;
};

template <class S, int Dimension>
struct EuclideanSpace {
  using Scalar = S;
  using Point = Eigen::Vector<S, Dimension>;
  static constexpr int dimension = Dimension;

  static Point origin() { return Point::Zero(); }
  static Point retract(const Point& point, const Point& tangent) { return point + tangent; }
  static Point local(const Point& origin, const Point& point) { return point - origin; }
};

template <class S>
struct RotationSpace {
  using Scalar = S;
  using Point = Quat<S>;
  static constexpr int dimension = 3;

  static Point origin() { return {}; }
  static Point retract(const Point& point, const Eigen::Vector3<S>& tangent) {
    return hs::retract(point, from_eigen(tangent));
  }
  static Eigen::Vector3<S> local(const Point& origin, const Point& point) {
    return to_eigen(hs::local(origin, point));
  }
};

/// The rotations of a chain of `Joints` parts, such as an upper and a lower arm.
template <class S, int Joints>
struct LimbSpace {
  using Scalar = S;
  using Point = std::array<Quat<S>, Joints>;
  static constexpr int dimension = 3 * Joints;

  static Point origin() { return {}; }
  static Point retract(Point point, const Eigen::Vector<S, dimension>& tangent) {
    for (int i = 0; i < Joints; ++i) {
      point[i] = RotationSpace<S>::retract(point[i], tangent.template segment<3>(3 * i));
    }
    return point;
  }
  static Eigen::Vector<S, dimension> local(const Point& origin, const Point& point) {
    Eigen::Vector<S, dimension> tangent;
    for (int i = 0; i < Joints; ++i) {
      tangent.template segment<3>(3 * i) = RotationSpace<S>::local(origin[i], point[i]);
    }
    return tangent;
  }
};

}  // namespace hypersample
