// Which way is up in a calibration's world, and where its floor is.
#pragma once

#include <optional>

#include "hypersample/camera/camera.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample {

struct Ground {
  AnyVec3<float> up{0, 0, 1};      ///< unit
  std::optional<float> level = 0;  ///< metres along `up`; empty if the floor is unknown

  [[nodiscard]] Error validate() const {
    if (!(abs(norm(up) - 1) < 1e-3F)) return {"the up direction is not a unit vector"};
    return std::isfinite(level.value_or(0)) ? Error{} : Error{"the floor's level is not finite"};
  }

  /// Above the floor, which must be known.
  template <class S>
  [[nodiscard]] S height_of(const Vec3<S>& point) const {
    return dot(cast<S>(up), point) - static_cast<S>(level.value_or(0));
  }

  /// How far a point is above the floor, if that is known and far enough below the point to give
  /// the distance of whatever stands on it.
  [[nodiscard]] std::optional<float> height_of_viewpoint(const AnyVec3<float>& point) const {
    const float height = level ? height_of(point) : 0;
    return height > 0.2F ? std::optional(height) : std::nullopt;
  }

  /// The root rotation of an upright human body.
  [[nodiscard]] Quat<float> facing(float heading) const {
    return turn_about(up, heading) * turn_between<float>({0, 1, 0}, up);
  }
  /// The heading of a body that faces along `direction`, seen from above.
  [[nodiscard]] float heading_towards(const AnyVec3<float>& direction) const {
    const Vec3<float> own = inverse(facing(0)) * direction;
    return std::atan2(own.x, own.z);
  }
};

/// The camera of an uncalibrated photo: `height` above the origin of a world whose z is up, level,
/// and looking along y.
inline Camera<float> level_camera(int width, int image_height, float focal, float height) {
  return Camera<float>::looking_at({0, 0, height}, {0, 1, height}, {0, 0, 1}, width, image_height,
                                   focal);
}

}  // namespace hypersample
