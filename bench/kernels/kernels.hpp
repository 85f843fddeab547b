// What the kernels' benchmarks share. A row is `GROUP/KERNEL/SIZE/.../VARIANT`, where the variant
// is a lane type, `ours` for a kernel that has only one form, `plain` or `opencv`.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "../benchmarks.hpp"

namespace bench {

/// Calls `visit` on a `float` and a `double`. One instantiation is enough for the linter.
template <class Visit>
void each_scalar_type(Visit visit) {
  visit(float{});
#ifndef __clang_analyzer__
  visit(double{});
#endif
}

/// And on the native lanes of each.
template <class Visit>
void each_lane_type(Visit visit) {
  each_scalar_type([&]<class S>(S scalar) {
    visit(scalar);
    if constexpr (hs::lane_count<hs::NativeLanes<S>> > 1) visit(hs::NativeLanes<S>{});
  });
}

/// A comparison means nothing unless both sides compute the same.
inline void expect_same(const std::string& name, double ours, double theirs, double tolerance) {
  if (!(std::abs(ours - theirs) <= tolerance * (1 + std::abs(ours)))) {
    throw std::runtime_error(name + " gives " + std::to_string(theirs) + " for " +
                             std::to_string(ours));
  }
}

/// The first frame of a simulated take, on scalar `S`.
template <class S>
struct Instant {
  simulation::Take take;
  hs::Body<S, hs::human_size> body = hs::human_body<S>();
  hs::Pose<S, hs::human_size.parts> pose;
  std::vector<hs::Camera<S>> cameras;
  std::vector<Eigen::Vector3<S>> joints;

  explicit Instant(simulation::TakeOptions options = {})
      : take((options.shape_spread = 0, options)) {
    const simulation::HumanPose exact = take.pose(0);
    pose.position = hs::cast<S>(exact.position);
    for (const auto& turn : exact.rotations) pose.rotations.push_back(hs::cast<S>(turn));
    for (const auto& camera : take.cameras()) cameras.push_back(camera.template cast<S>());
    for (const auto& joint : take.joints(0)) joints.emplace_back(joint.template cast<S>());
  }
};

}  // namespace bench
