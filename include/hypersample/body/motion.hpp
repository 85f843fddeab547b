// Recorded motion of a tree of joints, as motion capture gives it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/math/result.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample {

/// Lengths are in the recording's own unit. A parent comes before its children.
struct Motion {
  struct Joint {
    std::string name;
    int parent = -1;        ///< -1 for a root
    Vec3<double> offset;    ///< from the parent at rest, in the parent's frame
    bool end_site = false;  ///< the tip of a chain, which has no motion of its own
  };

  /// Takes a point of the joint's frame to `rotation * point + position`.
  struct Placement {
    Quat<double> rotation;
    Vec3<double> position;
  };

  std::vector<Joint> joints;
  double frame_time = 0;  ///< seconds
  /// Each joint in its parent's frame; all joints of one frame, then of the next.
  std::vector<Placement> placements;

  [[nodiscard]] int frame_count() const {
    return joints.empty() ? 0 : static_cast<int>(placements.size() / joints.size());
  }

  /// The index of the first joint called `name`, or -1.
  [[nodiscard]] int find(std::string_view name) const {
    const auto joint = std::ranges::find(joints, name, &Joint::name);
    return joint == joints.end() ? -1 : static_cast<int>(joint - joints.begin());
  }

  /// Every joint in its parent's frame.
  [[nodiscard]] std::span<const Placement> local(int frame) const {
    require(frame >= 0 && frame < frame_count(), "the motion has no such frame");
    return std::span(placements).subspan(frame * joints.size(), joints.size());
  }

  /// Every joint in the world's frame.
  [[nodiscard]] std::vector<Placement> world(int frame) const {
    std::vector<Placement> result(local(frame).begin(), local(frame).end());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      if (joints[i].parent < 0) continue;
      const Placement& parent = result[joints[i].parent];
      result[i] = {parent.rotation * result[i].rotation,
                   parent.rotation * result[i].position + parent.position};
    }
    return result;
  }
};

}  // namespace hypersample
