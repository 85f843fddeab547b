// Six inertial sensors beside one camera's keypoints. They settle the depths that it leaves open.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/likelihood/orientations.hpp>
#include <hypersample/likelihood/sum.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/sensors.hpp"

namespace {

simulation::JointError track(const simulation::Take& take, const std::vector<hs::Imu>& imus) {
  const hs::SumLikelihood likelihood{
      hs::Weighted{hs::KeypointLikelihood{take.cameras(), hs::halpe26}},
      hs::Weighted{hs::OrientationLikelihood{imus, {.world = simulation::imu_world}}}};
  auto tracker = hs::make_tracker(hs::human_body(), likelihood, hs::JointMethod<>{},
                                  {.ground = {.up = {0, 1, 0}}});
  simulation::JointError error(simulation::Origin::hips);
  for (int frame = 0; frame < 300; ++frame) {
    const auto keypoints = take.keypoints(frame);
    const std::vector<Eigen::Quaternionf> readings = simulation::read_imus(take, imus, frame);
    error.add(tracker.update(take.time(frame), std::tie(keypoints, readings)), take.joints(frame));
  }
  return error;
}

}  // namespace

int main() {
  const simulation::Take take({.cameras = 1});
  const auto without = track(take, {});
  // Each is a part and how the sensor sits on it, which `hs::Imu::worn` measures in a known pose.
  const auto with = track(take, simulation::six_imus(take.body().skeleton()));

  std::cout << "mean joint error from the hips: " << without.millimetres()
            << " mm with one camera, " << with.millimetres() << " mm with six sensors too\n";
  return with.within(0.9 * without.millimetres()) ? 0 : 1;
}
