// A likelihood of your own, as a lambda that scores one placed part. That is all a sampling method
// needs. Here the observation is a 3D position for each landmark, as a depth camera might give.
#include <hypersample/likelihood/lambda.hpp>
#include <hypersample/pipeline/sampling_methods.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

int main() {
  constexpr float deviation = 0.02F;  // metres
  const auto log_likelihood = [](const hs::PlacedPart<float>& part,
                                 const simulation::Joints& seen) {
    float sum = 0;
    for (int k = 0; k < part.skeleton->landmark_count(); ++k) {
      const int site = part.skeleton->landmarks[k].site;
      if (part.skeleton->sites[site].part != part.index) continue;
      const float miss = (to_eigen(part.site(site)) - seen[k]).norm() / deviation;
      sum -= miss * miss / 2;
    }
    return sum;
  };

  // Sampling methods do not fit the body's shape, so this one is given it.
  const simulation::Take take;
  auto tracker =
      hs::make_tracker(take.body(), hs::LambdaLikelihood(log_likelihood), hs::paper_method());
  tracker.start(take.pose(0));

  simulation::JointError error;
  hs::Random random(1);
  for (int frame = 0; frame < 120; ++frame) {
    simulation::Joints seen = take.joints(frame);
    for (Eigen::Vector3f& point : seen) point += deviation * to_eigen(random.normal3<float>());
    error.add(tracker.update(take.time(frame), seen), take.joints(frame));
  }

  std::cout << "mean joint error: " << error.millimetres() << " mm\n";
  return error.within(25) ? 0 : 1;
}
