// What a detector returns for one person in one frame.
#pragma once

#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

using HumanBody = Body<float, human_size>;
using HumanPose = Pose<float, human_size.parts>;
using HumanJoints = std::array<Vec3<float>, human_size.landmarks>;

/// One way to read the frame. In metres and the world's frame.
struct Hypothesis {
  HumanPose pose;
  float scale = 1;     ///< of the body, as `Body::reset_shape` takes it
  HumanJoints joints;  ///< one per landmark
  float weight = 0;
};

/// `joints` is the posterior mean among the hypotheses that face the likeliest way, which is nearer
/// to the truth than any one of them; `covariances` spans them all. `pose` is the first one's.
struct Detection : Estimate<float, human_size> {
  float score = 0;  ///< from 0 to 1: how sure it is that somebody is there
  /// Heaviest first, no two alike, with weights that sum to at most one.
  std::vector<Hypothesis> hypotheses;
};

/// The landmarks' positions in a pose.
inline HumanJoints joints_of(const PlacedPose<float>& pose) {
  HumanJoints joints;
  for (int k = 0; k < human_size.landmarks; ++k) joints[k] = pose.landmark(k);
  return joints;
}

}  // namespace hypersample
