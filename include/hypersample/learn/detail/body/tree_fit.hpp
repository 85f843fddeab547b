// A body with a landmark at each node of a tree of points, and the poses that follow the points.
#pragma once

#include <string_view>

#include "hypersample/body/body_plan.hpp"
#include "hypersample/learn/detail/body/spanning_tree.hpp"

namespace hypersample::form {

/// Moves `rotation` to the nearest one that lays the points of `rest` on those of `points`, both
/// about their means. It stays as it is about an axis that they leave open.
inline void turn_onto(const Points& rest, const Points& points, Quat<double>& rotation) {
  Vec3<double> sum;
  double count = 0;
  for (std::size_t k = 0; k < rest.size(); ++k) {
    if (!known(rest[k] + points[k])) continue;
    sum += rest[k];
    ++count;
  }
  Mat3<double> moment;
  for (std::size_t k = 0; k < rest.size(); ++k) {
    if (!known(rest[k] + points[k])) continue;
    const Vec3<double> from = rest[k] - (1 / count) * sum;
    moment = moment + Mat3<double>{from.x * points[k], from.y * points[k], from.z * points[k]};
  }
  // After Müller, Bender, Chentanez and Macklin, 2016.
  const double size = norm(moment.x) + norm(moment.y) + norm(moment.z);
  for (int step = 0; count > 1 && size > 0 && step < 40; ++step) {
    const Mat3<double> axes = rotation.matrix();
    const Vec3<double> torque =
        cross(axes.x, moment.x) + cross(axes.y, moment.y) + cross(axes.z, moment.z);
    rotation = normalised(from_chart((1 / size) * torque) * rotation);
  }
}

/// Node i is landmark i and the far end of part i, whose pivot is the parent's landmark. The
/// frames are of about human size.
class TreeFit {
 public:
  TreeFit(std::span<const Points> frames, std::vector<TreeNode> tree)
      : frames_(frames), tree_(std::move(tree)), bones_(tree_.size()) {
    const auto seen = [](const Points& points) { return std::ranges::count_if(points, known); };
    const Points& rest = *std::ranges::max_element(frames, {}, seen);
    Quat<double> rotation;
    for (const Points& points : frames) {
      turn_onto(rest, points, rotation);
      roots_.push_back(rotation);
      for (std::size_t i = 1; i < tree_.size(); ++i) {
        if (known(bone(points, i))) bones_[i] += inverse(rotation) * bone(points, i);
      }
    }
    for (Vec3<double>& sum : bones_) sum = norm(sum) > 0 ? normalised(sum) : Vec3<double>{0, 1, 0};
  }

  [[nodiscard]] BodyPlan plan(std::span<const std::string_view> names) const {
    BodyPlan plan;
    plan.tolerance = 0.05;
    for (std::size_t i = 0; i < tree_.size(); ++i) {
      const auto& [point, parent, distance] = tree_[i];
      const Vec3<double> pivot = i > 0 ? plan.landmarks[parent].offset : Vec3<double>{};
      plan.parts.push_back({Name(names[point]), parent, pivot, {}, slide(i)});
      plan.landmarks.push_back(
          {Name(names[point]), static_cast<int>(i), distance.length * bones_[i]});
    }
    // The landmarks come in the order of the names.
    std::ranges::sort(plan.landmarks, {}, [&](auto& mark) { return tree_[mark.part].point; });
    return plan;
  }

  /// One per frame. A joint whose points are unknown stays as it last was.
  [[nodiscard]] std::vector<Pose<double>> poses() const {
    std::vector<Pose<double>> result;
    Pose<double> pose;
    pose.rotations.resize(static_cast<int>(tree_.size()));
    std::vector<Quat<double>> world(tree_.size());
    const auto has_root = [&](const Points& points) { return known(points[tree_[0].point]); };
    pose.position = (*std::ranges::find_if(frames_, has_root))[tree_[0].point];
    for (std::size_t t = 0; t < frames_.size(); ++t) {
      if (has_root(frames_[t])) pose.position = frames_[t][tree_[0].point];
      pose.rotations[0] = world[0] = roots_[t];
      for (int i = 1; i < pose.rotations.size(); ++i) {
        const Quat<double>& above = world[tree_[i].parent];
        const Vec3<double> own = inverse(above) * bone(frames_[t], i);
        if (norm(own) > 0) {
          pose.rotations[i] =
              slide(i) > 0
                  ? from_chart((1 / slide(i)) * (own - tree_[i].distance.length * bones_[i]))
                  : turn_between(bones_[i], normalised(own));
        }
        world[i] = slide(i) > 0 ? above : above * pose.rotations[i];
      }
      result.push_back(pose);
    }
    return result;
  }

 private:
  [[nodiscard]] Vec3<double> bone(const Points& points, std::size_t i) const {
    return points[tree_[i].point] - points[tree_[tree_[i].parent].point];
  }

  /// A point that keeps no distance to any other, such as a paw without its leg, slides freely.
  [[nodiscard]] double slide(std::size_t i) const {
    constexpr double unsteady = 0.02;  // metres: about a keypoint's assumed noise
    const Distance& distance = tree_[i].distance;
    return i > 0 && distance.deviation > unsteady ? distance.longest : 0;
  }

  std::span<const Points> frames_;
  std::vector<TreeNode> tree_;
  std::vector<Vec3<double>> bones_;  // unit vectors at rest
  std::vector<Quat<double>> roots_;  // per frame
};

}  // namespace hypersample::form
