// One camera's keypoints over a take, on the camera's own clock.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "hypersample/camera/camera.hpp"

namespace hypersample {

struct CameraFootage {
  Camera<double> camera;  ///< its pose is ignored; if the lens is not known, so is all but its size
  bool known_lens = false;
  std::vector<double> times;  ///< seconds, rising: one for each frame
  /// A frame's people, as x, y, score for each point of the layout; valid until the next call.
  std::function<std::span<const float>(int frame)> read;
};

}  // namespace hypersample
