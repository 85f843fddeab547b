// Puts a stream of keypoints from cameras with time offsets onto one clock.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/body/skeleton.hpp"
#include "hypersample/capture/keypoint_sample.hpp"
#include "hypersample/multiview/sides.hpp"

namespace hypersample {

/// What to do with one camera's frames.
struct CameraCorrection {
  /// The camera's frame `f + offset` shows the instant of frame `f`: -3 is 3 frames early.
  double offset = 0;
  bool left_out = false;
};

namespace detail {

/// Moves the people of one image part of the way to where they are in a neighbouring frame.
class KeypointBlender {
 public:
  template <class S>
  KeypointBlender(const Skeleton<S>& skeleton, const KeypointLayout& layout)
      : points_(layout.size()) {
    for (int k = 0; k < layout.size(); ++k) {
      const int own = skeleton.find_landmark(layout.points[k]);
      const int mirror = own < 0 ? -1 : skeleton.landmarks[own].mirror;
      if (mirror < 0) continue;
      points_[k].mirror = layout.find(skeleton.landmarks[mirror].name.view());
      points_[k].group = skeleton.landmarks[own].group;
    }
  }

  /// Somebody who is not in the `other` frame stays where they are.
  void blend(std::span<float> people, std::span<const float> other, float share) {
    const std::size_t stride = 3 * points_.size();
    for (std::size_t i = 0; stride > 0 && i + stride <= people.size(); i += stride) {
      const float* same = nullptr;
      float least = 0.35F * extent(&people[i]);
      for (std::size_t j = 0; j + stride <= other.size(); j += stride) {
        const float distance = pair_up(&people[i], &other[j]);
        if (distance < least) same = &other[j];
        least = std::min(least, distance);
      }
      if (same != nullptr) move(&people[i], same, share);
    }
  }

 private:
  static bool seen(const float* point) {
    return point[2] > 0 && std::isfinite(point[0] + point[1]);
  }
  static float distance(const float* a, const float* b) {
    return seen(a) && seen(b) ? std::sqrt(square(a[0] - b[0]) + square(a[1] - b[1])) : NAN;
  }

  [[nodiscard]] float extent(const float* person) const {
    const float* first = nullptr;
    float longest = 0;
    for (const float* point = person; point != person + 3 * points_.size(); point += 3) {
      if (!seen(point)) continue;
      if (first == nullptr) first = point;
      longest = std::max(distance(first, point), longest);
    }
    return longest;
  }

  /// Settles the sides, and returns the mean distance; NaN without a keypoint in common.
  float pair_up(const float* person, const float* other) {
    const auto cost = [&](int k, int j) { return distance(person + 3 * k, other + 3 * j); };
    match_sides(points_, cost, sources_);
    float sum = 0;
    float count = 0;
    motion_ = {};
    for (int k = 0; k < std::ssize(points_); ++k) {
      const float* to = other + 3 * sources_[k];
      if (!seen(person + 3 * k) || !seen(to)) continue;
      sum += cost(k, sources_[k]);
      motion_ = motion_ + Vec2<float>{to[0] - person[3 * k], to[1] - person[3 * k + 1]};
      ++count;
    }
    if (count == 0) return NAN;
    motion_ = (1 / count) * motion_;
    return sum / count;
  }

  void move(float* person, const float* other, float share) {
    pair_up(person, other);
    for (int k = 0; k < std::ssize(points_); ++k) {
      float* point = person + 3 * k;
      const float* to = other + 3 * sources_[k];
      if (!seen(point)) continue;
      if (seen(to)) {
        for (int i = 0; i < 3; ++i) point[i] += share * (to[i] - point[i]);
      } else {
        point[0] += share * motion_.x;
        point[1] += share * motion_.y;
      }
    }
  }

  std::vector<Landmark> points_;  // the layout's, with their mirrors and groups
  std::vector<int> sources_;
  Vec2<float> motion_;  // pixels: the mean of the last pair
};

}  // namespace detail

/// A source of `Detections` with each camera's offset taken out, and nobody in the cameras that are
/// left out or have no frame for the instant. While its own frames rise it reads each of the
/// source's once, in order, and no further ahead than the largest offset, rounded up.
template <class Read>
class Synchronised {
 public:
  /// `read(frame)` gives `Detections` for frames from 0 to `frames - 1`.
  template <class S>
  Synchronised(Read read, int frames, std::vector<CameraCorrection> corrections,
               const Skeleton<S>& skeleton, const KeypointLayout& layout)
      : read_(std::move(read)),
        frames_(frames),
        corrections_(std::move(corrections)),
        blender_(skeleton, layout) {
    for (const CameraCorrection& correction : corrections_) {
      require(std::abs(correction.offset) < 1e6, "a time offset is not a number of frames");
      behind_ = std::max(static_cast<int>(std::ceil(-correction.offset)), behind_);
      ahead_ = std::max(static_cast<int>(std::ceil(correction.offset)), ahead_);
    }
    window_.resize(behind_ + ahead_ + 1, {-1, {}});
  }

  /// Valid until the next call.
  const KeypointFrame& operator()(int frame) {
    for (int f = std::max(frame - behind_, 0); f <= std::min(frame + ahead_, frames_ - 1); ++f) {
      auto& [number, detections] = window_[f % window_.size()];
      if (number != f) copy_detections(read_(f), detections);
      require(detections.size() == corrections_.size(), "a frame lacks one entry per camera");
      number = f;
    }
    result_.resize(corrections_.size());
    for (std::size_t view = 0; view < result_.size(); ++view) {
      const double time = frame + corrections_[view].offset;
      const auto nearest = static_cast<int>(std::lround(time));
      const auto values = entry(nearest, view);
      result_[view].assign(values.begin(), values.end());
      if (time == nearest) continue;
      blender_.blend(result_[view], entry(time > nearest ? nearest + 1 : nearest - 1, view),
                     static_cast<float>(std::abs(time - nearest)));
    }
    return result_;
  }

 private:
  [[nodiscard]] std::span<const float> entry(int frame, std::size_t view) const {
    if (frame < 0 || frame >= frames_ || corrections_[view].left_out) return {};
    return window_[frame % window_.size()].second[view];
  }

  Read read_;
  int frames_, behind_ = 0, ahead_ = 0;
  std::vector<CameraCorrection> corrections_;
  detail::KeypointBlender blender_;
  std::vector<std::pair<int, KeypointFrame>> window_;
  KeypointFrame result_;
};

}  // namespace hypersample
