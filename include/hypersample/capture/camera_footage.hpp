// One camera's keypoints over a take, on the camera's own clock.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/capture/footage.hpp"

namespace hypersample {

struct CameraFootage {
  Camera<double> camera;  ///< its pose is ignored; if the lens is not known, so is all but its size
  bool known_lens = false;
  std::vector<double> times;  ///< seconds, rising: one for each frame
  /// A frame's people, as x, y, score for each point of the layout; valid until the next call.
  std::function<std::span<const float>(int frame)> read;
};

/// One view of `footage`, with the frames that it really took.
inline CameraFootage camera_footage(const KeypointFootage& footage, int view,
                                    const Camera<double>& camera, bool known_lens) {
  CameraFootage own{camera, known_lens, {}, {}};
  std::vector<int> frames;
  for (int frame = 0; frame < footage.frames[view]; ++frame) {
    const std::optional<double> taken = footage.taken(view, frame);
    if (!taken) continue;
    frames.push_back(frame);
    own.times.push_back(*taken / footage.rate);
  }
  own.read = [read = footage.read, view, frames = std::move(frames)](int i) {
    return read(view, frames[i]);
  };
  return own;
}

}  // namespace hypersample
