// A skeleton as a tree of named joints, as animation formats have it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hypersample/body/detail/skeleton_copy.hpp"
#include "hypersample/body/motion.hpp"
#include "hypersample/body/skeleton.hpp"
#include "hypersample/io/pose_table.hpp"

namespace hypersample::io {

/// Joint i is the pivot of part i, and is named after the landmark there, or else after the part.
/// The other landmarks follow as joints that do not turn, so that every landmark is a joint.
struct Armature {
  std::vector<Motion::Joint> joints;  ///< in metres
  std::vector<std::string> landmarks;
  std::size_t part_count = 0;
  hypersample::detail::SkeletonCopy body;

  template <class S>
  Armature(const Skeleton<S>& skeleton)
      : part_count(skeleton.parts.size()), body(skeleton) {  // NOLINT(*-explicit-*)
    const auto position = [&](int site) {
      return site < 0 ? Vec3<double>{} : cast<double>(skeleton.sites[site].position);
    };
    for (const Part<S>& part : skeleton.parts)
      joints.push_back({"", part.parent, position(part.pivot)});
    for (const Part<S>& part : skeleton.parts) slides_.push_back(part.slide);
    for (const Landmark& landmark : skeleton.landmarks) {
      const std::string& name = landmarks.emplace_back(landmark.name.view());
      const Site<S>& site = skeleton.sites[landmark.site];
      const auto is_pivot = [&](const Part<S>& own) { return own.turns_about(landmark.site); };
      std::size_t part = std::ranges::find_if(skeleton.parts, is_pivot) - skeleton.parts.begin();
      if (site.part == 0 && norm(site.generic_position) == 0 &&
          skeleton.modes_of(landmark.site).empty())
        part = 0;
      if (part < part_count && joints[part].name.empty()) {
        joints[part].name = name;
        joint_of_.push_back(part);
      } else {
        joint_of_.push_back(joints.size());
        joints.push_back({name, site.part, position(landmark.site)});
      }
    }
    for (std::size_t part = 0; part < part_count; ++part) {
      if (!joints[part].name.empty()) continue;
      joints[part].name = skeleton.parts[part].name.view();
      if (skeleton.find_landmark(joints[part].name) >= 0) joints[part].name += "_pivot";
    }
    for (int joint = 0, count = static_cast<int>(joints.size()); joint < count; ++joint) {
      if (std::ranges::count(joints, joint, &Motion::Joint::parent) > 0) continue;
      const int tip = joint < skeleton.part_count() ? skeleton.parts[joint].tip : -1;
      const Vec3<double> end = tip >= 0 ? position(tip) : 0.2 * joints[joint].offset;
      joints.push_back({joints[joint].name + "_End", joint, end, true});
    }
  }

  /// Upright and in metres, from a record for each frame. A frame without a pose holds the last
  /// one, or the first; there must be one.
  [[nodiscard]] Motion animate(std::span<const PoseRecord> frames, const World& world,
                               double fps) const {
    Motion motion{joints, 1 / fps, {}};
    motion.placements.reserve(frames.size() * joints.size());
    const Quat<double> turn = world.turn();
    auto held = std::ranges::find_if(frames, &PoseRecord::has_pose);
    require(held != frames.end(), "animate: no frame has a pose");
    for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
      if (frame->has_pose()) held = frame;
      motion.placements.push_back(
          {turn * held->rotations[0], world.metres_per_unit * (turn * held->root)});
      for (std::size_t joint = 1; joint < joints.size(); ++joint) {
        motion.placements.push_back(placement(joint, *held));
      }
      if (held->loose)
        follow_landmarks(*held, world, std::span(motion.placements).last(joints.size()));
    }
    return motion;
  }

 private:
  [[nodiscard]] Motion::Placement placement(std::size_t joint, const PoseRecord& record) const {
    const Vec3<double>& offset = joints[joint].offset;
    if (joint >= part_count) return {{}, offset};
    if (slides_[joint] == 0) return {record.rotations[joint], offset};
    return {{}, offset + slides_[joint] * to_chart(record.rotations[joint])};
  }

  /// Shifts each joint that is a landmark to where the record has it.
  void follow_landmarks(const PoseRecord& record, const World& world,
                        std::span<Motion::Placement> local) const {
    std::vector<Motion::Placement> placed;
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
      const int parent = joints[joint].parent;
      const auto [rotation, position] = parent < 0 ? Motion::Placement{} : placed[parent];
      const std::size_t k = std::ranges::find(joint_of_, joint) - joint_of_.begin();
      if (k < joint_of_.size() && record.joints[k].known()) {
        const Vec3<double> target =
            world.metres_per_unit * (world.turn() * record.joints[k].position);
        const Vec3<double> own = inverse(rotation) * (target - position);
        // What is only rounding would give the joint position channels for nothing.
        if (norm(own - local[joint].position) > 1e-4 * norm(own)) local[joint].position = own;
      }
      placed.push_back(
          {rotation * local[joint].rotation, rotation * local[joint].position + position});
    }
  }

  std::vector<double> slides_;         // per part
  std::vector<std::size_t> joint_of_;  // per landmark
};

}  // namespace hypersample::io
