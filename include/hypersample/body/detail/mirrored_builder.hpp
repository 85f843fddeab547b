// Builds a body that is symmetric in x, from a description of its left side.
#pragma once

#include <initializer_list>

#include "hypersample/body/body.hpp"

namespace hypersample {

/// An element on the left and on the right; the two are equal for one on the midline.
struct Pair {
  int left = 0, right = left;

  [[nodiscard]] constexpr bool single() const { return left == right; }
};

/// Both sides share every shape parameter, so a fitted body is symmetric but where it is `uneven`.
/// Takes doubles whatever the body's scalar type.
template <class TheBody>
class MirroredBuilder {
 public:
  using S = typename TheBody::Scalar;

  constexpr explicit MirroredBuilder(TheBody& body) : body_(&body) {}

  /// A site, paired unless both it and its part lie on the midline. `give` is the prior deviation
  /// of its position per axis; zero fixes that axis.
  constexpr Pair joint(Pair part, const Vec3<double>& position, const Vec3<double>& give = {}) {
    return site(part, position, 0, give, true);
  }

  /// A capsule's end, with a radius that is free by `radius_give`.
  constexpr Pair ball(Pair part, const Vec3<double>& position, double radius,
                      const Vec3<double>& give, double radius_give) {
    const Pair result = site(part, position, radius, give, false);
    mode(result, body_->add_shape_parameter(static_cast<S>(radius_give), false), {}, 1);
    return result;
  }

  /// Makes `follower` move with the skeletal parameters of `leader`.
  constexpr void follow(Pair follower, Pair leader) {
    const auto count = body_->skeleton().modes_of(leader.left).size();
    for (std::size_t i = 0; i < count; ++i) {
      const ShapeMode<S> led = body_->skeleton().modes_of(leader.left)[i];
      mode(follower, led.parameter, cast<double>(led.direction), 0);
    }
  }

  /// Lets the left site move along `direction`, and the right one as far the other way.
  constexpr void uneven(Pair site, const Vec3<double>& direction, double deviation) {
    const int parameter = body_->add_shape_parameter(static_cast<S>(deviation), true);
    body_->add_shape_mode({site.left, parameter, cast<S>(direction), 0});
    body_->add_shape_mode({site.right, parameter, -mirrored(direction), 0});
  }

  constexpr Pair part(std::string_view name, Pair pivot) {
    if (pivot.single()) return {body_->add_part(Name(name), pivot.left)};
    const Pair result{body_->add_part(Name("L", name), pivot.left),
                      body_->add_part(Name("R", name), pivot.right)};
    body_->mirror_parts(result.left, result.right);
    return result;
  }

  /// Returns `site`. A paired landmark belongs to the mirror group `group`.
  constexpr Pair landmark(std::string_view name, Pair site, int group = 0) {
    if (site.single()) {
      body_->add_landmark(Name(name), site.left);
    } else {
      const int left = body_->add_landmark(Name("L", name), site.left);
      body_->mirror_landmarks(left, body_->add_landmark(Name("R", name), site.right), group);
    }
    return site;
  }

  constexpr void capsule(Pair start, Pair end) {
    body_->add_capsule(start.left, end.left);
    if (!start.single() || !end.single()) body_->add_capsule(start.right, end.right);
  }

 private:
  static constexpr Vec3<S> mirrored(const Vec3<double>& v) {
    return cast<S>(Vec3<double>{-v.x, v.y, v.z});
  }

  constexpr Pair site(Pair part, const Vec3<double>& position, double radius,
                      const Vec3<double>& give, bool skeletal) {
    Pair result{body_->add_site(part.left, cast<S>(position), static_cast<S>(radius))};
    if (!part.single() || position.x != 0) {
      result.right = body_->add_site(part.right, mirrored(position), static_cast<S>(radius));
    }
    for (const Vec3<double>& axis : {Vec3<double>{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}) {
      const auto deviation = static_cast<S>(dot(axis, give));
      if (deviation > 0) mode(result, body_->add_shape_parameter(deviation, skeletal), axis, 0);
    }
    return result;
  }

  constexpr void mode(Pair site, int parameter, const Vec3<double>& direction, S radius) {
    body_->add_shape_mode({site.left, parameter, cast<S>(direction), radius});
    if (!site.single()) body_->add_shape_mode({site.right, parameter, mirrored(direction), radius});
  }

  TheBody* body_;
};

}  // namespace hypersample
