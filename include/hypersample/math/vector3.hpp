// Three-dimensional algebra on scalars or lanes. These plain aggregates are constexpr, and cost far
// less to compile than Eigen expressions over a lane type; `to_eigen` and `from_eigen` convert.
// An aggregate can be assigned from Eigen but not initialised from it, so the API takes `AnyVec3`.
#pragma once

#include <Eigen/Core>
#include <array>
#include <type_traits>

#include "hypersample/math/lanes.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

/// An Eigen matrix, array, map or expression.
template <class T>
concept EigenDense = requires(const T& matrix) {
  T::IsVectorAtCompileTime;
  matrix.rows();
};
template <class T>
concept EigenVector = EigenDense<T> && T::IsVectorAtCompileTime != 0;
/// A quaternion, an angle and axis, or a matrix that the caller knows to be a rotation.
template <class T>
concept EigenRotation = requires(const T& rotation) { rotation.toRotationMatrix(); } ||
                        (EigenDense<T> && !EigenVector<T>);

template <EigenDense Expression>
auto from_eigen(const Expression& expression);

template <class L>
struct Vec2 {
  L x{}, y{};

  friend constexpr Vec2 operator+(const Vec2& a, const Vec2& b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr Vec2 operator-(const Vec2& a, const Vec2& b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr Vec2 operator*(const L& s, const Vec2& a) { return {s * a.x, s * a.y}; }
  friend constexpr L dot(const Vec2& a, const Vec2& b) { return a.x * b.x + a.y * b.y; }
};

template <class L>
struct Vec3 {
  L x{}, y{}, z{};

  Vec3& operator=(const EigenVector auto& v) {
    *this = cast<L>(from_eigen(v));
    return *this;
  }

  friend constexpr Vec3 operator+(const Vec3& a, const Vec3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Vec3 operator-(const Vec3& a, const Vec3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vec3 operator*(const L& s, const Vec3& a) { return {s * a.x, s * a.y, s * a.z}; }
  constexpr Vec3& operator+=(const Vec3& b) { return *this = *this + b; }
  constexpr Vec3& operator-=(const Vec3& b) { return *this = *this - b; }
  friend constexpr L dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend L norm(const Vec3& a) { return sqrt(dot(a, a)); }
  friend Vec3 normalised(const Vec3& a) { return (L(1) / norm(a)) * a; }
};

/// A 3x3 matrix whose columns are `x`, `y` and `z`.
template <class L>
struct Mat3 {
  Vec3<L> x, y, z;

  static constexpr Mat3 identity() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}; }

  /// From any 3x3 matrix, or a rotation.
  template <EigenRotation Matrix>
  Mat3& operator=(const Matrix& m) {
    if constexpr (EigenDense<Matrix>) {
      *this = cast<L>(from_eigen(m));
    } else {
      *this = cast<L>(from_eigen(m.toRotationMatrix()));
    }
    return *this;
  }

  friend constexpr Mat3 operator+(const Mat3& a, const Mat3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Mat3 operator-(const Mat3& a, const Mat3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Vec3<L> operator*(const Mat3& m, const Vec3<L>& v) {
    return v.x * m.x + v.y * m.y + v.z * m.z;
  }
  friend constexpr Mat3 operator*(const L& factor, const Mat3& m) {
    return {factor * m.x, factor * m.y, factor * m.z};
  }
  friend constexpr Mat3 operator*(const Mat3& a, const Mat3& b) {
    return {a * b.x, a * b.y, a * b.z};
  }
  friend constexpr Mat3 transposed(const Mat3& m) {
    return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
  }
  /// The matrix [v]x m.
  friend constexpr Mat3 cross(const Vec3<L>& v, const Mat3& m) {
    return {cross(v, m.x), cross(v, m.y), cross(v, m.z)};
  }
};

/// A symmetric 3x3 matrix.
template <class L>
struct Sym3 {
  L xx{}, xy{}, xz{}, yy{}, yz{}, zz{};

  static constexpr Sym3 isotropic(const L& value) { return {value, 0, 0, value, 0, value}; }
  /// The matrix a b', which the caller knows to be symmetric.
  static constexpr Sym3 outer(const Vec3<L>& a, const Vec3<L>& b) {
    return {a.x * b.x, a.x * b.y, a.x * b.z, a.y * b.y, a.y * b.z, a.z * b.z};
  }
  /// The upper triangle of `m`; the compiler drops the work for the rest.
  static constexpr Sym3 upper(const Mat3<L>& m) {
    return {m.x.x, m.y.x, m.z.x, m.y.y, m.z.y, m.z.z};
  }
  [[nodiscard]] constexpr Mat3<L> full() const {
    return {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
  }

  friend constexpr Sym3 operator+(const Sym3& a, const Sym3& b) {
    return {a.xx + b.xx, a.xy + b.xy, a.xz + b.xz, a.yy + b.yy, a.yz + b.yz, a.zz + b.zz};
  }
  friend constexpr Sym3 operator-(const Sym3& a, const Sym3& b) {
    return {a.xx - b.xx, a.xy - b.xy, a.xz - b.xz, a.yy - b.yy, a.yz - b.yz, a.zz - b.zz};
  }
  friend constexpr Sym3 operator*(const L& s, const Sym3& a) {
    return {s * a.xx, s * a.xy, s * a.xz, s * a.yy, s * a.yz, s * a.zz};
  }
  constexpr Sym3& operator+=(const Sym3& b) { return *this = *this + b; }
  friend constexpr Vec3<L> operator*(const Sym3& m, const Vec3<L>& v) { return m.full() * v; }
  friend constexpr L trace(const Sym3& m) { return m.xx + m.yy + m.zz; }
  /// The matrix a m a'.
  friend constexpr Sym3 congruence(const Mat3<L>& a, const Sym3& m) {
    return upper(a * (m.full() * transposed(a)));
  }
};

/// Applies `function` to every entry, for casts, broadcasts and lane extraction.
template <class L, class F>
constexpr auto map(const Vec2<L>& v, F function) {
  return Vec2<decltype(function(v.x))>{function(v.x), function(v.y)};
}
template <class L, class F>
constexpr auto map(const Vec3<L>& v, F function) {
  return Vec3<decltype(function(v.x))>{function(v.x), function(v.y), function(v.z)};
}
template <class L, class F>
constexpr auto map(const Mat3<L>& m, F function) {
  return Mat3<decltype(function(m.x.x))>{map(m.x, function), map(m.y, function),
                                         map(m.z, function)};
}
template <class L, class F>
constexpr auto map(const Sym3<L>& m, F f) {
  return Sym3<decltype(f(m.xx))>{f(m.xx), f(m.xy), f(m.xz), f(m.yy), f(m.yz), f(m.zz)};
}

/// The same vector, matrix or rotation on another scalar type, or broadcast to lanes.
template <class L, class Aggregate>
constexpr auto cast(const Aggregate& value) {
  return map(value, []<class From>(const From& x) {
    if constexpr (std::is_same_v<From, L>) {
      return x;
    } else {
      return L(static_cast<ScalarOf<L>>(x));
    }
  });
}

/// One lane of a vector, matrix or rotation.
template <class Aggregate>
constexpr auto extract(const Aggregate& value, int lane) {
  return map(value, [lane](const auto& x) { return get_lane(x, lane); });
}

template <class L>
void insert(Vec2<L>& target, int lane, const Vec2<ScalarOf<L>>& v) {
  set_lane(target.x, lane, v.x);
  set_lane(target.y, lane, v.y);
}
template <class L>
void insert(Vec3<L>& target, int lane, const Vec3<ScalarOf<L>>& v) {
  set_lane(target.x, lane, v.x);
  set_lane(target.y, lane, v.y);
  set_lane(target.z, lane, v.z);
}
template <class L>
void insert(Sym3<L>& target, int lane, const Sym3<ScalarOf<L>>& m) {
  set_lane(target.xx, lane, m.xx);
  set_lane(target.xy, lane, m.xy);
  set_lane(target.xz, lane, m.xz);
  set_lane(target.yy, lane, m.yy);
  set_lane(target.yz, lane, m.yz);
  set_lane(target.zz, lane, m.zz);
}

template <class L>
Vec3<L> select(const MaskOf<L>& mask, const Vec3<L>& a, const Vec3<L>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

template <class S>
Eigen::Vector2<S> to_eigen(const Vec2<S>& v) {
  return {v.x, v.y};
}
template <class S>
Eigen::Vector3<S> to_eigen(const Vec3<S>& v) {
  return {v.x, v.y, v.z};
}
template <class S>
Eigen::Matrix3<S> to_eigen(const Mat3<S>& m) {
  const std::array<S, 9> columns{m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z};
  return Eigen::Matrix3<S>(columns.data());
}
template <class S>
Eigen::Matrix3<S> to_eigen(const Sym3<S>& m) {
  return to_eigen(m.full());
}
/// Faster than `target = to_eigen(m)`, whose wide copy waits for the narrow writes before it.
template <class S>
void assign(Eigen::Matrix3<S>& target, const Sym3<S>& m) {
  S* entry = target.data();
  entry[0] = m.xx;
  entry[1] = entry[3] = m.xy;
  entry[2] = entry[6] = m.xz;
  entry[4] = m.yy;
  entry[5] = entry[7] = m.yz;
  entry[8] = m.zz;
}
template <class S>
Vec3<S> from_eigen(const Eigen::Vector3<S>& v) {
  return {v.x(), v.y(), v.z()};
}
template <class S>
Mat3<S> from_eigen(const Eigen::Matrix3<S>& m) {
  return {{m(0, 0), m(1, 0), m(2, 0)}, {m(0, 1), m(1, 1), m(2, 1)}, {m(0, 2), m(1, 2), m(2, 2)}};
}
/// A `Vec3` from a row or a column, a `Vec2` if that has the fixed size 2, or else a `Mat3`.
template <EigenDense Expression>
auto from_eigen(const Expression& expression) {
  using S = typename Expression::Scalar;
  if constexpr (Expression::SizeAtCompileTime == 2) {
    const auto v = Eigen::Vector2<S>(expression);
    return Vec2<S>{v.x(), v.y()};
  } else if constexpr (EigenVector<Expression>) {
    require(expression.size() == 3, "an Eigen vector does not have three entries");
    return from_eigen(Eigen::Vector3<S>(expression));
  } else {
    require(expression.rows() == 3 && expression.cols() == 3, "an Eigen matrix is not 3x3");
    return from_eigen(Eigen::Matrix3<S>(expression));
  }
}
/// From the upper triangle.
template <class S>
Sym3<S> to_sym(const Eigen::Matrix3<S>& m) {
  return Sym3<S>::upper(from_eigen(m));
}

/// A `Vec3` that may be given as three numbers, or as a `Vec3` or an Eigen vector on any scalar.
template <class S>
struct AnyVec3 : Vec3<S> {
  constexpr AnyVec3() = default;
  constexpr AnyVec3(S first, S second, S third) : Vec3<S>{first, second, third} {}
  template <class T>
  constexpr AnyVec3(const Vec3<T>& v) : Vec3<S>(cast<S>(v)) {}
  AnyVec3(const EigenVector auto& v) : AnyVec3(from_eigen(v)) {}
};

}  // namespace hypersample
