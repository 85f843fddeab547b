// A body from a BVH file's hierarchy, with a prior from its motion if there is enough.
#pragma once

#include "hypersample/body/body_plan.hpp"
#include "hypersample/io/bvh.hpp"
#include "hypersample/io/detail/body/table.hpp"
#include "hypersample/learn/prior.hpp"

namespace hypersample::io::detail {

/// The landmark that is called what `name` would be on the right side, or -1.
inline int right_of(const BodyPlan& plan, const std::string& name) {
  for (const auto& [left, right] : {std::pair<std::string_view, std::string_view>{"Left", "Right"},
                                    {"left", "right"},
                                    {"_L", "_R"},
                                    {".L", ".R"},
                                    {"_l", "_r"},
                                    {"L", "R"},
                                    {"l", "r"}}) {
    const std::size_t at = name.find(left);
    if (at == std::string::npos || (left.size() == 1 && at > 0)) continue;
    const int k = index_named(plan.landmarks, std::string(name).replace(at, left.size(), right));
    if (k >= 0) return k;
  }
  return -1;
}

/// Every joint is a part and a landmark, and every end site a landmark.
inline BodyPlan plan_of(const Motion& motion, const Path& path) {
  if (std::ssize(motion.joints) > max_body_items) {
    throw FileError(path, joined("has more than ", max_body_items, " joints and ends"));
  }
  BodyPlan plan;
  for (const Motion::Joint& joint : motion.joints) {
    if (const auto fault = name_fault(joint.name); !fault.empty()) throw FileError(path, fault);
    if (index_named(plan.landmarks, joint.name) >= 0) {
      throw FileError(path, "two joints are called " + in_quotes(joint.name));
    }
    if (joint.parent < 0 && !plan.parts.empty()) throw FileError(path, "has more than one ROOT");
    const int parent = joint.parent < 0 ? -1 : plan.landmarks[joint.parent].part;
    // Position channels replace the offset.
    const Vec3<double> offset =
        motion.frame_count() > 0 ? motion.local(0)[plan.landmarks.size()].position : joint.offset;
    if (norm(offset) > BodyTable::largest) throw FileError(path, "an offset is longer than 1e9");
    if (joint.end_site) {
      plan.landmarks.push_back({Name(joint.name), parent, offset});
    } else {
      plan.landmarks.push_back({Name(joint.name), static_cast<int>(plan.parts.size()), {}});
      plan.parts.push_back({Name(joint.name), parent, offset, {}});
    }
  }
  std::vector<bool> paired(plan.landmarks.size());
  for (int left = 0; left < std::ssize(paired); ++left) {
    const int right = right_of(plan, motion.joints[left].name);
    if (right < 0 || paired[left] || paired[right]) continue;
    paired[left] = paired[right] = true;
    plan.pairs.emplace_back(left, right);
  }
  return plan;
}

inline Body<float> read_bvh_body(const Path& path) {
  constexpr double least_seconds = 5;
  const Motion motion = read_bvh(path);
  const BodyPlan plan = plan_of(motion, path);
  Body<float> body = make_body(plan);
  if (motion.frame_count() * motion.frame_time < least_seconds) return body;

  PoseClip clip{motion.frame_time, std::vector<Pose<double>>(motion.frame_count())};
  for (int frame = 0; Pose<double> & pose : clip.poses) {
    const auto local = motion.local(frame++);
    pose.position = local[0].position;
    for (std::size_t i = 0; i < local.size(); ++i) {
      if (!motion.joints[i].end_site) pose.rotations.push_back(local[i].rotation);
    }
  }
  set_rough_priors(std::span(&clip, 1), PriorOptions{}.fastest, body);
  return body;
}

}  // namespace hypersample::io::detail
