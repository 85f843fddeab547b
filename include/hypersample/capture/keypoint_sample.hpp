// The part of a recording's keypoints that its conventions are worked out from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hypersample/image/keypoints.hpp"

namespace hypersample {

/// `Detections` that own their numbers.
using KeypointFrame = std::vector<std::vector<float>>;

inline void copy_detections(const Detections auto& from, KeypointFrame& to) {
  to.resize(std::ranges::size(from));
  for (std::size_t view = 0; view < to.size(); ++view) {
    to[view].resize(value_count(from[view]));
    for (int i = 0; float& value : to[view]) value = static_cast<float>(value_at(from[view], i++));
  }
}

/// Runs of consecutive frames.
struct KeypointSample {
  double rate = 0;           ///< frames per second
  std::vector<int> numbers;  ///< rising: each frame's number in the recording
  std::vector<KeypointFrame> frames;

  [[nodiscard]] int size() const { return static_cast<int>(frames.size()); }

  void add(int number, const Detections auto& detections) {
    numbers.push_back(number);
    copy_detections(detections, frames.emplace_back());
  }

  /// The frame of that number, or null; it saves reading a frame twice.
  [[nodiscard]] const KeypointFrame* find(int number) const {
    const auto found = std::ranges::lower_bound(numbers, number);
    return found != numbers.end() && *found == number ? &frames[found - numbers.begin()] : nullptr;
  }
};

/// The number of cameras that report a keypoint.
inline int occupied_views(const Detections auto& detections) {
  return static_cast<int>(std::ranges::count_if(detections, [](const auto& values) {
    for (int i = 2; i < value_count(values); i += 3) {
      if (value_at(values, i) > 0) return true;
    }
    return false;
  }));
}

/// Takes a run of 90 frames (1.5 s above 60 Hz) from each quarter of a recording, and so the whole
/// of a short one. A run starts where two cameras see somebody, or failing that where one does.
/// `read(frame)` gives `Detections`; it is called with rising frames, once at most for each.
template <class Read>
KeypointSample sample_keypoints(int frames, double rate, Read&& read) {
  constexpr std::int64_t runs = 4;
  const int length = rate > 60 ? static_cast<int>(1.5 * std::min(rate, 480.0)) : 90;
  KeypointSample sample{rate, {}, {}};
  for (int run = 0; run < runs; ++run) {
    const int start = sample.size();
    const auto end = static_cast<int>(frames * (run + 1) / runs);
    int best = 0;
    for (auto frame = static_cast<int>(frames * run / runs); frame < end; ++frame) {
      const auto& detections = read(frame);
      const int views = std::min(occupied_views(detections), 2);
      if (views > best && sample.size() - start == length) {
        sample.numbers.resize(start);
        sample.frames.resize(start);
      }
      best = std::max(views, best);
      if (best > 0 && sample.size() - start < length) sample.add(frame, detections);
      if (sample.size() - start == length && (best == 2 || std::ranges::size(detections) < 2))
        break;
    }
  }
  return sample;
}

}  // namespace hypersample
