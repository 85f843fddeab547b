// What goes over the link. Both ends are little-endian and lay these out alike.
#pragma once

#include <array>
#include <cstdint>

#include "hypersample/body/human.hpp"
#include "hypersample/camera/camera.hpp"

namespace messages {

inline constexpr int views = 3, keypoints = 26, most_people = 2;
inline constexpr int coordinates = 3 * hs::human_size.landmarks;

/// Sent once, before the frames.
using Cameras = std::array<hs::Camera<float>, views>;

struct Frame {
  double time = 0;                           ///< seconds
  std::array<std::int32_t, views> people{};  ///< in each view
  /// HALPE-26: x, y, score per keypoint, one person after another.
  std::array<std::array<float, 3 * keypoints * most_people>, views> detections{};
};

/// The elbows, wrists, knees and ankles in one image, relative to the hips.
using Features = std::array<float, 16>;

/// One per frame.
struct Reply {
  std::uint32_t instructions = 0;
  std::uint32_t good = 0;                   ///< 1 if the values hold
  std::array<float, coordinates> values{};  ///< metres; `predict` uses the first few
};

}  // namespace messages
