// One frame's detections as rays, with whom each belongs to.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "hypersample/multiview/keypoint_reader.hpp"

namespace hypersample {

/// One position per landmark, NaN where unknown.
template <class S>
using Points = std::vector<Eigen::Vector3<S>>;

/// Per view, the index of one person's detection, or -1.
using Picks = std::vector<int>;

inline int count_views(const Picks& picks) {
  return static_cast<int>(std::ranges::count_if(picks, [](int pick) { return pick >= 0; }));
}

/// The mean distance between two sets of landmarks, whichever side is which.
template <class S>
S mean_distance(const Skeleton<S>& skeleton, const Points<S>& a, const Points<S>& b) {
  S sum = 0;
  S count = 0;
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const int mirror = skeleton.landmarks[k].mirror < 0 ? k : skeleton.landmarks[k].mirror;
    const S distance = std::fmin((a[k] - b[k]).norm(), (a[k] - b[mirror]).norm());
    if (std::isnan(distance)) continue;
    sum += distance;
    ++count;
  }
  return count > 0 ? sum / count : std::numeric_limits<S>::infinity();
}

template <class S>
class CrowdViews {
 public:
  /// Of one view's detections, only the first so many are looked at.
  static constexpr int max_detections = 64;

  struct Detection {
    Storage<Sighting<S>> rays;  ///< per landmark
    bool taken = false;
  };

  template <class Cameras>
  CrowdViews(const Cameras& cameras, const KeypointLayout& layout, const KeypointOptions& options)
      : reader(cameras, layout, options), views_(reader.rig.size()) {
    for (const Camera<S>& camera : reader.rig) origins_.push_back(camera.position());
  }

  void read(const Skeleton<S>& skeleton, const Detections auto& detections) {
    reader.attach(skeleton);
    full_precision_ = 1 / square(static_cast<S>(reader.options.deviation) * skeleton.scale);
    for (int v = 0; v < size(); ++v) {
      views_[v].resize(std::min(reader.people(detections, v), max_detections));
      for (int i = 0; i < views_[v].size(); ++i) {
        reader.read(detections, v, i, views_[v][i].rays);
        views_[v][i].taken = false;
      }
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(views_.size()); }
  [[nodiscard]] const Vec3<S>& origin(int view) const { return origins_[view]; }
  Storage<Detection>& operator[](int view) { return views_[view]; }
  const Storage<Detection>& operator[](int view) const { return views_[view]; }

  /// From 0 for a missing keypoint to 1 for a confident one.
  [[nodiscard]] S trust(const Sighting<S>& ray) const {
    return std::sqrt(ray.precision / full_precision_);
  }

  /// The mean distance of `points` from a detection's rays, whichever side is which and counting
  /// none as more than `limit`. A fragment counts as further off than a whole person.
  [[nodiscard]] S distance(const Skeleton<S>& skeleton, const Points<S>& points, int view,
                           int index, S limit) const {
    S sum = limit / 2;
    S total = S(0.5);
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const Sighting<S>& ray = views_[view][index].rays[k];
      if (ray.precision == 0 || !points[k].allFinite()) continue;
      S squared = square(limit);
      for (const int side : {k, skeleton.landmarks[k].mirror}) {
        if (side < 0) continue;
        const Vec3<S> relative = from_eigen(points[side]) - origins_[view];
        if (dot(relative, ray.direction) > 0) squared = min(squared, ray.squared_offset(relative));
      }
      sum += trust(ray) * std::sqrt(squared);
      total += trust(ray);
    }
    return sum / total;
  }

  KeypointReader<S, dynamic, dynamic> reader;

 private:
  std::vector<Storage<Detection>> views_;
  std::vector<Vec3<S>> origins_;
  S full_precision_ = 1;
};

}  // namespace hypersample
