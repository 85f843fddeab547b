// Mixtures over the human preset's poses: what a detector knows before it looks.
#pragma once

#include <array>
#include <span>

#include "hypersample/body/human.hpp"

namespace hypersample {

/// A Gaussian in the chart around a rotation.
struct RotationSpread {
  Quat<float> mean;
  Sym3<float> covariance;
};

/// One component of a mixture over several rotations, independent within it.
template <int Rotations>
struct RotationCluster {
  float log_weight = 0;
  std::array<RotationSpread, Rotations> rotations;
};

/// Each part relative to its parent; the root relative to an upright body of the same heading.
using Posture = RotationCluster<human_size.parts>;
/// A limb's upper and lower part, both relative to the root.
using LimbPosture = RotationCluster<2>;

/// The parts of the left and right arm, the left and right leg, and the head.
inline constexpr std::array<std::array<int, 2>, 5> human_limbs{
    {{4, 6}, {5, 7}, {8, 10}, {9, 11}, {3, -1}}};

struct Postures {
  std::span<const Posture> bodies;  ///< any first few are a varied choice
  std::array<std::span<const LimbPosture>, human_limbs.size()> limbs;
};

/// The turn about y that takes x to where this rotation of a body puts its left, seen from above.
template <class S>
S heading_about_y(const Quat<S>& rotation) {
  const Vec3<S> left = rotation * Vec3<S>{1, 0, 0};
  return std::atan2(-left.z, left.x);
}

}  // namespace hypersample
