// The default tracker on keypoints.
#include "hypersample/likelihood/keypoints.hpp"

#include "scaling.hpp"

namespace bench {

const bool keypoint_group = add_group([](const Footage& footage) {
  const auto likelihood_of = [](const Footage& own) {
    return hs::KeypointLikelihood{own.cameras, own.layout};
  };
  add_tracking("keypoints/joint", footage, footage.keypoints, likelihood_of(footage),
               hs::JointMethod<>{});
  add_default_growth("keypoints", &Footage::keypoints, likelihood_of, 600);
});

}  // namespace bench
