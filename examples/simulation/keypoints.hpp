// What a 2D keypoint detector reports, with its usual faults.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/body/layouts.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/math/random.hpp"

namespace simulation {

struct KeypointNoise {
  float deviation = 0.015F;         ///< metres at the joint, per image axis
  float outlier_chance = 0.02F;     ///< per keypoint
  float outlier_deviation = 0.25F;  ///< metres at the joint
  float gap_chance = 0.03F;         ///< per keypoint
  float swap_chance = 0.02F;        ///< of left for right, per view and group of landmarks

  static constexpr KeypointNoise none() { return {0, 0, 0, 0, 0}; }
};

/// Appends x, y, score for each point of `layout`; 0, 0, 0 for one that is missed or out of view.
inline void detect_person(const hs::Camera<float>& camera, const hs::PlacedPose<float>& pose,
                          const hs::KeypointLayout& layout, const KeypointNoise& noise,
                          hs::Random random, std::vector<float>& detections) {
  std::array<bool, hs::Skeleton<float>::max_groups> swapped{};
  for (bool& group : swapped) group = random.uniform<float>() < noise.swap_chance;

  const auto detect = [&](int index) -> hs::Vec3<float> {
    if (index < 0 || random.uniform<float>() < noise.gap_chance) return {};
    const hs::Landmark& landmark = pose.skeleton->landmarks[index];
    if (landmark.mirror >= 0 && swapped[landmark.group]) index = landmark.mirror;
    const bool outlier = random.uniform<float>() < noise.outlier_chance;
    const float deviation = outlier ? noise.outlier_deviation : noise.deviation;
    const hs::Vec3<float> point =
        camera.to_camera(pose.landmark(index)) + deviation * random.normal3<float>();
    const auto [x, y] = camera.to_pixel(point);
    const bool in_view = camera.faces(point) && x >= 0 && x < static_cast<float>(camera.width) &&
                         y >= 0 && y < static_cast<float>(camera.height);
    // The two ranges of scores overlap, so that no threshold removes the outliers.
    const float score = (outlier ? 0.55F : 0.7F) + 0.3F * random.uniform<float>();
    return in_view ? hs::Vec3<float>{x, y, score} : hs::Vec3<float>{};
  };
  for (const std::string_view name : layout.points) {
    const auto [x, y, score] = detect(pose.skeleton->find_landmark(name));
    detections.insert(detections.end(), {x, y, score});
  }
}

}  // namespace simulation
