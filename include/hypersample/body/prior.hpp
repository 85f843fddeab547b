// What is known about a body's pose and motion before it is seen.
#pragma once

#include <cmath>

#include "hypersample/math/rotation.hpp"

namespace hypersample {

/// A covariance gives a hinge's axis, but not which way it points. No axis that somebody would
/// write is at right angles to this.
inline constexpr Vec3<double> usual_sense{1, 0.41421356, 0.14159265};

/// A part's rotation relative to its parent. The defaults are a weak prior on a ball joint. Of the
/// root's, only `step` counts.
template <class S>
struct JointPrior {
  AnyQuat<S> mean{};
  Sym3<S> covariance = Sym3<S>::isotropic(1);    ///< rad^2, of `local(mean, rotation)`
  AnyVec3<S> lower{-4, -4, -4}, upper{4, 4, 4};  ///< soft limits on `local(mean, rotation)`
  /// The second moment of the turn about the part's own axes in `MotionPrior::interval`, in rad^2.
  Sym3<S> step = Sym3<S>::isotropic(S(1e-3));
  bool reversed = false;  ///< whether a hinge's own axis points against `usual_sense`

  template <class T>
  [[nodiscard]] constexpr JointPrior<T> cast() const {
    return {hs::cast<T>(mean),  hs::cast<T>(covariance), hs::cast<T>(lower),
            hs::cast<T>(upper), hs::cast<T>(step),       reversed};
  }
};

template <class S>
struct MotionPrior {
  static constexpr S interval = S(1) / 60;  ///< seconds that one `step` refers to

  S step = S(3e-5);         ///< m^2 per axis: the second moment of the root's move
  S exponent = S(1.8);      ///< second moments grow as time to this power: 1 diffuses, 2 coasts
  bool fixed_base = false;  ///< the root has one pose for a whole take, which is not known ahead

  /// The factor that turns any `step` into the second moment over `seconds`.
  [[nodiscard]] S growth(S seconds) const { return std::pow(seconds / interval, exponent); }
};

}  // namespace hypersample
