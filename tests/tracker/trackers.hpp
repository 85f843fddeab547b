// The tracker types under test. Their heavy functions compile once, in trackers.cpp.
#pragma once

#include <tuple>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/heatmaps.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "simulated_inputs.hpp"
#include "simulation/joint_error.hpp"
#include "test.hpp"

namespace test {

using simulation::Keypoints;
using simulation::Take;
using Masks = std::vector<simulation::Mask>;

/// Offers one pose whenever it is asked.
struct StubbornStarter {
  static constexpr bool automatic = true;
  simulation::HumanPose pose;

  const simulation::HumanPose* operator()(auto&... /*unused*/) const { return &pose; }
  void confirm(auto& /*likelihood*/) const {}
};

inline auto fixed_tracker(const Cameras& cameras, const hs::TrackerOptions& options = {},
                          const hs::JointMethod<>& method = {},
                          const hs::KeypointOptions& keypoint_options = {}) {
  return hs::make_tracker(hs::human_body(),
                          hs::KeypointLikelihood{fixed_rig(cameras), hs::halpe26, keypoint_options},
                          method, options);
}

/// In double, with every size chosen at run time.
inline auto dynamic_tracker(const Cameras& cameras, const hs::KeypointLayout& layout = hs::halpe26,
                            const hs::Body<double>& body = hs::human_body<double, hs::BodySize{}>(),
                            int samples = 8) {
  return hs::make_tracker(body, hs::KeypointLikelihood{double_rig(cameras), layout},
                          hs::JointMethod<hs::dynamic>{samples, {}});
}

inline auto stubborn_tracker(const Cameras& cameras, const simulation::HumanPose& pose) {
  return hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{fixed_rig(cameras), hs::halpe26},
                          hs::JointMethod<>{}, {}, StubbornStarter{pose});
}

inline auto scalar_tracker(const Cameras& cameras) {
  return hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{fixed_rig(cameras), hs::halpe26},
                          hs::JointMethod<8, hs::NoLanes>{});
}

inline auto gradual_tracker(const Cameras& cameras) {
  return hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{fixed_rig(cameras), hs::halpe26},
                          hs::JointMethod<>{}, {}, hs::GradualStarter<hs::HumanBody>{});
}

inline auto mask_tracker(const Cameras& cameras, const hs::ContourOptions& options = {}) {
  return hs::make_tracker(hs::human_body(), hs::ContourLikelihood{fixed_rig(cameras), options});
}

inline auto heatmap_tracker(const Cameras& cameras) {
  return hs::make_tracker(hs::human_body(), hs::HeatmapLikelihood{fixed_rig(cameras), hs::halpe26});
}

inline auto sum_tracker(const Cameras& cameras) {
  const auto rig = fixed_rig(cameras);
  const hs::SumLikelihood sum{
      hs::Weighted{hs::KeypointLikelihood{rig, hs::halpe26}},
      hs::Weighted{hs::ContourLikelihood{rig}, hs::contour_weight_beside_keypoints}};
  return hs::make_tracker(hs::human_body(), sum);
}

using FixedTracker = decltype(fixed_tracker({}));
using DynamicTracker = decltype(dynamic_tracker({}));
using MaskTracker = decltype(mask_tracker({}));
using Estimate = FixedTracker::Output;

const Estimate& update(FixedTracker& tracker, double time, const Keypoints& frame);
const DynamicTracker::Output& update(DynamicTracker& tracker, double time, const Keypoints& frame);
const Estimate& update(decltype(scalar_tracker({}))& tracker, double time, const Keypoints& frame);
const Estimate& update(decltype(stubborn_tracker({}, {}))& tracker, double time,
                       const Keypoints& frame);
const Estimate& update(MaskTracker& tracker, double time, std::span<const hs::MaskView> frame);
const Estimate& update(decltype(heatmap_tracker({}))& tracker, double time,
                       const HeatmapImages& frame);
const Estimate& update(decltype(sum_tracker({}))& tracker, double time,
                       const std::tuple<Keypoints, Masks>& frame);
hs::Error start(MaskTracker& tracker, const simulation::Joints& joints);
hs::Error start(MaskTracker& tracker, const Eigen::MatrixX3d& joints);

inline const Estimate& update(MaskTracker& tracker, double time, const Masks& frame) {
  return update(tracker, time, std::array<hs::MaskView, 3>{frame[0], frame[1], frame[2]});
}

template <class Joints>
simulation::Joints to_float(const Joints& joints) {
  simulation::Joints result;
  for (const auto& joint : joints) result.emplace_back(joint.template cast<float>());
  return result;
}

/// The mean error in millimetres over frames `first` to `last`, each of which must be tracked.
template <class Tracker, class Observe, class Truth>
double track(Tracker& tracker, const Take& take, int first, int last, Observe observe,
             Truth truth) {
  simulation::JointError error;
  for (int frame = first; frame < last; ++frame) {
    const auto& estimate = update(tracker, take.time(frame), observe(frame));
    CAPTURE(frame, estimate.error.message);
    REQUIRE(to_string(estimate.status) == "tracked");
    error.add_joints(to_float(estimate.joints), truth(frame));
  }
  return error.millimetres();
}
template <class Tracker, class Observe>
double track(Tracker& tracker, const Take& take, int first, int last, Observe observe) {
  return track(tracker, take, first, last, observe, [&](int frame) { return take.joints(frame); });
}
template <class Tracker>
double track(Tracker& tracker, const Take& take, int first, int last) {
  return track(tracker, take, first, last, [&](int frame) { return take.keypoints(frame); });
}

/// Millimetres. A simulated keypoint is 19 mm from its joint's ray on average.
inline constexpr double keypoint_limit = 20;

}  // namespace test
