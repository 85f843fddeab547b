// A person who walks a closed curve and gestures. The world is in metres, with y up and the floor
// at zero.
#pragma once

#include <cmath>
#include <numbers>
#include <string_view>

#include "hypersample/body/human.hpp"
#include "hypersample/body/kinematics.hpp"
#include "hypersample/math/random.hpp"

namespace simulation {

using HumanBody = hs::Body<float, hs::human_size>;
using HumanPose = hs::Pose<float, hs::human_size.parts>;
using HumanKinematics = hs::Kinematics<float, hs::human_size>;

/// The human preset with every shape parameter drawn at `spread` times its prior deviation.
inline HumanBody random_body(hs::Random random, float spread) {
  HumanBody body = hs::human_body();
  const auto shape = body.skeleton().shape;
  body.reshape([&](int k) {
    return spread * shape[k].deviation * (k == 0 ? 0.5F : 1) * random.in_cube<float>().x;
  });
  return body;
}

namespace detail {

inline constexpr double full_turn = 2 * std::numbers::pi;

inline hs::Quat<float> pitch(double angle) {
  return hs::turn_about<float>({1, 0, 0}, static_cast<float>(angle));
}
inline hs::Quat<float> yaw(double angle) {
  return hs::turn_about<float>({0, 1, 0}, static_cast<float>(angle));
}
inline hs::Quat<float> roll(double angle) {
  return hs::turn_about<float>({0, 0, 1}, static_cast<float>(angle));
}

/// Rises smoothly from 0 to 1 and back, over `duration` seconds from `start` in every `period`.
inline double episode(double time, double start, double duration, double period) {
  const double part = (std::fmod(time, period) - start) / duration;
  return part > 0 && part < 1 ? hs::square(std::sin(std::numbers::pi * part)) : 0;
}

/// Poses one side as if it were the left, and mirrors the result if it is the right.
inline void pose_limbs(const hs::Skeleton<float>& skeleton, std::string_view side, double time,
                       double stride, HumanPose& pose) {
  const bool left = side == "L";
  const auto set = [&](std::string_view part, const hs::Quat<float>& q) {
    pose.rotations[skeleton.find_part(hs::Name(side, part).view())] =
        left ? q : hs::Quat<float>{q.w, {q.v.x, -q.v.y, -q.v.z}};
  };
  const double phase = left ? stride : stride + std::numbers::pi;
  const double swing = std::sin(phase);
  set("Thigh", pitch(-0.15 - 0.35 * swing) * roll(0.03));
  set("Shin", pitch(0.12 + 0.9 * std::pow((1 + std::cos(phase + 0.4)) / 2, 3)));
  set("Foot", pitch(-0.05 - 0.18 * std::sin(phase - 0.5)));

  // The right arm waves and the left reaches ahead.
  const double wave = left ? 0 : episode(time, 1, 2.5, 7);
  const double reach = left ? episode(time, 3, 2, 5.5) : 0;
  const double flexion = 0.35 * swing * (1 - wave - reach) - 1.2 * reach - 0.7 * wave;
  const double elbow = 0.5 - 0.2 * swing + wave * (1 + 0.35 * std::sin(9 * time));
  // The preset's elbow hinge lies 30 degrees off the upper arm's x axis.
  set("UpperArm", roll(0.2 + wave) * pitch(flexion) * yaw(-0.52 + 0.5 * wave));
  set("Forearm", hs::turn_about<float>({-0.8660254F, 0, 0.5F}, static_cast<float>(elbow)));
}

}  // namespace detail

/// The pose at any `time` from zero on, in seconds. The root stays within 1.2 m of the y axis and
/// moves at about 0.8 m/s.
inline HumanPose walking_pose(const hs::Skeleton<float>& skeleton, double time) {
  using detail::pitch;
  using detail::roll;
  using detail::yaw;
  constexpr double long_radius = 1.2;
  constexpr double short_radius = 0.9;
  const double lap = 0.75 * time;
  const double stride = detail::full_turn * 0.85 * time;
  const double heading = std::atan2(long_radius * std::cos(lap), -short_radius * std::sin(lap));
  const double height = 0.89 * static_cast<double>(skeleton.scale) + 0.015 * std::cos(2 * stride);
  const double stoop = detail::episode(time, 5.5, 2, 9);

  HumanPose pose = HumanPose::typical(
      skeleton, {hs::cast<float>(hs::Vec3<double>{long_radius * std::sin(lap), height,
                                                  short_radius * std::cos(lap)}),
                 yaw(heading - 0.08 * std::sin(stride)) * roll(0.03 * std::cos(stride))});
  pose.rotations[skeleton.find_part("Abdomen")] =
      pitch(0.08 + 0.35 * stoop) * yaw(0.1 * std::sin(stride));
  pose.rotations[skeleton.find_part("Chest")] =
      pitch(-0.04 + 0.1 * stoop) * yaw(0.04 * std::sin(stride));
  pose.rotations[skeleton.find_part("Head")] =
      yaw(0.4 * std::sin(1.1 * time)) * pitch(0.1 + 0.1 * std::sin(1.7 * time));
  detail::pose_limbs(skeleton, "L", time, stride, pose);
  detail::pose_limbs(skeleton, "R", time, stride, pose);
  return pose;
}

}  // namespace simulation
