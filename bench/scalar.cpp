// The default tracker with one hypothesis at a time in place of one per lane.
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "tracking.hpp"

namespace bench {

const bool scalar_group = add_group([](const Footage& footage) {
  const hs::JointMethod<8, hs::NoLanes> method;
  add_tracking("keypoints/joint_scalar", footage, footage.keypoints,
               hs::KeypointLikelihood{footage.cameras, footage.layout}, method);
  add_tracking("masks/joint_scalar", footage, footage.masks, hs::ContourLikelihood{footage.cameras},
               method);
});

}  // namespace bench
