// The default tracker on keypoints.
#include "hypersample/likelihood/keypoints.hpp"

#include "tracking.hpp"

namespace bench {

void add_keypoint_benchmarks(const Footage& footage) {
  const hs::KeypointLikelihood likelihood{footage.cameras, footage.layout};
  add_tracking("keypoints/joint", footage, footage.keypoints, likelihood, hs::JointMethod<>{});
  add_memory("keypoints/memory", footage, footage.keypoints, likelihood);
}

}  // namespace bench
