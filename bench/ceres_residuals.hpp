// The keypoint tracker's cost, written for Ceres' automatic derivatives.
//
// Each parameter block is three numbers: the offset of the root's position, or of one rotation,
// from its prediction. There is one residual block per part, so a chain is posed once for all its
// landmarks and views, on derivatives no wider than that chain. Since Ceres applies a loss to a
// whole block, Student's t is folded into the residuals.
#pragma once

#include <ceres/jet.h>

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "hypersample/math/rotation.hpp"
#include "hypersample/solver/pose_priors.hpp"

namespace bench {

// Products of constants with jets, which cost half as much as products of two jets.

template <class T>
T inner(const hs::Vec3<double>& a, const hs::Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T>
hs::Vec3<T> times(const hs::Mat3<double>& m, const hs::Vec3<T>& v) {
  const hs::Mat3<double> rows = transposed(m);
  return {inner(rows.x, v), inner(rows.y, v), inner(rows.z, v)};
}
template <class T>
hs::Vec3<T> rotated(const hs::Mat3<T>& m, const hs::Vec3<double>& v) {
  const hs::Mat3<T> rows = transposed(m);
  return {inner(v, rows.x), inner(v, rows.y), inner(v, rows.z)};
}

template <class T>
hs::Vec3<T> vector_at(const T* block) {
  return {block[0], block[1], block[2]};
}

/// `hs::retract(a, block)`.
template <class T>
hs::Quat<T> turned(const hs::Quat<double>& a, const T* block) {
  const auto [w, v] = hs::from_chart(vector_at(block));
  const auto [x, y, z] = a.v;
  return {a.w * w - inner(a.v, v),
          {x * w + inner({a.w, -z, y}, v), y * w + inner({z, a.w, -x}, v),
           z * w + inner({-y, x, a.w}, v)}};
}

/// Scales whitened residuals so that half their squared length is their cost under `loss`.
template <int Dimension, class T>
void apply_loss(const hs::StudentLoss<double, Dimension>& loss, T* residuals) {
  using std::log1p;
  using std::sqrt;
  T squared(1e-12);
  for (int i = 0; i < Dimension; ++i) squared += residuals[i] * residuals[i];
  const T factor = sqrt(2 * loss.gain() * log1p(squared / loss.freedom) / squared);
  for (int i = 0; i < Dimension; ++i) residuals[i] *= factor;
}

template <class T>
void put(const hs::Vec3<T>& v, T* residuals) {
  residuals[0] = v.x;
  residuals[1] = v.y;
  residuals[2] = v.z;
}

/// Student's t around the prediction of one parameter block.
struct PredictionResiduals {
  static constexpr int count = 3;

  hs::Mat3<double> whitener;
  hs::StudentLoss<double, 3> loss;

  template <class T>
  [[gnu::flatten]] bool operator()(const T* offset, T* residuals) const {
    put(times(whitener, vector_at(offset)), residuals);
    apply_loss(loss, residuals);
    return true;
  }
};

/// That, and a joint's Gaussian prior and soft limits.
struct JointResiduals {
  static constexpr int count = 9;

  PredictionResiduals prediction;
  hs::Quat<double> predicted;  ///< relative to the prior's mean
  hs::Mat3<double> whitener;
  hs::Vec3<double> lower, upper;

  template <class T>
  [[gnu::flatten]] bool operator()(const T* turn, T* residuals) const {
    prediction(turn, residuals);
    const hs::Quat<T> q = turned(predicted, turn);
    const hs::Vec3<T> e = (4.0 / (q.w + (q.w < 0.0 ? -1.0 : 1.0))) * q.v;  // `hs::to_chart`
    put(times(whitener, e), residuals + 3);
    const auto excess = [](const T& x, double low, double high) {
      constexpr double deviation = hs::PostureTerm<double>::limit_deviation;
      if (x < low) return (x - low) / deviation;
      return x > high ? (x - high) / deviation : T(0);
    };
    put<T>({excess(e.x, lower.x, upper.x), excess(e.y, lower.y, upper.y),
            excess(e.z, lower.z, upper.z)},
           residuals + 6);
    return true;
  }
};

/// Two residuals per landmark of one part and view: its offset from the keypoint's ray.
struct RayResiduals {
  /// A part on the way from the root. The root's `pivot` is its predicted position.
  struct Link {
    hs::Vec3<double> pivot;
    hs::Quat<double> predicted;
  };
  /// `across` are two normals of the ray, divided by the deviation; zero if there is no keypoint.
  struct Ray {
    std::array<hs::Vec3<double>, 2> across;
    hs::Vec3<double> origin;
  };
  struct Point {
    hs::Vec3<double> position;
    std::vector<Ray> rays;
  };

  std::vector<Link> chain;
  std::vector<Point> points;
  hs::StudentLoss<double, 2> loss;

  template <class T>
  [[gnu::flatten]] bool evaluate(const T* shift, std::span<const T* const> turns,
                                 T* residuals) const {
    const hs::Vec3<double>& root = chain[0].pivot;
    hs::Vec3<T> pivot{shift[0] + root.x, shift[1] + root.y, shift[2] + root.z};
    hs::Quat<T> rotation = turned(chain[0].predicted, turns[0]);
    for (std::size_t i = 1; i < turns.size(); ++i) {
      pivot += rotated(rotation.matrix(), chain[i].pivot);
      rotation = rotation * turned(chain[i].predicted, turns[i]);
    }
    const hs::Mat3<T> axes = rotation.matrix();
    for (const Point& point : points) {
      const hs::Vec3<T> world = pivot + rotated(axes, point.position);
      for (const Ray& ray : point.rays) {
        for (const auto& normal : ray.across) {
          *residuals++ = inner(normal, world) - dot(normal, ray.origin);
        }
        apply_loss(loss, residuals - 2);
      }
    }
    return true;
  }
};

}  // namespace bench
