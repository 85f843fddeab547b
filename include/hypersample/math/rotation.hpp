// Rotations on scalars or lanes, and the chart in which their densities live.
#pragma once

#include <Eigen/Geometry>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// A unit quaternion; the default is the identity.
template <class L>
struct Quat {
  L w{1};
  Vec3<L> v{};

  template <EigenRotation Rotation>
  Quat& operator=(const Rotation& rotation) {
    const auto q = Eigen::Quaternion<typename Rotation::Scalar>(rotation);
    *this = cast<L>(Quat<typename Rotation::Scalar>{q.w(), {q.x(), q.y(), q.z()}});
    return *this;
  }

  friend constexpr Quat operator*(const Quat& a, const Quat& b) {
    return {a.w * b.w - dot(a.v, b.v), a.w * b.v + b.w * a.v + cross(a.v, b.v)};
  }
  friend constexpr Vec3<L> operator*(const Quat& q, const Vec3<L>& p) {
    const Vec3<L> t = L(2) * cross(q.v, p);
    return p + q.w * t + cross(q.v, t);
  }
  friend constexpr Quat inverse(const Quat& q) { return {q.w, -q.v}; }
  friend constexpr L dot(const Quat& a, const Quat& b) { return a.w * b.w + dot(a.v, b.v); }
  friend Quat normalised(const Quat& q) {
    const L scale = L(1) / sqrt(dot(q, q));
    return {scale * q.w, scale * q.v};
  }

  [[nodiscard]] constexpr Mat3<L> matrix() const {
    const Vec3<L> t = v + v;
    const Sym3<L> o = Sym3<L>::outer(t, v);
    const Vec3<L> s = w * t;
    return {{L(1) - o.yy - o.zz, o.xy + s.z, o.xz - s.y},
            {o.xy - s.z, L(1) - o.xx - o.zz, o.yz + s.x},
            {o.xz + s.y, o.yz - s.x, L(1) - o.xx - o.yy}};
  }
};

// The chart is 4 tan(angle / 4) times the axis: modified Rodrigues parameters. It agrees with the
// rotation vector to within angle^3 / 48, covers every rotation, and needs no trigonometry.

template <class L>
constexpr Quat<L> from_chart(const Vec3<L>& tangent) {
  const L scale = L(1) / (L(16) + dot(tangent, tangent));
  return {L(32) * scale - L(1), (L(8) * scale) * tangent};
}

template <class L>
Vec3<L> to_chart(const Quat<L>& q) {
  return (select(q.w < L(0), L(-4), L(4)) / (L(1) + abs(q.w))) * q.v;
}

/// `q` followed by a turn about its own axes. Renormalises, so that rounding never accumulates.
template <class L>
constexpr Quat<L> retract(const Quat<L>& q, const Vec3<L>& tangent) {
  const Quat<L> p = q * from_chart(tangent);
  const L scale = (L(3) - p.w * p.w - dot(p.v, p.v)) * L(0.5F);
  return {scale * p.w, scale * p.v};
}

/// The tangent that retracts `origin` to `q`.
template <class L>
Vec3<L> local(const Quat<L>& origin, const Quat<L>& q) {
  return to_chart(inverse(origin) * q);
}

/// The derivative of `local(origin, retract(q, delta))` at zero, given `e = local(origin, q)`.
template <class L>
constexpr Mat3<L> chart_jacobian(const Vec3<L>& e) {
  const Vec3<L> s = L(0.5F) * e;
  const Sym3<L> o = Sym3<L>::outer(L(0.125F) * e, e);
  const L d = L(1) - L(0.5F) * trace(o);
  return {{d + o.xx, o.xy + s.z, o.xz - s.y},
          {o.xy - s.z, d + o.yy, o.yz + s.x},
          {o.xz + s.y, o.yz - s.x, d + o.zz}};
}

template <class L, class F>
constexpr auto map(const Quat<L>& q, F function) {
  return Quat<decltype(function(q.w))>{function(q.w), map(q.v, function)};
}
template <class L>
void insert(Quat<L>& target, int lane, const Quat<ScalarOf<L>>& q) {
  set_lane(target.w, lane, q.w);
  insert(target.v, lane, q.v);
}

template <class S>
Eigen::Quaternion<S> to_eigen(const Quat<S>& q) {
  return {q.w, q.v.x, q.v.y, q.v.z};
}

/// A `Quat` that may be given as its members, or as a `Quat` or an Eigen rotation on any scalar.
template <class S>
struct AnyQuat : Quat<S> {
  constexpr AnyQuat() = default;
  constexpr AnyQuat(S real, const Vec3<S>& imaginary) : Quat<S>{real, imaginary} {}
  template <class T>
  constexpr AnyQuat(const Quat<T>& q) : Quat<S>(cast<S>(q)) {}
  AnyQuat(const EigenRotation auto& rotation) { Quat<S>::operator=(rotation); }
};

/// A matrix gives a `Mat3` instead.
template <EigenRotation Rotation>
  requires(!EigenDense<Rotation>)
Quat<typename Rotation::Scalar> from_eigen(const Rotation& rotation) {
  return AnyQuat<typename Rotation::Scalar>(rotation);
}

/// A turn by `angle` radians about the unit vector `axis`.
template <class S>
Quat<S> turn_about(const Vec3<S>& axis, S angle) {
  return {std::cos(angle / 2), std::sin(angle / 2) * axis};
}

/// Some unit vector at right angles to the unit vector `a`.
template <class S>
Vec3<S> perpendicular(const Vec3<S>& a) {
  return normalised(cross(a, abs(a.x) < S(0.7) ? Vec3<S>{1, 0, 0} : Vec3<S>{0, 1, 0}));
}

/// The least turn that takes the unit vector `from` to the unit vector `to`.
template <class S>
Quat<S> turn_between(const Vec3<S>& from, const Vec3<S>& to) {
  const Vec3<S> sum = from + to;
  if (dot(sum, sum) < S(1e-8)) return {0, perpendicular(from)};
  const Vec3<S> half = normalised(sum);
  return {dot(from, half), cross(from, half)};
}

}  // namespace hypersample
