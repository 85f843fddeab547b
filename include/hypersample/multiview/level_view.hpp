// One camera's keypoints of a person, freed of the lens and of the place in the image: what a
// regressor of depths is given.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "hypersample/math/rotation.hpp"

namespace hypersample {

/// The landmarks that are read: the limbs' joints, then the other pairs, then the rest.
inline constexpr auto view_points = std::to_array<std::string_view>(
    {"LShoulder", "RShoulder", "LElbow", "RElbow", "LWrist", "RWrist",  "LHip",
     "RHip",      "LKnee",     "RKnee",  "LAnkle", "RAnkle", "LBigToe", "RBigToe",
     "LSmallToe", "RSmallToe", "LHeel",  "RHeel",  "LEye",   "REye",    "LEar",
     "REar",      "Nose",      "Head",   "Neck"});

/// The keypoints as seen by an upright camera that looks at their middle.
class LevelView {
 public:
  static constexpr int points = view_points.size(), limb_points = 12, paired_points = 22;
  /// Per point, a unit direction in the world, or zero if it is missing.
  using Rays = std::array<Vec3<float>, points>;

  /// `up` is a unit vector: the world's if `upright`, else only the image's. For somebody who lies
  /// across it or hangs from it, the view takes their own length for up instead. Nothing if too
  /// little of the person is seen.
  static std::optional<LevelView> of(const Rays& rays, const Vec3<float>& up, bool upright) {
    LevelView view;
    Vec3<float> sum;
    float count = 0;
    for (int k = 0; k < limb_points; ++k) {
      sum += rays[k];
      count += dot(rays[k], rays[k]);
    }
    if (!(count > 3.5F && norm(sum) > count / 2)) return {};
    view.sight = normalised(sum);
    const Vec3<float> own = cross(view.sight, length_of(rays));
    Vec3<float> across = cross(view.sight, up);
    if (dot(own, across) < steepest_lean * norm(own) * norm(across)) {
      across = normalised(own);
      upright = false;
    }
    const Vec3<float> right = norm(across) > 1e-3F ? normalised(across) : perpendicular(view.sight);
    const Vec3<float> above = cross(right, view.sight);
    float squares = 0;
    for (int k = 0; k < points; ++k) {
      const float ahead = dot(rays[k], view.sight);
      view.seen_[k] = ahead > 0.1F;
      if (!view.seen_[k]) continue;
      view.points_[k] = {dot(rays[k], right) / ahead, dot(rays[k], above) / ahead};
      if (k < limb_points) squares += dot(view.points_[k], view.points_[k]);
    }
    view.spread = std::sqrt(squares / count);
    if (!(view.spread > 1e-5F)) return {};
    for (Vec2<float>& point : view.points_) point = (1 / view.spread) * point;
    if (upright) view.pitch_ = dot(view.sight, up);
    return view;
  }

  static constexpr int mirror_of(int point) { return point < paired_points ? point ^ 1 : point; }

  /// The view of the person's mirror image.
  [[nodiscard]] LevelView mirrored() const {
    LevelView result = *this;
    for (int k = 0; k < points; ++k) {
      result.points_[k] = {-points_[mirror_of(k)].x, points_[mirror_of(k)].y};
      result.seen_[k] = seen_[mirror_of(k)];
    }
    return result;
  }

 private:
  static constexpr float steepest_lean = 0.35F;  // a cosine

  /// From the lowest joint that is seen to the shoulder, over both sides.
  static Vec3<float> length_of(const Rays& rays) {
    Vec3<float> sum;
    for (int side = 0; side < 2; ++side) {
      for (const int low : {10, 8, 6}) {
        if (!(dot(rays[side], rays[low + side]) > 0)) continue;
        sum += rays[side] - rays[low + side];
        break;
      }
    }
    return sum;
  }

  struct Link {
    int from, to;
    float gain;  // about the spread over the link's length
  };
  static constexpr auto links = std::to_array<Link>(
      {{0, 1, 2},   {6, 7, 3},   {6, 0, 1},   {7, 1, 1},   {0, 2, 2},   {1, 3, 2},   {2, 4, 2},
       {3, 5, 2},   {6, 8, 2},   {7, 9, 2},   {8, 10, 2},  {9, 11, 2},  {10, 11, 2}, {10, 12, 3},
       {11, 13, 3}, {10, 14, 3}, {11, 15, 3}, {10, 16, 3}, {11, 17, 3}, {18, 19, 5}, {20, 21, 4},
       {22, 20, 4}, {22, 21, 4}, {0, 22, 2},  {1, 22, 2},  {22, 23, 3}, {0, 24, 3},  {1, 24, 3}});

 public:
  static constexpr int feature_count = 2 * limb_points + points + 3 * links.size() + 3;
  using Features = std::array<float, feature_count>;

  /// Numbers of about unit size. The first 24 are the limbs' joints, which alone suit a Gaussian
  /// process.
  [[nodiscard]] Features features() const {
    Features values{};
    int next = 0;
    const auto add = [&](float value) { values[next++] = clamp(value, -4.0F, 4.0F); };
    for (int k = 0; k < limb_points; ++k) {
      add(points_[k].x);
      add(points_[k].y);
    }
    add(pitch_ ? 4 * *pitch_ + 1 : 0);
    add(pitch_ ? 0 : 1);
    add(8 * spread - 1);
    for (const bool seen : seen_) add(seen ? 0 : 1);
    for (const auto& [from, to, gain] : links) {
      const Vec2<float> link =
          (seen_[from] && seen_[to] ? gain : 0) * (points_[to] - points_[from]);
      add(link.x);
      add(link.y);
      add(seen_[from] && seen_[to] ? 2 * std::sqrt(dot(link, link)) - 2 : 0);
    }
    return values;
  }

  /// Whether the view's up is the world's.
  [[nodiscard]] bool upright() const { return pitch_.has_value(); }

  Vec3<float> sight;  ///< the unit direction in the world in which the view looks
  float spread = 0;   ///< the root mean square angle of the limbs' joints from `sight`

 private:
  std::array<Vec2<float>, points> points_{};  // over the spread
  std::array<bool, points> seen_{};
  std::optional<float> pitch_;  // the sine by which the view looks up
};

}  // namespace hypersample
