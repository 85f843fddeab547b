// What background subtraction yields: a silhouette with a ragged edge, holes and specks.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/math/random.hpp"

namespace simulation {

struct MaskNoise {
  float raggedness = 0.004F;  ///< metres: the deviation of the surface
  int holes = 3;              ///< per mask, on the body
  int specks = 6;             ///< per mask, anywhere
  float blot_radius = 4;      ///< pixels: of the largest hole or speck

  static constexpr MaskNoise none() { return {0, 0, 0, 0}; }
};

/// Foreground is 255.
struct Mask {
  int width = 0, height = 0;
  std::vector<std::uint8_t> pixels =
      std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height);

  // NOLINTNEXTLINE(*-explicit-*): a range of masks is an observation as it stands
  operator hs::MaskView() const { return {pixels.data(), width, height}; }

  void fill_ellipse(const hs::Vec2<float>& centre, const hs::Vec2<float>& radii,
                    std::uint8_t value) {
    const auto first_from = [](float edge, int size) {
      return static_cast<std::ptrdiff_t>(
          std::clamp(std::ceil(edge), 0.F, static_cast<float>(size)));
    };
    const auto bottom = first_from(centre.y + radii.y, height);
    for (auto y = first_from(centre.y - radii.y, height); y < bottom; ++y) {
      const float rise = (static_cast<float>(y) - centre.y) / radii.y;
      const float half = radii.x * std::sqrt(std::max(1 - rise * rise, 0.F));
      const auto row = pixels.begin() + y * width;
      std::fill(row + first_from(centre.x - half, width), row + first_from(centre.x + half, width),
                value);
    }
  }
};

/// A sphere's image is taken as the ellipse that the projection's local derivative gives.
inline void draw_sphere(const hs::Camera<float>& camera, const hs::Vec3<float>& centre,
                        float radius, Mask& mask) {
  const hs::Vec3<float> point = camera.to_camera(centre);
  if (point.z < 2 * radius) return;
  const hs::Vec3<float> right = normalised(cross(hs::Vec3<float>{0, 1, 0}, point));
  const hs::Vec3<float> down = cross(normalised(point), right);
  const auto half_span = [&](const hs::Vec3<float>& side) {
    return 0.5F * (camera.to_pixel(point + radius * side) - camera.to_pixel(point - radius * side));
  };
  mask.fill_ellipse(camera.to_pixel(point), {half_span(right).x, half_span(down).y}, 255);
}

/// Draws each capsule as a row of spheres, sharing no code with the likelihoods that read masks.
inline Mask render_mask(const hs::Camera<float>& camera, const hs::PlacedPose<float>& pose,
                        const MaskNoise& noise, hs::Random random) {
  constexpr float spacing = 0.02F;  // metres between spheres
  const hs::Skeleton<float>& skeleton = *pose.skeleton;
  Mask mask{camera.width, camera.height};
  for (const hs::Capsule& capsule : skeleton.capsules) {
    const hs::Vec3<float> axis = pose.sites[capsule.end] - pose.sites[capsule.start];
    const int steps = 1 + static_cast<int>(norm(axis) / spacing);
    for (int step = 0; step <= steps; ++step) {
      const float along = static_cast<float>(step) / static_cast<float>(steps);
      const float radius = std::lerp(skeleton.sites[capsule.start].radius,
                                     skeleton.sites[capsule.end].radius, along);
      const hs::Vec3<float> jitter = noise.raggedness * random.normal3<float>();
      draw_sphere(camera, pose.sites[capsule.start] + along * axis + jitter, radius, mask);
    }
  }

  const auto up_to = [&](auto limit) {
    return static_cast<float>(limit) * random.uniform<float>();
  };
  const auto blot = [&](const hs::Vec2<float>& centre, std::uint8_t value) {
    mask.fill_ellipse(centre, {up_to(noise.blot_radius), up_to(noise.blot_radius)}, value);
  };
  for (int hole = 0; hole < noise.holes; ++hole) {
    const hs::Vec3<float> point = camera.to_camera(pose.sites[random.below(skeleton.site_count())]);
    if (camera.faces(point)) blot(camera.to_pixel(point), 0);
  }
  for (int speck = 0; speck < noise.specks; ++speck) {
    blot({up_to(camera.width), up_to(camera.height)}, 255);
  }
  return mask;
}

}  // namespace simulation
