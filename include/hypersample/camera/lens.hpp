// Lens models, with OpenCV's coefficients. They map camera-frame points to the distorted image
// plane at unit focal length, and back.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// `tilted` is `pinhole` with OpenCV's terms for a thin prism and a tilted sensor.
enum class LensModel : std::uint8_t { pinhole, fisheye, tilted };

/// Define `HYPERSAMPLE_NO_TILTED_LENSES` in every unit to save that model's code and memory.
#ifdef HYPERSAMPLE_NO_TILTED_LENSES
inline constexpr bool tilted_lenses = false;
#else
inline constexpr bool tilted_lenses = true;
#endif

template <class S>
struct Lens {
  LensModel model = LensModel::pinhole;
  /// Pinhole and tilted: k1 k2 p1 p2 k3 k4 k5 k6. Fisheye: k1 k2 k3 k4.
  std::array<S, 8> distortion{};
  /// Only for `tilted`: s1 s2 s3 s4, and the angles tau x and tau y.
  [[no_unique_address]] std::conditional_t<tilted_lenses, std::array<S, 6>,
                                           std::ranges::empty_view<S>> tilt{};

  /// From up to 14 of OpenCV's coefficients, or up to 4 for a fisheye.
  static Lens from_coefficients(std::span<const double> coefficients, bool fisheye = false) {
    Lens lens{fisheye ? LensModel::fisheye : LensModel::pinhole};
    for (std::size_t i = 0; i < coefficients.size(); ++i) {
      const auto value = static_cast<S>(coefficients[i]);
      if (i < 8) {
        lens.distortion[i] = value;
      } else if (value != 0) {
        lens.model = LensModel::tilted;
        if constexpr (tilted_lenses) lens.tilt[i - 8] = value;
      }
    }
    return lens;
  }

  template <class L>
  [[nodiscard]] Vec2<L> project(const Vec3<L>& point) const {
    const Vec2<L> across{point.x, point.y};
    if (model == LensModel::pinhole) return distort((L(1) / point.z) * across);
    if constexpr (tilted_lenses) {
      if (model == LensModel::tilted) return project_tilted((L(1) / point.z) * across);
    }
    const L radius = max(sqrt(dot(across, across)), L(S(1e-12)));
    const L angle = atan2(radius, point.z);
    return (angle * fisheye_gain(angle * angle) / radius) * across;
  }

  /// The unit direction that projects to `image`, by Newton's method on the radial term. Past the
  /// radius where the model folds back there is none: `Camera::ray` checks for that.
  template <class L>
  [[nodiscard]] Vec3<L> unproject(const Vec2<L>& image) const {
    if (model == LensModel::pinhole) return unproject_pinhole(image);
    if constexpr (tilted_lenses) {
      if (model == LensModel::tilted) return unproject_tilted(image);
    }
    return unproject_fisheye(image);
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
  [[nodiscard]] Vec2<L> prism(const L& r2) const {
    return {r2 * (tilt[0] + r2 * tilt[1]), r2 * (tilt[2] + r2 * tilt[3])};
  }

  /// The rows of the homography onto the sensor, which is lower triangular.
  [[nodiscard]] std::array<Vec3<S>, 3> sensor() const {
    const Vec2<S> cos{std::cos(tilt[4]), std::cos(tilt[5])};
    const Vec2<S> sin{std::sin(tilt[4]), std::sin(tilt[5])};
    return {{{cos.x, 0, 0}, {-sin.x * sin.y, cos.y, 0}, {sin.y, -cos.y * sin.x, cos.x * cos.y}}};
  }

  // These two stay out of line, and out of the kernels of ordinary lenses.
  template <class L>
  [[nodiscard, gnu::noinline]] Vec2<L> project_tilted(Vec2<L> plane) const {
    const auto [u, v, w] = sensor();
    const Vec2<L> p = distort(plane) + prism(dot(plane, plane));
    return (L(1) / (w.x * p.x + w.y * p.y + w.z)) * Vec2<L>{u.x * p.x, v.x * p.x + v.y * p.y};
  }

  template <class L>
  [[nodiscard, gnu::noinline]] Vec3<L> unproject_tilted(Vec2<L> image) const {
    const auto [u, v, w] = sensor();
    const L x = image.x * (1 / u.x);
    const L y = (image.y - v.x * x) * (1 / v.y);
    const Vec2<L> distorted = (L(w.z) / (L(1) - w.x * x - w.y * y)) * Vec2<L>{x, y};
    // The prism's shift is small and changes slowly, so it is found by repetition.
    Vec2<L> shift;
    Vec3<L> direction;
    for (int i = 0; i < max_iterations; ++i) {
      direction = unproject_pinhole(distorted - shift);
      const Vec2<L> change =
          prism((square(direction.x) + square(direction.y)) / square(direction.z)) - shift;
      if (!any(dot(change, change) > L(square(tolerance)))) break;
      shift = shift + change;
    }
    return direction;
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
