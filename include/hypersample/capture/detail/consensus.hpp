// Which of the people that a network finds in several views are one, and roughly where they are.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/pose_network.hpp"
#include "hypersample/math/detail/cholesky3.hpp"

namespace hypersample::detail {

/// Not valid if the camera does not have the pose in view.
inline Region region_of(const Camera<float>& camera, const KeypointLayout& layout,
                        std::span<const Vec3<float>> pose) {
  std::vector<Vec2<float>> pixels;
  for (const Vec3<float>& point : pose) {
    const Vec3<float> own = camera.to_camera(point);
    pixels.push_back(camera.faces(own) ? camera.to_pixel(own) : Vec2<float>{NAN, NAN});
  }
  const Region region = region_around(layout, pixels);
  const auto nearby = [&](float at, int size) {
    return abs(at - static_cast<float>(size) / 2) < static_cast<float>(size) / 2 + region.side / 8;
  };
  return nearby(region.centre.x, camera.width) && nearby(region.centre.y, camera.height) ? region
                                                                                         : Region{};
}

/// Large, and clearly seen.
inline float prominence(const Sight& sight) {
  float sum = 0;
  for (std::size_t i = 2; i < sight.keypoints.size(); i += 3) sum += sight.keypoints[i];
  return sum * sight.region.side;
}

struct Consensus {
  std::vector<int> choices;       ///< per view: one of its people, or -1
  std::vector<Vec3<float>> pose;  ///< NaN for a point that two views do not show; empty for nobody
};

/// The points nearest to the chosen people's rays.
inline std::vector<Vec3<float>> meet(std::span<const Camera<float>> cameras, int points,
                                     std::span<const std::vector<Sight>> people,
                                     std::span<const int> choices) {
  std::vector<Vec3<float>> pose(points, {NAN, NAN, NAN});
  for (int k = 0; k < points; ++k) {
    Sym3<float> normal;
    Vec3<float> pull;
    int count = 0;
    for (std::size_t v = 0; v < cameras.size(); ++v) {
      if (choices[v] < 0) continue;
      const float* point = &people[v][choices[v]].keypoints[3 * k];
      const PixelRay<float> ray = cameras[v].ray(Vec2<float>{point[0], point[1]});
      if (!(point[2] > 0) || !ray.valid) continue;
      const Vec3<float> direction = normalised(ray.direction);
      const Sym3<float> across =
          Sym3<float>::isotropic(1) - Sym3<float>::outer(direction, direction);
      normal += across;
      pull += across * cameras[v].position();
      ++count;
    }
    if (count >= 2) pose[k] = Ldl3<float>(normal).inverse() * pull;
  }
  return pose;
}

/// The one of a view's `people` who fills `region`, or -1.
inline int person_in(const Region& region, std::span<const Sight> people) {
  constexpr float tolerance = 0.05F;  // of a region's side: about 12 cm
  const auto misfit = [&](const Sight& sight) {
    return sight.region.distance(region) + abs(std::log(sight.region.side / region.side)) / 20;
  };
  if (!region.valid() || people.empty()) return -1;
  const auto nearest = std::ranges::min_element(people, {}, misfit);
  return misfit(*nearest) > tolerance ? -1 : static_cast<int>(nearest - people.begin());
}

/// Each as a view, and a person in it.
inline std::vector<std::pair<int, int>> every_sight(std::span<const std::vector<Sight>> people) {
  std::vector<std::pair<int, int>> all;
  for (int v = 0; v < std::ssize(people); ++v) {
    for (int k = 0; k < std::ssize(people[v]); ++k) all.emplace_back(v, k);
  }
  return all;
}

/// The pose that the most views show. Among equals it is the nearest to `last`, or without one,
/// the most prominent.
inline Consensus find_consensus(std::span<const Camera<float>> cameras,
                                const KeypointLayout& layout,
                                std::span<const std::vector<Sight>> people,
                                std::span<const Vec3<float>> last) {
  constexpr float stride = 0.25F;  // from `last`, beyond which it is somebody else
  const int views = static_cast<int>(cameras.size());
  Consensus best{std::vector(people.size(), -1), {}};
  std::pair<int, float> most{1, INFINITY};
  std::vector<Region> earlier(views);
  for (int v = 0; v < views && !last.empty(); ++v) earlier[v] = region_of(cameras[v], layout, last);
  const auto consider = [&](std::vector<int> choices) {
    const std::vector<Vec3<float>> pose = meet(cameras, layout.size(), people, choices);
    std::pair<int, float> merit{0, 0};
    for (int v = 0; v < views; ++v) {
      const Region region = region_of(cameras[v], layout, pose);
      choices[v] = person_in(region, people[v]);
      if (choices[v] < 0) continue;
      const Region& before = earlier[v];
      if (before.valid() && before.distance(region) > stride) return;
      ++merit.first;
      if (before.valid()) merit.second -= before.distance(region);
      if (last.empty()) merit.second += prominence(people[v][choices[v]]);
    }
    if (merit > most) most = merit, best.choices = std::move(choices);
  };
  const std::vector<std::pair<int, int>> all = every_sight(people.first(views));
  for (const auto& [a, i] : all) {
    for (const auto& [b, j] : all) {
      // With one person in each view, nothing beats all of them.
      if (b <= a || most.first == std::ssize(all)) continue;
      std::vector<int> pair(views, -1);
      pair[a] = i, pair[b] = j;
      consider(std::move(pair));
    }
  }
  if (most.first > 1) best.pose = meet(cameras, layout.size(), people, best.choices);
  return best;
}

}  // namespace hypersample::detail
