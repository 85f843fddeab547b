// The closed-form factorisations behind every 3x3 solve, free of branches so that they run on
// lanes.
#pragma once

#include <limits>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// m = U D U' with U unit lower triangular: all that an inverse needs, without square roots. A
/// pivot that rounding makes non-positive is raised to a tiny fraction of the trace, so the results
/// stay finite.
template <class L>
struct Ldl3 {
  Ldl3() = default;
  explicit Ldl3(const Sym3<L>& m) {
    using Limits = std::numeric_limits<ScalarOf<L>>;
    const L floor = max(square(Limits::epsilon()) * trace(m), L(std::sqrt(Limits::min())));
    reciprocal.x = L(1) / max(m.xx, floor);
    yx = m.xy * reciprocal.x;
    zx = m.xz * reciprocal.x;
    reciprocal.y = L(1) / max(m.yy - yx * m.xy, floor);
    const L yz = m.yz - zx * m.xy;
    zy = yz * reciprocal.y;
    reciprocal.z = L(1) / max(m.zz - zx * m.xz - zy * yz, floor);
  }

  [[nodiscard]] Sym3<L> inverse() const {
    const L corner = yx * zy - zx;  // of U^-1
    const L xz = corner * reciprocal.z;
    const L yz = -zy * reciprocal.z;
    const L xy = -yx * reciprocal.y;
    return {reciprocal.x - yx * xy + corner * xz,
            xy - zy * xz,
            xz,
            reciprocal.y - zy * yz,
            yz,
            reciprocal.z};
  }
  /// Through square roots, which stay in range where the determinant would not.
  static L log_determinant(const Vec3<L>& reciprocal) {
    return L(-2) * log(sqrt(reciprocal.x * reciprocal.y) * sqrt(reciprocal.z));
  }
  [[nodiscard]] L log_determinant() const { return log_determinant(reciprocal); }

  Vec3<L> reciprocal;  ///< of the diagonal of D
  L yx{}, zx{}, zy{};  ///< of U
};

/// m = C C' with C lower triangular.
template <class L>
class Cholesky3 : public Ldl3<L> {
 public:
  Cholesky3() = default;
  explicit Cholesky3(const Sym3<L>& m)
      : Ldl3<L>(m), root_(map(this->reciprocal, [](const L& x) { return sqrt(x); })) {}

  /// C^-1 v.
  [[nodiscard]] Vec3<L> whiten(const Vec3<L>& v) const {
    const L y = v.y - this->yx * v.x;
    return {v.x * root_.x, y * root_.y, (v.z - this->zx * v.x - this->zy * y) * root_.z};
  }
  /// C v: turns standard normal draws into draws with covariance m.
  [[nodiscard]] Vec3<L> colour(const Vec3<L>& v) const {
    const L x = v.x / root_.x;
    const L y = v.y / root_.y;
    return {x, this->yx * x + y, this->zx * x + this->zy * y + v.z / root_.z};
  }
  /// C^-1 as a matrix.
  [[nodiscard]] Mat3<L> whitener() const {
    return {whiten({1, 0, 0}), whiten({0, 1, 0}), whiten({0, 0, 1})};
  }

 private:
  Vec3<L> root_;  // reciprocals of the diagonal of C
};

}  // namespace hypersample
