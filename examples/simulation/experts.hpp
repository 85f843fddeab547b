// A model for `hs::ViewExperts` that needs no motion capture.
#pragma once

#include "hypersample/learn/view_experts.hpp"
#include "simulation/actor.hpp"

namespace simulation {

/// Experts on the walker's motion, which have seen other bodies from other cameras.
inline auto train_walking_experts(int views, int expert_size) {
  const auto body = hs::human_body();
  hs::PoseClip clip;
  for (int frame = 0; frame < 400; ++frame) {
    hs::Pose<double>& pose = clip.poses.emplace_back();
    for (const auto& turn : walking_pose(body.skeleton(), 20 + 0.1 * frame).rotations) {
      pose.rotations.push_back(hs::cast<double>(turn));
    }
  }
  return hs::train_view_experts({&clip, 1}, views,
                                {.expert_size = expert_size, .sweeps = 0, .gate = {}});
}

}  // namespace simulation
