// Carries motion capture of a person over to the human preset's parts.
#pragma once

#include <array>
#include <cctype>
#include <string>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/body/motion.hpp"
#include "hypersample/learn/prior.hpp"

namespace hypersample {

namespace detail {

/// Finds joints by their names, or from others by the hierarchy.
class HumanRig {
 public:
  explicit HumanRig(const Motion& motion) : motion_(&motion) {}

  /// The joint whose name, less any namespace and punctuation, is one of `names` with the side's
  /// word or initial before or after it; or -1.
  [[nodiscard]] int find(const std::string& word, std::initializer_list<std::string> names) const {
    const std::string initial = word.substr(0, 1);
    for (const std::string& name : names) {
      for (int joint = 0; joint < std::ssize(motion_->joints); ++joint) {
        const std::string own = plain(motion_->joints[joint].name);
        if (own == word + name || own == initial + name || own == name + word ||
            own == name + initial) {
          return joint;
        }
      }
    }
    return -1;
  }

  [[nodiscard]] int forearm(const std::string& side) const {
    return find(side, {"forearm", "lowerarm", "lowarm", "loarm", "elbow"});
  }
  [[nodiscard]] int shin(const std::string& side) const {
    return find(side, {"shin", "calf", "lowerleg", "lowleg", "loleg", "knee", "leg"});
  }

  /// The parent, passing over joints that only share out a limb's twist.
  [[nodiscard]] int above(int joint) const {
    if (joint < 0) return -1;
    const int parent = motion_->joints[joint].parent;
    return parent >= 0 && is_twist(parent) ? above(parent) : parent;
  }
  [[nodiscard]] int below(int joint) const {
    for (int child = joint + 1; joint >= 0 && child < std::ssize(motion_->joints); ++child) {
      if (above(child) == joint && !is_twist(child) && norm(rest(child) - rest(joint)) > 0)
        return child;
    }
    return -1;
  }
  /// Parents come first, so the later of two joints is never the other's ancestor.
  [[nodiscard]] int common_ancestor(int a, int b) const {
    while (a != b && std::min(a, b) >= 0) {
      int& later = a > b ? a : b;
      later = motion_->joints[later].parent;
    }
    return std::min(a, b);
  }
  /// The joint on the way down from `top` to `bottom` that is nearest their middle.
  [[nodiscard]] int midway(int top, int bottom) const {
    const Vec3<double> middle = 0.5 * (rest(top) + rest(bottom));
    int best = top;
    for (int joint = above(top); joint > bottom; joint = above(joint)) {
      if (best == top || norm(rest(joint) - middle) < norm(rest(best) - middle)) best = joint;
    }
    return best;
  }
  [[nodiscard]] Vec3<double> rest(int joint) const {
    return joint < 0 ? Vec3<double>{}
                     : motion_->joints[joint].offset + rest(motion_->joints[joint].parent);
  }

 private:
  static std::string plain(std::string_view name) {
    std::string result;
    for (const unsigned char c : name.substr(name.rfind(':') + 1)) {
      if (std::isalnum(c) != 0) result += static_cast<char>(std::tolower(c));
    }
    return result;
  }
  [[nodiscard]] bool is_twist(int joint) const {
    const std::string name = plain(motion_->joints[joint].name);
    return name.find("roll") != std::string::npos || name.find("twist") != std::string::npos;
  }

  const Motion* motion_;
};

}  // namespace detail

/// The motion as poses of `human_body()`, with the root's path scaled to its legs. The motion's
/// rest pose may be any upright one with flat feet, in any unit and on any axes.
inline Result<PoseClip> retarget_to_human(const Motion& motion, int first_frame = 0) {
  const auto body = human_body<double>();
  const Skeleton<double> skeleton = body.skeleton();
  const detail::HumanRig rig(motion);
  std::array<int, human_size.parts> sources{};
  const auto source = [&](std::string_view prefix, std::string_view name) -> int& {
    return sources[skeleton.find_part(Name(prefix, name).view())];
  };
  for (const auto& [side, prefix] : {std::pair{"left", "L"}, {"right", "R"}}) {
    const int forearm = rig.forearm(side);
    const int shin = rig.shin(side);
    source(prefix, "Forearm") = rig.below(forearm) < 0 ? -1 : forearm;
    source(prefix, "UpperArm") = rig.above(forearm);
    source(prefix, "Shin") = shin;
    source(prefix, "Thigh") = rig.above(shin);
    source(prefix, "Foot") = rig.below(shin);
  }
  const int left_hip = source("L", "Thigh");
  const int right_hip = source("R", "Thigh");
  const int pelvis = sources[0] = rig.common_ancestor(left_hip, right_hip);
  const int chest = rig.common_ancestor(source("L", "UpperArm"), source("R", "UpperArm"));
  source("", "Chest") = chest;
  source("", "Head") = rig.find("", {"head"});
  if (std::ranges::min(sources) < 0) return Error{"its joints' names are not those of a person"};
  source("", "Abdomen") = rig.midway(chest, pelvis);

  // Rigs are laid out along their file's axes, so the nearest axis is the exact one.
  const auto nearest_axis = [](const Vec3<double>& v) {
    Eigen::Index axis = 0;
    to_eigen(v).cwiseAbs().maxCoeff(&axis);
    return from_eigen(
        Eigen::Vector3d(std::copysign(1, to_eigen(v)[axis]) * Eigen::Vector3d::Unit(axis)));
  };
  const Vec3<double> left = nearest_axis(rig.rest(left_hip) - rig.rest(right_hip));
  const Vec3<double> up = nearest_axis(rig.rest(source("", "Head")) - rig.rest(pelvis));
  if (dot(left, up) != 0) return Error{"its rest pose is not upright"};
  const Quat<double> axes =
      from_eigen(Eigen::Quaterniond(to_eigen(Mat3<double>{left, up, cross(left, up)})));

  std::array<Quat<double>, human_size.parts> at_rest{};  // each part in the motion's rest pose
  std::array<int, human_size.parts> ends{};              // the joint at a limb's far end, or -1
  ends.fill(-1);
  double leg = 0;
  double own_leg = 0;
  for (int i = 0; i < skeleton.part_count(); ++i) {
    const Part<double>& part = skeleton.parts[i];
    at_rest[i] = i == 0 ? axes : at_rest[part.parent];
    if (part.mirror < 0 || part.name.view().ends_with("Foot")) continue;
    const Vec3<double> own = skeleton.sites[part.tip].position;
    ends[i] = rig.below(sources[i]);
    const Vec3<double> bone = rig.rest(ends[i]) - rig.rest(sources[i]);
    at_rest[i] = turn_between(at_rest[i] * normalised(own), normalised(bone)) * at_rest[i];
    if (part.name.view().ends_with("Thigh") || part.name.view().ends_with("Shin")) {
      leg += norm(bone);
      own_leg += norm(own);
    }
  }

  PoseClip clip{motion.frame_time, {}};
  for (int frame = first_frame; frame < motion.frame_count(); ++frame) {
    const auto world = motion.world(frame);
    const auto rotation = [&](int i) {
      const Quat<double> turned = world[sources[i]].rotation * at_rest[i];
      if (ends[i] < 0) return turned;
      // Position channels move a bone's end away from where its rotation points.
      const Vec3<double> bone = world[ends[i]].position - world[sources[i]].position;
      const Vec3<double> own = turned * skeleton.sites[skeleton.parts[i].tip].position;
      return norm(bone) > 0 ? turn_between(normalised(own), normalised(bone)) * turned : turned;
    };
    Pose<double>& pose = clip.poses.emplace_back();
    pose.position = (own_leg / leg / 2) * (world[left_hip].position + world[right_hip].position);
    pose.rotations.push_back(rotation(0));
    for (int i = 1; i < skeleton.part_count(); ++i) {
      pose.rotations.push_back(inverse(rotation(skeleton.parts[i].parent)) * rotation(i));
    }
  }
  return clip;
}

}  // namespace hypersample
