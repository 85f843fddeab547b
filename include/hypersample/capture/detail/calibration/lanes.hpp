// The 3D poses that one view alone suggests, at even steps in time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "hypersample/body/human_lifter.hpp"
#include "hypersample/capture/detail/calibration/film.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/multiview/lifter.hpp"

namespace hypersample::detail::calibration {

/// On the camera's axes, for a body of scale 1.
struct RoughPose {
  int trail = -1;            ///< none if nobody is seen
  LevelView::Rays points{};  ///< zero if missing

  [[nodiscard]] bool has(int k) const { return dot(points[k], points[k]) > 0; }
  [[nodiscard]] Vec3<float> shoulders() const { return 0.5F * (points[0] + points[1]); }
};

/// Trails that follow one another in time, and so most likely one person.
struct Lane {
  double first = 0, step = 0;
  std::vector<RoughPose> poses;

  [[nodiscard]] double last() const { return first + step * static_cast<double>(poses.size()); }
  /// The nearest, or null.
  [[nodiscard]] const RoughPose* at(double time) const {
    const auto i = std::lround((time - first) / step);
    return i >= 0 && i < std::ssize(poses) && poses[i].trail >= 0 ? &poses[i] : nullptr;
  }
};

class PoseLifter {
 public:
  explicit PoseLifter(const Camera<double>& lens) : lens_(lens.cast<float>()) {
    for (int k = 0; k < LevelView::points; ++k) sources_[k] = human_landmark(view_points[k]);
  }

  [[nodiscard]] RoughPose operator()(const Sketch& sketch, int trail) const {
    RoughPose pose{trail, rays_of(sketch)};
    if (!pose.has(0)) return {};
    const auto view = pose.has(hip) ? LevelView::of(pose.points, {0, -1, 0}, false) : std::nullopt;
    if (!view) return as_bust(pose);
    const Lift lifted = lift(human_lifter, *view).mean;
    for (int k = 0; Vec3<float> & point : pose.points) {
      const float ahead = dot(point, view->sight);
      const float depth = lifted.breadth() / view->spread + lifted.depth(k++);
      point = ahead > 0.1F ? (depth / ahead) * point : Vec3<float>{};
    }
    return pose;
  }

 private:
  static constexpr int hip = 6, first_of_head = 18;
  static constexpr std::array trunk_points{0, 1, hip, hip + 1};

  // With no hips in view, the head and shoulders are taken as rigid: the affine map from the
  // preset's to the rays gives their size and facing. The arms are put at the shoulders' depth.
  [[nodiscard]] RoughPose as_bust(RoughPose pose) const {
    std::vector<int> rigid{0, 1};
    for (int k = first_of_head; k < LevelView::points; ++k) {
      if (pose.has(k)) rigid.push_back(k);
    }
    if (rigid.size() < 5) return {};
    Vec3<float> sight;
    Vec3<float> centre;
    for (const int k : rigid) {
      sight += pose.points[k];
      centre += (1 / static_cast<float>(rigid.size())) * standing_point(sources_[k]);
    }
    sight = normalised(sight);
    const Vec3<float> right = perpendicular(sight);
    Sym3<float> normal = Sym3<float>::isotropic(1e-4F);
    std::array<Vec3<float>, 2> rows;
    for (const int k : rigid) {
      const Vec3<float> own = standing_point(sources_[k]) - centre;
      normal += Sym3<float>::outer(own, own);
      rows[0] += dot(pose.points[k], right) * own;
      rows[1] += dot(pose.points[k], cross(sight, right)) * own;
    }
    for (Vec3<float>& row : rows) row = Ldl3<float>(normal).inverse() * row;
    const Vec3<float> away = cross(rows[0], rows[1]);
    if (!std::isnormal(norm(away))) return {};
    for (int k = 0; k < LevelView::points; ++k) {
      const int like = k < first_of_head ? k % 2 : k;
      const float depth = dot(normalised(away), standing_point(sources_[like]) - centre);
      pose.points[k] = (1 / std::sqrt(norm(away)) + depth) * pose.points[k];
    }
    return pose;
  }

  // A missing shoulder or hip is behind its twin, as in a profile.
  [[nodiscard]] LevelView::Rays rays_of(const Sketch& sketch) const {
    LevelView::Rays rays;
    for (int k = 0; k < LevelView::points; ++k) {
      int source = sources_[k];
      if (sketch.weights[source] == 0 && std::ranges::count(trunk_points, k) > 0)
        source = other_side(source);
      if (sketch.weights[source] == 0) continue;
      const PixelRay<float> ray = lens_.ray(sketch.pixels[source]);
      if (ray.valid) rays[k] = ray.direction;
    }
    return rays;
  }

  Camera<float> lens_;
  std::array<int, LevelView::points> sources_{};
};

/// The most active trails, each in the first lane that is free, as far as a budget of poses goes.
inline std::vector<Lane> lift_lanes(const Film& film, const Camera<double>& lens) {
  constexpr std::size_t most_lanes = 4;
  int budget = 2400;
  const double step = std::clamp((film.last - film.first) / 120, 0.04, 0.1);
  const auto place = [&](double time) { return std::lround((time - film.first) / step); };
  const PoseLifter lifter(lens);
  std::vector<Lane> lanes;
  for (int t = 0; t < std::ssize(film.trails) && budget > 0; ++t) {
    const Trail& trail = film.trails[t];
    const auto from = place(trail.times.front());
    const auto to = place(trail.times.back()) + 1;
    auto lane = std::ranges::find_if(lanes, [&](const Lane& own) {
      const auto used = std::count_if(own.poses.begin() + from, own.poses.begin() + to,
                                      [](const RoughPose& pose) { return pose.trail >= 0; });
      return 5 * used <= to - from;
    });
    if (lane == lanes.end()) {
      if (lanes.size() == most_lanes || trail.activity < 0.03 * film.activity()) continue;
      lane = lanes.insert(lane, {film.first, step, std::vector<RoughPose>(place(film.last) + 1)});
    }
    for (auto i = from; i < to; ++i) {
      const auto sketch = trail.at(film.first + step * static_cast<double>(i));
      if (!sketch || lane->poses[i].trail >= 0) continue;
      lane->poses[i] = lifter(*sketch, t);
      --budget;
    }
  }
  return lanes;
}

}  // namespace hypersample::detail::calibration
