// One RGB-D camera. Its keypoints start the tracker and name the limbs, and its points measure
// them.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/depth.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/likelihood/sum.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/sensors.hpp"

namespace {

simulation::JointError track(const simulation::Take& take, bool with_depth) {
  const hs::Camera<float>& camera = take.cameras()[0];
  const hs::Ground ground{.up = {0, 1, 0}};
  const hs::SumLikelihood likelihood{
      hs::Weighted{hs::KeypointLikelihood{take.cameras(), hs::halpe26}},
      hs::Weighted{hs::DepthLikelihood{ground}}};
  auto tracker =
      hs::make_tracker(hs::human_body(), likelihood, hs::JointMethod<>{}, {.ground = ground});
  simulation::JointError error;
  std::vector<Eigen::Vector3f> points;  // of the whole scene, in the world's frame
  for (int frame = 0; frame < 300; ++frame) {
    const auto keypoints = take.keypoints(frame);
    if (with_depth) points = simulation::depth_points(take, camera, frame);
    const hs::PointCloud cloud{points, camera.position()};
    error.add(tracker.update(take.time(frame), std::tie(keypoints, cloud)), take.joints(frame));
  }
  return error;
}

}  // namespace

int main() {
  const simulation::Take take({.cameras = 1});
  const auto without = track(take, false);
  const auto with = track(take, true);

  std::cout << "mean joint error: " << without.millimetres() << " mm from keypoints, "
            << with.millimetres() << " mm with depth too\n";
  return with.within(20) && with.within(without.millimetres() / 2) ? 0 : 1;
}
