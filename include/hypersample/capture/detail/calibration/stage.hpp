// The origin and the axes of a calibrated world, from the people in it.
#pragma once

#include <span>
#include <vector>

#include "hypersample/capture/detail/calibration/lanes.hpp"
#include "hypersample/capture/floor.hpp"

namespace hypersample::detail::calibration {

struct TimedPose {
  double time = 0;
  std::vector<Vec3<double>> points;  ///< the preset's landmarks, NaN if unknown
};

/// The new world, in the old. Its origin is on the floor below the people, and `first` stands on
/// its negative y axis.
struct Stage {
  Vec3<double> origin;
  Mat3<double> axes;
  bool sees_floor = false;

  /// `finder` has the cameras, and `size` is the people's against the preset's.
  Stage(FloorFinder finder, std::span<const TimedPose> poses, const Camera<double>& first,
        double size) {
    double count = 0;
    double drop = 0;  // from the points to the floor, if everybody stands
    for (const auto& [time, points] : poses) {
      finder.add_pose(calibrating_body.skeleton(), points, time);
      for (int k = 0; k < sketch_points; ++k) {
        if (is_known(points[k])) origin += points[k], drop += size * standing_point(k).y, ++count;
      }
    }
    origin = (1 / count) * origin;
    const auto [up, level] = finder.floor().value_or(Floor{-transposed(first.rotation).y});
    sees_floor = level.has_value();
    origin += (level ? *level - dot(origin, up) : -drop / count) * up;
    const Vec3<double> across = cross(origin - first.position(), up);
    const Vec3<double> x = norm(across) > 1e-6 ? normalised(across) : perpendicular(up);
    axes = {x, cross(up, x), up};
  }

  /// In the new world, whose lengths are the old ones times `scale`.
  [[nodiscard]] Camera<double> place(Camera<double> camera, double scale) const {
    camera.translation = scale * camera.to_camera(origin);
    camera.rotation = camera.rotation * axes;
    return camera;
  }
};

/// What a lone camera at the origin suggests of a person of the preset's size.
inline std::vector<TimedPose> poses_of(const Lane& lane) {
  std::vector<TimedPose> poses;
  for (int i = 0; i < std::ssize(lane.poses); ++i) {
    const RoughPose& rough = lane.poses[i];
    if (rough.trail < 0) continue;
    std::vector<Vec3<double>> points(sketch_points, {NAN, NAN, NAN});
    for (int k = 0; k < LevelView::points; ++k) {
      if (rough.has(k)) points[human_landmark(view_points[k])] = cast<double>(rough.points[k]);
    }
    poses.push_back({lane.first + i * lane.step, std::move(points)});
  }
  return poses;
}

}  // namespace hypersample::detail::calibration
