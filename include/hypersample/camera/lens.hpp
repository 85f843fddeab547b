// Lens models, with OpenCV's coefficients. They map camera-frame points to the distorted image
// plane at unit focal length, and back.
#pragma once

#include <array>
#include <cstdint>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

enum class LensModel : std::uint8_t { pinhole, fisheye };

template <class S>
struct Lens {
  LensModel model = LensModel::pinhole;
  /// Pinhole: k1 k2 p1 p2 k3 k4 k5 k6. Fisheye: k1 k2 k3 k4.
  std::array<S, 8> distortion{};

  template <class L>
  [[nodiscard]] Vec2<L> project(const Vec3<L>& point) const {
    const Vec2<L> across{point.x, point.y};
    if (model == LensModel::pinhole) return distort((L(1) / point.z) * across);
    const L radius = max(sqrt(dot(across, across)), L(S(1e-12)));
    const L angle = atan2(radius, point.z);
    return (angle * fisheye_gain(angle * angle) / radius) * across;
  }

  /// The unit direction that projects to `image`, by Newton's method on the radial term. Past the
  /// radius where the model folds back there is none: `Camera::ray` checks for that.
  template <class L>
  [[nodiscard]] Vec3<L> unproject(const Vec2<L>& image) const {
    return model == LensModel::pinhole ? unproject_pinhole(image) : unproject_fisheye(image);
  }

 private:
  static constexpr int max_iterations = 20;
  static constexpr S tolerance = 8 * std::numeric_limits<S>::epsilon();

  template <class L>
  [[nodiscard]] L radial_gain(const L& r2) const {
    const auto& k = distortion;
    return (L(1) + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
           (L(1) + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
  }

  template <class L>
  [[nodiscard]] L fisheye_gain(const L& a2) const {
    const auto& k = distortion;
    return L(1) + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])));
  }

  template <class L>
  [[nodiscard]] Vec2<L> distort(const Vec2<L>& p) const {
    const L r2 = dot(p, p);
    const Vec2<L> tangential{distortion[3], distortion[2]};
    return (radial_gain(r2) + L(2) * dot(tangential, p)) * p + r2 * tangential;
  }

  template <class L>
  [[nodiscard]] Vec3<L> unproject_pinhole(const Vec2<L>& image) const {
    constexpr S step = S(1) / 512;
    Vec2<L> p = image;
    for (int i = 0; i < max_iterations; ++i) {
      const Vec2<L> miss = image - distort(p);
      const L r2 = dot(p, p);
      if (!any(dot(miss, miss) > square(tolerance) * (L(1) + r2))) break;
      // The Jacobian is gain I + slope p p'; Sherman and Morrison's formula inverts it.
      const L gain = radial_gain(r2);
      const L slope = (radial_gain(r2 + step) - gain) * (2 / step);
      p = p + (L(1) / gain) * (miss - (slope * dot(p, miss) / (gain + slope * r2)) * p);
    }
    return normalised(Vec3<L>{p.x, p.y, 1});
  }

  template <class L>
  [[nodiscard]] Vec3<L> unproject_fisheye(const Vec2<L>& image) const {
    const auto& k = distortion;
    const L radius = max(sqrt(dot(image, image)), L(S(1e-12)));
    L angle = radius;
    for (int i = 0; i < max_iterations; ++i) {
      const L a2 = angle * angle;
      const L miss = radius - angle * fisheye_gain(a2);
      if (!any(abs(miss) > L(tolerance))) break;
      angle += miss / (L(1) + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3]))));
    }
    const L across = make_lanes<L>([&](int i) { return std::sin(get_lane(angle, i)); }) / radius;
    return {across * image.x, across * image.y,
            make_lanes<L>([&](int i) { return std::cos(get_lane(angle, i)); })};
  }
};

}  // namespace hypersample
