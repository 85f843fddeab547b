// Cameras around the actor.
#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/math/rotation.hpp"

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

/// A camera of the ring in the hands of somebody who walks along it, aims at `target` unsteadily,
/// and zooms.
inline hs::Camera<float> carried(const hs::Camera<float>& camera, const hs::Vec3<float>& target,
                                 double time) {
  const auto t = static_cast<float>(time);
  const hs::Vec3<float> home = camera.position();
  const hs::Vec3<float> position = hs::turn_about<float>({0, 1, 0}, -0.25F * t) * home;
  const hs::Vec3<float> shake = map(home, [&](float phase) { return std::sin(11 * t + phase); });
  hs::Camera<float> moved =
      hs::Camera<float>::looking_at(position, target + 0.05F * shake, {0, 1, 0}, camera.width,
                                    camera.height, camera.focal.x * (1 + 0.1F * std::sin(t)));
  moved.lens = camera.lens;
  return moved;
}

}  // namespace simulation
