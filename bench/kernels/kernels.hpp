// What the kernels' benchmarks share. A row is `GROUP/KERNEL/SIZE/.../VARIANT`, where the variant
// is a lane type, `ours` for a kernel that has only one form, `plain` or `opencv`.
#pragma once

#include <stdexcept>
#include <string>

#include "../benchmarks.hpp"

namespace bench {

/// A comparison means nothing unless both sides compute the same.
inline void expect_same(const std::string& name, double ours, double theirs, double tolerance) {
  if (!(std::abs(ours - theirs) <= tolerance * (1 + std::abs(ours)))) {
    throw std::runtime_error(name + " gives " + std::to_string(theirs) + " for " +
                             std::to_string(ours));
  }
}

/// The first frame of a simulated take of the generic body, in two views.
struct Instant {
  simulation::Take take{{.cameras = 2, .shape_spread = 0}};
  simulation::HumanBody body = hs::human_body();
  simulation::HumanPose pose = take.pose(0);
  simulation::Joints joints = take.joints(0);
};

}  // namespace bench
