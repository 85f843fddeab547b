// The default tracker without lanes: its eight hypotheses one at a time, and only one.
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "tracking.hpp"

namespace bench {

const bool scalar_group = add_group([](const Footage& footage) {
  const auto add = [&](const std::string& name, const auto& method) {
    add_tracking("keypoints/" + name, footage, footage.keypoints,
                 hs::KeypointLikelihood{footage.cameras, footage.layout}, method);
    add_tracking("masks/" + name, footage, footage.masks, hs::ContourLikelihood{footage.cameras},
                 method);
  };
  add("joint_scalar", hs::JointMethod<8, hs::NoLanes>{});
  add("joint_one", hs::JointMethod<1, hs::NoLanes>{});
});

}  // namespace bench
