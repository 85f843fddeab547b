// Puts a stream of keypoints from cameras with time offsets onto one clock.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/footage.hpp"

namespace hypersample {

/// `CorrectedKeypoints` for a source that gives all cameras at once. While its own frames rise it
/// reads each of the source's once, in order, and no further ahead than the largest offset, rounded
/// up. It holds the frames between the earliest camera's and the latest's.
template <class Read>
class Synchronised {
 public:
  /// `read(frame)` gives `Detections` for frames from 0 to `frames - 1`.
  template <class S>
  Synchronised(Read read, int frames, const std::vector<CameraCorrection>& corrections,
               const Skeleton<S>& skeleton, const KeypointLayout& layout)
      : read_(std::move(read)),
        frames_(frames),
        corrected_({0, std::vector(corrections.size(), frames),
                    [held = held_](int view, int frame) -> auto& { return (*held)[frame][view]; }},
                   corrections, skeleton, layout) {}

  /// Valid until the next call.
  const KeypointFrame& operator()(int frame) {
    double earliest = frame;
    double latest = frame;
    for (int view = 0; view < corrected_.size(); ++view) {
      const double own = corrected_.clock(view).frame_at(frame).value_or(frame);
      earliest = std::min(own, earliest);
      latest = std::max(own, latest);
    }
    const auto first = static_cast<int>(std::max(earliest, 0.0));
    const auto last = static_cast<int>(std::min(std::ceil(latest), frames_ - 1.0));
    if (first < first_) held_->clear();
    held_->erase(held_->begin(), held_->lower_bound(first));
    first_ = first;
    for (int next = held_->empty() ? first : held_->rbegin()->first + 1; next <= last; ++next) {
      copy_detections(read_(next), (*held_)[next]);
      require(std::ssize((*held_)[next]) == corrected_.size(),
              "a frame lacks one entry per camera");
    }
    return corrected_(frame);
  }

 private:
  Read read_;
  int frames_, first_ = 0;
  std::shared_ptr<std::map<int, KeypointFrame>> held_ =
      std::make_shared<std::map<int, KeypointFrame>>();
  CorrectedKeypoints corrected_;
};

}  // namespace hypersample
