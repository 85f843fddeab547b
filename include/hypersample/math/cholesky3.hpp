// The closed-form factorisation behind every 3x3 solve, free of branches so that it runs on lanes.
#pragma once

#include <limits>

#include "hypersample/math/vector3.hpp"

namespace hypersample {

/// m = C C' with C lower triangular. A pivot that rounding makes non-positive is raised to a tiny
/// fraction of the trace, so the results stay finite.
template <class L>
class Cholesky3 {
 public:
  Cholesky3() = default;
  explicit Cholesky3(const Sym3<L>& m) {
    using Limits = std::numeric_limits<ScalarOf<L>>;
    const L floor = max(square(Limits::epsilon()) * trace(m), L(std::sqrt(Limits::min())));
    xx_ = L(1) / sqrt(max(m.xx, floor));
    yx_ = m.xy * xx_;
    zx_ = m.xz * xx_;
    yy_ = L(1) / sqrt(max(m.yy - yx_ * yx_, floor));
    zy_ = (m.yz - zx_ * yx_) * yy_;
    zz_ = L(1) / sqrt(max(m.zz - zx_ * zx_ - zy_ * zy_, floor));
  }

  /// C^-1 v.
  [[nodiscard]] Vec3<L> whiten(const Vec3<L>& v) const {
    const L x = v.x * xx_;
    const L y = (v.y - yx_ * x) * yy_;
    return {x, y, (v.z - zx_ * x - zy_ * y) * zz_};
  }
  /// C v: turns standard normal draws into draws with covariance m.
  [[nodiscard]] Vec3<L> colour(const Vec3<L>& v) const {
    return {v.x / xx_, yx_ * v.x + v.y / yy_, zx_ * v.x + zy_ * v.y + v.z / zz_};
  }
  /// C^-1 as a matrix.
  [[nodiscard]] Mat3<L> whitener() const {
    const L yx = -yx_ * xx_ * yy_;
    return {{xx_, yx, -(zx_ * xx_ + zy_ * yx) * zz_}, {0, yy_, -zy_ * yy_ * zz_}, {0, 0, zz_}};
  }
  [[nodiscard]] Sym3<L> inverse() const {
    const Mat3<L> w = whitener();
    return {dot(w.x, w.x), w.x.y * yy_ + w.x.z * w.y.z,
            w.x.z * zz_,   yy_ * yy_ + square(w.y.z),
            w.y.z * zz_,   zz_ * zz_};
  }
  [[nodiscard]] L log_determinant() const { return L(-2) * log(xx_ * yy_ * zz_); }

  /// One lane's factor in every lane of `M`.
  template <class M>
  [[nodiscard]] Cholesky3<M> lane_as(int lane) const {
    Cholesky3<M> result;
    result.xx_ = get_lane(xx_, lane);
    result.yy_ = get_lane(yy_, lane);
    result.zz_ = get_lane(zz_, lane);
    result.yx_ = get_lane(yx_, lane);
    result.zx_ = get_lane(zx_, lane);
    result.zy_ = get_lane(zy_, lane);
    return result;
  }

 private:
  template <class>
  friend class Cholesky3;

  L xx_{}, yy_{}, zz_{};  // reciprocals of the diagonal
  L yx_{}, zx_{}, zy_{};
};

}  // namespace hypersample
