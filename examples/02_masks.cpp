// Tracks a person from silhouettes, given the joints in the first frame.
#include <hypersample/body/human.hpp>
#include <hypersample/likelihood/contour.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

int main() {
  const simulation::Take take;
  simulation::JointError error;

  auto tracker = hs::make_tracker(hs::human_body(), hs::ContourLikelihood{take.cameras()});
  if (const hs::Error refusal = tracker.start(take.joints(0))) {
    std::cerr << refusal.message << '\n';
    return 1;
  }
  for (int frame = 0; frame < 300; ++frame) {
    // The tracker reads pixels where they are, through one view per camera.
    const auto images = take.masks(frame);
    std::vector<hs::MaskView> masks;
    masks.reserve(images.size());
    for (const auto& image : images)
      masks.push_back({image.pixels.data(), image.width, image.height});

    error.add(tracker.update(take.time(frame), masks), take.joints(frame));
  }

  std::cout << "mean joint error: " << error.millimetres() << " mm\n";
  return error.within(10) ? 0 : 1;
}
