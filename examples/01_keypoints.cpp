// Tracks a person from 2D keypoints. The tracker finds the first pose and the body's size itself.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

int main() {
  const simulation::Take take({.bystander = true});
  simulation::JointError error;

  auto tracker =
      hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{take.cameras(), hs::halpe26});
  for (int frame = 0; frame < 300; ++frame) {
    // Per camera: x, y, score for each keypoint of each person, as in OpenPose's files.
    const std::vector<std::vector<float>> detections = take.keypoints(frame);
    const auto& estimate = tracker.update(take.time(frame), detections);
    error.add(estimate, take.joints(frame));
  }

  std::cout << "mean joint error: " << error.millimetres() << " mm\n";
  return error.within(15) ? 0 : 1;
}
