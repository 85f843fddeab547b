// An origin near the cameras, for a calibration in a map's coordinates.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hypersample/camera/camera.hpp"

namespace hypersample {

/// A round place near the cameras. It is zero along each axis on which single precision resolves
/// the rig well as it is.
inline Vec3<double> near_origin(std::span<const Camera<double>> cameras) {
  constexpr double distant = 2000;  // times the rig's extent
  double extent = 0;
  for (const Camera<double>& camera : cameras)
    extent = std::max(norm(camera.position() - cameras[0].position()), extent);
  if (!(extent > 0)) return {};
  const double step = std::pow(10, std::floor(std::log10(extent)));
  return map(cameras[0].position(), [&](double place) {
    return std::abs(place) > distant * extent ? step * std::round(place / step) : 0.0;
  });
}

/// The same camera in a world whose origin is at `origin`.
inline Camera<double> with_origin(Camera<double> camera, const Vec3<double>& origin) {
  camera.translation += camera.rotation * origin;
  return camera;
}

}  // namespace hypersample
