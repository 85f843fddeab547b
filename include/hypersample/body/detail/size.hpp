// A subject's size relative to a body, from the ratios of their bones' lengths.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <span>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/math/detail/weighted_median.hpp"

namespace hypersample {

/// A subject may be this much smaller or larger than its generic body. Past that, it is a ghost of
/// two people, or the world's unit is not the metre.
template <class S>
constexpr bool plausible_scale(S scale) {
  return scale > S(0.3) && scale < S(2.5);
}

/// The narrower range that a guess at a unit must give: an adult in inches, read as centimetres,
/// would still be plausible.
constexpr bool usual_scale(double scale) { return scale > 0.45 && scale < 1.5; }

/// Calls `visit(k, other, length, to_pivot)` for the landmarks whose distance no pose changes: two
/// on one part, or one on a part and the `other` at its pivot.
template <class S, class Visit>
void each_rigid_pair(const Skeleton<S>& skeleton, Visit visit) {
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const Site<S>& site = skeleton.sites[skeleton.landmarks[k].site];
    for (int other = 0; other < skeleton.landmark_count(); ++other) {
      const int end = skeleton.landmarks[other].site;
      if (skeleton.parts[site.part].turns_about(end)) {
        visit(k, other, norm(site.position), true);
      } else if (other < k && skeleton.sites[end].part == site.part) {
        visit(k, other, norm(site.position - skeleton.sites[end].position), false);
      }
    }
  }
}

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
          part > 0 ? skeleton.parts[part].turns_about(site) : skeleton.sites[site].part == 0;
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

/// How much larger the cloud is than the posed body, with long bones counting for more. It makes do
/// with few landmarks, or with midpoints.
template <class S>
std::optional<S> relative_size(const PlacedPose<S>& pose, const LandmarkCloud<S>& cloud) {
  return median_ratio<S>([&](auto visit) {
    for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
      const int anchor = cloud.has(k) ? anchor_of(*pose.skeleton, cloud, k) : -1;
      if (anchor < 0) continue;
      const S length = norm(cloud.on(pose, k) - cloud.on(pose, anchor));
      visit(norm(cloud[k] - cloud[anchor]) / length, length);
    }
  });
}

/// The same by rigid pairs alone, and so whatever the pose: close enough to tell people apart. The
/// error of a ratio falls with the length, so the longest decide.
template <class S>
std::optional<S> rigid_size(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
  return median_ratio<S>([&](auto visit) {
    each_rigid_pair(skeleton, [&](int k, int other, S length, bool /*to_pivot*/) {
      visit(norm(cloud[k] - cloud[other]) / length, length * length * length);
    });
  });
}

}  // namespace hypersample
