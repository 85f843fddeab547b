// Keypoints as rays.
#pragma once

#include <span>

#include "hypersample/camera/camera.hpp"

namespace hypersample {

/// Below this share of a sure keypoint's precision, one is a detector's guess at what is hidden.
inline constexpr double faint_share = 1.0 / 32;

/// A keypoint as a unit direction in the world. A missing one has no precision.
template <class S>
struct Sighting {
  Vec3<S> direction;
  S precision = 0;  ///< 1 / m^2

  /// From the nearest point of the ray to the point at `relative` from the camera.
  template <class L>
  [[nodiscard]] Vec3<L> offset(const Vec3<L>& relative) const {
    const Vec3<L> d = cast<L>(direction);
    return relative - dot(relative, d) * d;
  }
  template <class L>
  [[nodiscard]] L squared_offset(const Vec3<L>& relative) const {
    const Vec3<L> miss = offset(relative);
    return dot(miss, miss);
  }
};

template <class S>
S faint_precision(std::span<const Sighting<S>> person) {
  S surest = 0;
  for (const Sighting<S>& sighting : person) surest = max(sighting.precision, surest);
  return S(faint_share) * surest;
}

/// One camera's sightings of one person, a sighting per landmark.
template <class S>
struct SightedView {
  Vec3<S> origin;
  std::span<const Sighting<S>> sightings;
  int camera = 0;
  const Camera<S>* optics = nullptr;  ///< that camera, which a scorer needs
};

}  // namespace hypersample
