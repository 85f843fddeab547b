// Hand-held cameras whose poses are known in every frame, as from SLAM or from markers on them.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/smoother.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

namespace {

simulation::JointError track(const simulation::Take& take, bool told) {
  hs::Smoother smoother(
      hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{take.cameras(0), hs::halpe26}));
  for (int frame = 0; frame < 300; ++frame) {
    if (told) smoother.move_cameras(take.cameras(frame));
    smoother.update(take.time(frame), take.keypoints(frame));
  }
  const auto& smoothed = smoother.smooth();
  simulation::JointError error;
  for (int frame = 0; frame < smoothed.size(); ++frame) {
    error.add(smoothed[frame], take.joints(frame));
  }
  return error;
}

}  // namespace

int main() {
  const simulation::Take take({.following = true});
  const auto untold = track(take, false);
  const auto told = track(take, true);

  std::cout << "mean joint error: " << untold.millimetres()
            << " mm with the first frame's cameras, " << told.millimetres()
            << " mm with each frame's, and " << track(simulation::Take(), false).millimetres()
            << " mm had they stood still\n";
  return told.within(12) ? 0 : 1;
}
