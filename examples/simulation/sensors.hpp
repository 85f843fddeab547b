// What inertial sensors and a depth camera report of the actor.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "hypersample/likelihood/orientations.hpp"
#include "simulation/take.hpp"

namespace simulation {

/// From the sensors' frame of reference, whose z is up, to the actor's world.
inline const hs::Quat<float> imu_world = hs::turn_between<float>({0, 0, 1}, {0, 1, 0});

/// On the pelvis, the head, the forearms and the shins, each strapped on at any angle.
inline std::vector<hs::Imu> six_imus(const hs::Skeleton<float>& skeleton) {
  std::vector<hs::Imu> imus;
  hs::Random random(7);
  for (const char* part : {"Pelvis", "Head", "LForearm", "RForearm", "LShin", "RShin"}) {
    imus.push_back({skeleton.find_part(part), hs::from_chart(random.normal3<float>())});
  }
  return imus;
}

/// Per axis, each sensor sits 2 degrees off its mount and shakes by 1. Its heading drifts by up
/// to 5.
inline std::vector<Eigen::Quaternionf> read_imus(const Take& take, std::span<const hs::Imu> imus,
                                                 int frame) {
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  HumanKinematics kinematics;
  const hs::PlacedPose<float> pose = kinematics.place(skeleton, take.pose(frame));
  std::vector<Eigen::Quaternionf> readings;
  for (const hs::Imu& imu : imus) {
    hs::Random lasting = hs::Random(take.options().seed).fork(100 + imu.part);
    const hs::Vec3<float> shake = 0.017F * lasting.fork(frame).normal3<float>();
    const hs::Vec3<float> slip = 0.035F * lasting.normal3<float>();
    const float phase = 6.3F * lasting.uniform<float>();
    const float drift = 0.09F * std::sin(0.3F * static_cast<float>(take.time(frame)) + phase);
    const hs::Quat<float> part = hs::AnyQuat<float>(to_eigen(pose.frames[imu.part].axes));
    readings.push_back(to_eigen(hs::turn_about<float>({0, 0, 1}, drift) * inverse(imu_world) *
                                part * retract(imu.mount, slip + shake)));
  }
  return readings;
}

/// The nearest surface at every fourth pixel, with 1 cm of noise along the ray: the actor, as rows
/// of spheres, or the floor. NaN where there is neither.
inline std::vector<Eigen::Vector3f> depth_points(const Take& take, const hs::Camera<float>& camera,
                                                 int frame) {
  constexpr int pitch = 4;
  constexpr float spacing = 0.02F;  // metres between spheres
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  HumanKinematics kinematics;
  const hs::PlacedPose<float> pose = kinematics.place(skeleton, take.pose(frame));
  const hs::Vec3<float> origin = camera.position();
  const int columns = camera.width / pitch;
  const int rows = camera.height / pitch;

  std::vector<hs::Vec3<float>> rays;
  std::vector<float> ranges;
  for (int i = 0; i < columns * rows; ++i) {
    const hs::Vec2<int> pixel{pitch * (i % columns), pitch * (i / columns)};
    const hs::Vec3<float> ray = normalised(camera.ray(hs::cast<float>(pixel)).direction);
    rays.push_back(ray);
    ranges.push_back(ray.y < 0 ? -origin.y / ray.y : std::numeric_limits<float>::quiet_NaN());
  }
  const auto draw = [&](const hs::Vec3<float>& centre, float radius) {
    const hs::Vec3<float> relative = centre - origin;
    const auto [x, y] = hs::cast<int>((1.F / pitch) * camera.project(centre));
    const int reach = 2 + static_cast<int>(camera.focal.x * radius / norm(relative) / pitch);
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, rows - 1); ++row) {
      for (int at = std::max(x - reach, 0); at <= std::min(x + reach, columns - 1); ++at) {
        const int i = row * columns + at;
        const float along = dot(relative, rays[i]);
        const float inside = radius * radius - dot(relative, relative) + along * along;
        if (inside > 0) ranges[i] = std::fmin(ranges[i], along - std::sqrt(inside));
      }
    }
  };
  for (const hs::Capsule& capsule : skeleton.capsules) {
    const hs::Vec3<float> axis = pose.sites[capsule.end] - pose.sites[capsule.start];
    const int steps = 1 + static_cast<int>(norm(axis) / spacing);
    for (int step = 0; step <= steps; ++step) {
      const float along = static_cast<float>(step) / static_cast<float>(steps);
      draw(pose.sites[capsule.start] + along * axis,
           std::lerp(skeleton.sites[capsule.start].radius, skeleton.sites[capsule.end].radius,
                     along));
    }
  }

  hs::Random random = hs::Random(take.options().seed).fork(200).fork(frame);
  std::vector<Eigen::Vector3f> points(rays.size());
  for (std::size_t i = 0; i < rays.size(); ++i) {
    points[i] = to_eigen(origin + (ranges[i] + 0.01F * random.in_cube<float>().x) * rays[i]);
  }
  return points;
}

}  // namespace simulation
