// Cameras around the actor.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "hypersample/camera/camera.hpp"

namespace simulation {

/// Cameras with barrel distortion, 4.5 m from the y axis and at unequal heights. No two face each
/// other, since such a pair sees one silhouette twice.
inline std::vector<hs::Camera<float>> camera_ring(int count, int width = 640, int height = 480) {
  constexpr float radius = 4.5F;
  const int places = count % 2 == 0 ? count + 1 : count;
  std::vector<hs::Camera<float>> cameras;
  for (int view = 0; view < count; ++view) {
    const float angle = 0.3F + 2 * std::numbers::pi_v<float> * static_cast<float>(view) /
                                   static_cast<float>(places);
    const auto level = static_cast<float>(view % 3);
    const hs::Vec3<float> position{radius * std::sin(angle), 1.3F + 0.4F * level,
                                   radius * std::cos(angle)};
    hs::Camera<float> camera = hs::Camera<float>::looking_at(
        position, {0, 0.95F, 0}, {0, 1, 0}, width, height, 1.25F * static_cast<float>(height));
    camera.lens.distortion = {-0.2F + 0.04F * level, 0.05F, 0.001F, -0.0005F};
    cameras.push_back(camera);
  }
  return cameras;
}

}  // namespace simulation
