// A first guess at a body's placement from some of its landmarks' positions.
#pragma once

#include <optional>

#include "hypersample/body/detail/size.hpp"

namespace hypersample {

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
