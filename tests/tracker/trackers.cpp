#include "trackers.hpp"

namespace test {

const Estimate& update(FixedTracker& tracker, double time, const Keypoints& frame) {
  return tracker.update(time, frame);
}
const DynamicTracker::Output& update(DynamicTracker& tracker, double time, const Keypoints& frame) {
  return tracker.update(time, frame);
}
const Estimate& update(decltype(scalar_tracker({}))& tracker, double time, const Keypoints& frame) {
  return tracker.update(time, frame);
}
const Estimate& update(decltype(stubborn_tracker({}, {}))& tracker, double time,
                       const Keypoints& frame) {
  return tracker.update(time, frame);
}
const Estimate& update(MaskTracker& tracker, double time, std::span<const hs::MaskView> frame) {
  return tracker.update(time, frame);
}
const Estimate& update(decltype(heatmap_tracker({}))& tracker, double time,
                       const HeatmapImages& frame) {
  return tracker.update(time, frame.views);
}
const Estimate& update(decltype(sum_tracker({}))& tracker, double time,
                       const std::tuple<Keypoints, Masks>& frame) {
  return tracker.update(time, frame);
}
hs::Error start(MaskTracker& tracker, const simulation::Joints& joints) {
  return tracker.start(joints);
}
hs::Error start(MaskTracker& tracker, const Eigen::MatrixX3d& joints) {
  return tracker.start(joints.rowwise());
}

}  // namespace test
