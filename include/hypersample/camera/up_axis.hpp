// Which way is up in a calibration's world, as far as its cameras tell: most are held upright.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <ranges>
#include <string_view>

#include "hypersample/camera/camera.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample {

struct Axis {
  std::string_view name;
  Vec3<double> direction;
};

inline constexpr std::array<Axis, 6> world_axes{{{"x", {1, 0, 0}},
                                                 {"y", {0, 1, 0}},
                                                 {"z", {0, 0, 1}},
                                                 {"-x", {-1, 0, 0}},
                                                 {"-y", {0, -1, 0}},
                                                 {"-z", {0, 0, -1}}}};

/// The turn that takes the unit vector `up` to y. From z up, x y z become Y Z X, as in Pose2Sim.
inline Quat<double> upright_turn(const Vec3<double>& up) {
  const std::array along{std::abs(up.x), std::abs(up.y), std::abs(up.z)};
  constexpr std::array<Vec3<double>, 3> before{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
  const Vec3<double> z =
      normalised(cross(before[std::ranges::max_element(along) - along.begin()], up));
  return inverse(from_eigen(Eigen::Quaterniond(to_eigen(Mat3<double>{cross(up, z), up, z}))));
}

/// Whether `up` points up in the image of a camera with that rotation.
inline bool looks_level(const Mat3<double>& rotation, const Vec3<double>& up) {
  const Vec3<double> seen = rotation * up;
  return std::abs(seen.x) < 0.35 && -seen.y > 0.25;
}

/// An axis is an index into `world_axes`.
class CameraTops {
 public:
  template <class S>
  void add(const Camera<S>& camera) {
    ++count_;
    const Mat3<double> rotation = cast<double>(camera.rotation);
    sum_ -= transposed(rotation).y;
    for (std::size_t axis = 0; axis < world_axes.size(); ++axis) {
      if (looks_level(rotation, world_axes[axis].direction)) ++level_[axis];
    }
  }

  /// Of the directions to the top of each image.
  [[nodiscard]] const Vec3<double>& sum() const { return sum_; }
  [[nodiscard]] double along(std::size_t axis) const {
    return dot(sum_, world_axes[axis].direction);
  }
  [[nodiscard]] std::size_t nearest_axis() const {
    std::size_t nearest = 0;
    for (std::size_t axis = 1; axis < world_axes.size(); ++axis) {
      if (along(axis) > along(nearest)) nearest = axis;
    }
    return nearest;
  }
  /// Whether that axis points up in most images.
  [[nodiscard]] bool level(std::size_t axis) const { return 2 * level_[axis] > count_; }

 private:
  Vec3<double> sum_;
  std::array<int, world_axes.size()> level_{};
  int count_ = 0;
};

/// Whether the camera would look up from under the origin, by an angle whose sine is above `rise`.
/// Such a camera more likely hangs upside down.
template <class S>
bool looks_from_below(const Camera<S>& camera, const Vec3<double>& up, double rise = 0) {
  return dot(cast<double>(camera.position()), up) < 0 &&
         (cast<double>(camera.rotation) * up).z > rise;
}

/// The best guess: the world's axis nearest to the top of the images, or that direction itself if
/// no axis is near. `UpAxisFinder` also heeds people, and gives no answer in doubt.
template <std::ranges::range Cameras>
Vec3<float> up_from_cameras(const Cameras& cameras) {
  CameraTops tops;
  for (const auto& item : cameras) tops.add(as_camera(item));
  if (!(norm(tops.sum()) > 0)) return {0, 0, 1};
  const std::size_t axis = tops.nearest_axis();
  const bool nearby = tops.along(axis) > 0.8 * norm(tops.sum());
  const Vec3<double> top = nearby ? world_axes[axis].direction : normalised(tops.sum());
  const bool hanging = std::ranges::all_of(
      cameras, [&](const auto& item) { return looks_from_below(as_camera(item), top, 0.2); });
  return cast<float>(hanging ? -top : top);
}

}  // namespace hypersample
