// From many weighted poses of one person to a mean, covariances and a few distinct hypotheses.
#pragma once

#include <algorithm>
#include <functional>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample {

namespace detail {

/// Whether no joint differs by much, once the roots are laid on each other.
inline bool alike(const Hypothesis& a, const Hypothesis& b) {
  constexpr float reach = 0.25F;  // metres
  const Vec3<float> shift = b.pose.position - a.pose.position;
  return std::ranges::equal(a.joints, b.joints, [&](const Vec3<float>& p, const Vec3<float>& q) {
    return norm(p + shift - q) < reach * a.scale;
  });
}

inline bool face_one_way(const HumanPose& a, const HumanPose& b) {
  const Vec3<float> left{1, 0, 0};
  return dot(a.rotations[0] * left, b.rotations[0] * left) > 0.3F;
}

}  // namespace detail

/// Of `items`, the best first, keeps at most `most`, and none that `hides(better, item)`.
template <class Item, class Hides>
void keep_distinct(std::vector<Item>& items, std::size_t most, Hides hides) {
  std::size_t kept = 0;
  for (const Item& item : items) {
    const auto hidden_by = [&](const Item& better) { return hides(better, item); };
    if (kept < most && std::none_of(items.data(), items.data() + kept, hidden_by))
      items[kept++] = item;
  }
  items.resize(kept);
}

/// A pose that stands for all those like it, and their weight.
struct PoseMode {
  const Hypothesis* pose = nullptr;
  float weight = 0;
};

/// `poses` is not empty and its weights sum to one; it is reordered. `floor` is the deviation, in
/// metres, that a joint has even where they all agree. `alike` is a workspace.
inline Detection summarise_poses(std::span<Hypothesis> poses, float floor,
                                 std::vector<PoseMode>& alike) {
  constexpr float negligible = 1e-3F;  // of the heaviest
  std::ranges::sort(poses, std::greater{}, &Hypothesis::weight);
  const float least = negligible * poses[0].weight;
  while (poses.back().weight < least) poses = poses.first(poses.size() - 1);

  alike.clear();
  for (const Hypothesis& pose : poses) {
    const auto mode =
        std::ranges::find_if(alike, [&](auto& m) { return detail::alike(*m.pose, pose); });
    if (mode == alike.end()) {
      alike.push_back({&pose, pose.weight});
    } else {
      mode->weight += pose.weight;
    }
  }
  std::ranges::sort(alike, std::greater{}, &PoseMode::weight);
  Detection result;
  result.status = Status::predicted;
  auto& modes = result.hypotheses;
  for (const auto& [pose, weight] : alike) {
    if (!modes.full()) modes.push_back({pose->pose, pose->scale, pose->joints, weight});
  }
  const auto weight_facing_as = [&](const Hypothesis& leader) {
    float sum = 0;
    for (const auto& pose : poses)
      sum += detail::face_one_way(pose.pose, leader.pose) ? pose.weight : 0;
    return sum;
  };
  const Hypothesis& leader = *std::ranges::max_element(modes, {}, weight_facing_as);
  result.pose = modes[0].pose;

  for (int k = 0; k < human_size.landmarks; ++k) {
    MomentSum<EuclideanSpace<float, 3>> facing(to_eigen(leader.joints[k]));
    auto all = facing;
    for (const Hypothesis& pose : poses) {
      all.add(to_eigen(pose.joints[k]), pose.weight);
      if (detail::face_one_way(pose.pose, leader.pose))
        facing.add(to_eigen(pose.joints[k]), pose.weight);
    }
    const auto [centre, spread] = all.moments();
    result.joints.push_back(facing.moments().mean);
    const Vec3<float> apart = from_eigen(centre) - from_eigen(result.joints.back());
    result.covariances.push_back(to_eigen(to_sym(spread) + Sym3<float>::outer(apart, apart) +
                                          Sym3<float>::isotropic(square(floor) / 3)));
  }
  return result;
}

inline Detection summarise_poses(std::vector<Hypothesis> poses, float floor) {
  std::vector<PoseMode> workspace;
  return summarise_poses(poses, floor, workspace);
}

}  // namespace hypersample
