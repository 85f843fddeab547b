// Interpolates between two frames of one camera's keypoints.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/body/skeleton.hpp"
#include "hypersample/multiview/sides.hpp"

namespace hypersample::detail {

/// A layout's points, with the mirrors and groups that the body gives them. The site is negative
/// where the body has no such landmark.
template <class S>
std::vector<Landmark> layout_points(const Skeleton<S>& skeleton, const KeypointLayout& layout) {
  std::vector<Landmark> points(layout.size());
  for (int k = 0; k < layout.size(); ++k) {
    const int own = skeleton.find_landmark(layout.points[k]);
    points[k].site = own < 0 ? -1 : skeleton.landmarks[own].site;
    const int mirror = own < 0 ? -1 : skeleton.landmarks[own].mirror;
    if (mirror < 0) continue;
    points[k].mirror = layout.find(skeleton.landmarks[mirror].name.view());
    points[k].group = skeleton.landmarks[own].group;
  }
  return points;
}

/// Moves the people of one image part of the way to where they are in a neighbouring frame.
class KeypointBlender {
 public:
  explicit KeypointBlender(std::vector<Landmark> points) : points_(std::move(points)) {}

  [[nodiscard]] const std::vector<Landmark>& points() const { return points_; }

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

}  // namespace hypersample::detail
