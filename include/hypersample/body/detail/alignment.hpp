// A first guess at a body's size and placement from some of its landmarks' positions.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>

#include "hypersample/body/kinematics.hpp"

namespace hypersample {

/// Positions per landmark, NaN where unknown.
template <class S>
struct LandmarkCloud {
  std::span<const Eigen::Vector3<S>> points;
  /// Each point is the midpoint of a landmark and its mirror image.
  bool midpoints = false;

  [[nodiscard]] bool has(int k) const { return points[k].allFinite(); }
  [[nodiscard]] Vec3<S> operator[](int k) const { return from_eigen(points[k]); }
  /// The same point on a posed body.
  [[nodiscard]] Vec3<S> on(const PlacedPose<S>& pose, int k) const {
    const int mirror = pose.skeleton->landmarks[k].mirror;
    if (!midpoints || mirror < 0) return pose.landmark(k);
    return S(0.5) * (pose.landmark(k) + pose.landmark(mirror));
  }
};

/// The nearest known landmark towards the root whose distance to landmark `k` changes little with
/// the pose: one at a pivot on the way, else one on the root. -1 if there is none.
template <class S>
int anchor_of(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud, int k) {
  for (int part = skeleton.sites[skeleton.landmarks[k].site].part; part >= 0;
       part = skeleton.parts[part].parent) {
    for (int other = 0; other < skeleton.landmark_count(); ++other) {
      const int site = skeleton.landmarks[other].site;
      const bool fits =
          part > 0 ? site == skeleton.parts[part].pivot : skeleton.sites[site].part == 0;
      if (fits && other != k && cloud.has(other)) return other;
    }
  }
  // A body with no landmark on its root has only the distances between its limbs to go by.
  const auto on_root = [&](const Landmark& mark) { return skeleton.sites[mark.site].part == 0; };
  if (std::ranges::any_of(skeleton.landmarks, on_root)) return -1;
  for (int other = 0; other < k; ++other) {
    if (cloud.has(other)) return other;
  }
  return -1;
}

/// How much larger the cloud is than the posed body: the median ratio of bone lengths, with long
/// bones counting for more.
template <class S>
std::optional<S> relative_size(const PlacedPose<S>& pose, const LandmarkCloud<S>& cloud) {
  const auto each_bone = [&](auto visit) {
    for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
      const int anchor = cloud.has(k) ? anchor_of(*pose.skeleton, cloud, k) : -1;
      if (anchor < 0) continue;
      const S length = norm(cloud.on(pose, k) - cloud.on(pose, anchor));
      if (length > 0) visit(norm(cloud[k] - cloud[anchor]) / length, length);
    }
  };
  std::optional<S> median;
  S least = std::numeric_limits<S>::max();
  each_bone([&](S candidate, S /*length*/) {
    S sum = 0;
    each_bone([&](S ratio, S length) { sum += length * abs(ratio - candidate); });
    if (sum < least && candidate > 0) median = candidate;
    least = min(sum, least);
  });
  return median;
}

/// A turn and a shift that lay a body's long axis along the cloud's, leaving the heading open.
template <class S>
struct Alignment {
  Vec3<S> body_centre, centre;
  Vec3<S> axis;  ///< unit, in the world
  Quat<S> tilt;

  /// The root of a body that was posed with its root at the origin and unturned.
  [[nodiscard]] RootPose<S> root(S heading) const {
    const Quat<S> rotation = turn_about(axis, heading) * tilt;
    return {centre - rotation * body_centre, rotation};
  }
};

/// Landmarks count by how little the body's prior lets them move, so the trunk decides.
template <class S>
std::optional<Alignment<S>> align(const PlacedPose<S>& pose, const LandmarkCloud<S>& cloud) {
  const Skeleton<S>& skeleton = *pose.skeleton;
  const auto each_point = [&](auto visit) {
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      if (!cloud.has(k)) continue;
      S variance = S(0.02);
      for (int i = skeleton.sites[skeleton.landmarks[k].site].part; i > 0;) {
        variance += trace(skeleton.parts[i].prior.covariance);
        i = skeleton.parts[i].parent;
      }
      visit(cloud.on(pose, k), cloud[k], 1 / variance);
    }
  };
  Alignment<S> result;
  S total = 0;
  each_point([&](const Vec3<S>& body, const Vec3<S>& world, S weight) {
    result.body_centre += weight * body;
    result.centre += weight * world;
    total += weight;
  });
  if (!(total > 0)) return std::nullopt;
  result.body_centre = (1 / total) * result.body_centre;
  result.centre = (1 / total) * result.centre;

  Sym3<S> scatter;
  each_point([&](const Vec3<S>& body, const Vec3<S>& /*world*/, S weight) {
    scatter += weight * Sym3<S>::outer(body - result.body_centre, body - result.body_centre);
  });
  Vec3<S> long_axis{S(0.5), S(0.7), S(0.3)};
  for (int i = 0; i < 16; ++i) long_axis = normalised(scatter * long_axis);
  each_point([&](const Vec3<S>& body, const Vec3<S>& world, S weight) {
    result.axis += (weight * dot(body - result.body_centre, long_axis)) * (world - result.centre);
  });
  if (!(norm(result.axis) > 0)) return std::nullopt;
  result.axis = normalised(result.axis);
  result.tilt = turn_between(long_axis, result.axis);
  return result;
}

}  // namespace hypersample
