// A body in front of cameras, with observations made by brute force.
#pragma once

#include "hypersample/body/human.hpp"
#include "hypersample/body/kinematics.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/likelihood/lambda.hpp"
#include "hypersample/math/cholesky3.hpp"
#include "test.hpp"

namespace scene {

inline constexpr int width = 160;
inline constexpr int height = 120;
using Pixels = std::vector<std::uint8_t>;

template <class S>
std::array<hs::Camera<S>, 3> cameras() {
  const auto at = [](S x, S z) {
    return hs::Camera<S>::looking_at({x, S(0.5), z}, {}, {0, 1, 0}, width, height, 200);
  };
  return {at(0, 4), at(4, 0), at(-3, 3)};
}

/// A pixel is on a capsule if its ray passes through one of the spheres swept along it.
template <class S>
void draw(Pixels& pixels, const hs::Camera<S>& camera, const hs::PlacedPose<S>& pose,
          std::span<const hs::Capsule> capsules) {
  constexpr int spheres = 24;
  pixels.resize(static_cast<std::size_t>(camera.width) * camera.height);
  for (const hs::Capsule& capsule : capsules) {
    for (int i = 0; i <= spheres; ++i) {
      const S t = static_cast<S>(i) / spheres;
      const auto centre =
          camera.to_camera((1 - t) * pose.sites[capsule.start] + t * pose.sites[capsule.end]);
      const S radius = (1 - t) * pose.skeleton->sites[capsule.start].radius +
                       t * pose.skeleton->sites[capsule.end].radius;
      const auto [u, v] = hs::map(camera.to_pixel(centre), [](S x) { return static_cast<int>(x); });
      const int reach = 2 + static_cast<int>(S(1.5) * radius * camera.focal.x / centre.z);
      for (int y = std::max(v - reach, 0); y < std::min(v + reach, camera.height); ++y) {
        for (int x = std::max(u - reach, 0); x < std::min(u + reach, camera.width); ++x) {
          const hs::Vec3<S> ray{static_cast<S>(x) - camera.principal.x,
                                static_cast<S>(y) - camera.principal.y, camera.focal.x};
          if (norm(cross(normalised(ray), centre)) < radius) pixels[y * camera.width + x] = 1;
        }
      }
    }
  }
}

/// An observation: where the far end of every part is.
template <class S>
using Tips = std::vector<hs::Vec3<S>>;

template <class S>
Tips<S> tips(const hs::PlacedPose<S>& pose) {
  Tips<S> result;
  result.reserve(pose.frames.size());
  for (int i = 0; i < pose.skeleton->part_count(); ++i) result.push_back(pose.part(i).tip());
  return result;
}

template <class S>
auto tip_likelihood(S deviation) {
  return hs::LambdaLikelihood([deviation](const hs::PlacedPart<S>& part, const Tips<S>& seen) {
    return -hs::square(norm(part.tip() - seen[part.index]) / deviation) / 2;
  });
}

/// A root with two arms of two parts, one along x and one along z: not a human, and sized at run
/// time.
template <class S>
hs::Body<S> crane() {
  hs::Body<S> body;
  body.add_site(0, {0, S(0.3), 0});
  for (const hs::Vec3<S>& bone : {hs::Vec3<S>{S(0.4), 0, 0}, hs::Vec3<S>{0, 0, S(0.4)}}) {
    int site = body.add_site(0, bone);
    for (const char* name : {"Jib", "Hook"}) {
      const hs::Name full(name, bone.x > 0 ? "X" : "Z");
      site = body.add_site(body.add_part(full, site), bone);
      body.add_landmark(full, site);
    }
  }
  return body;
}

/// Every joint swings about its typical turn, while the root moves sideways.
template <class TheBody, class S = typename TheBody::Scalar>
auto swinging(const TheBody& body, double seconds) {
  const hs::Skeleton<S> skeleton = body.skeleton();
  auto pose = hs::Pose<S, TheBody::size.parts>::typical(skeleton);
  pose.position.x = static_cast<S>(0.7 * seconds);
  for (int part = 1; part < skeleton.part_count(); ++part) {
    const hs::Cholesky3<S> spread(skeleton.parts[part].prior.covariance);
    const auto phase = static_cast<S>((part % 3 - 1) * 0.6 * std::sin(3 * seconds));
    pose.rotations[part] = retract(pose.rotations[part], spread.colour({phase, 0, phase / 2}));
  }
  return pose;
}

}  // namespace scene
