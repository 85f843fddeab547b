// The default tracker on keypoints.
#include "hypersample/likelihood/keypoints.hpp"

#include "scaling.hpp"

namespace bench {

namespace {

/// After the first frames, only one camera sees each limb below its top joint.
std::vector<simulation::Keypoints> limbs_in_one_view(const Footage& footage) {
  std::vector<simulation::Keypoints> frames = footage.keypoints;
  const std::array<std::vector<std::string>, 2> limbs{
      {{"Elbow", "Wrist"}, {"Knee", "Ankle", "Heel", "BigToe", "SmallToe"}}};
  for (simulation::Keypoints& frame : std::span(frames).subspan(frames.size() / 10)) {
    for (std::size_t view = 0; view < frame.size(); ++view) {
      for (std::size_t limb = 0; limb < 4; ++limb) {
        for (const std::string& name : limbs[limb / 2]) {
          const int point = footage.layout.find((limb % 2 == 0 ? "L" : "R") + name);
          const bool hidden = point >= 0 && limb % frame.size() != view && !frame[view].empty();
          if (hidden) frame[view][3 * point + 2] = 0;
        }
      }
    }
  }
  return frames;
}

}  // namespace

const bool keypoint_group = add_group([](const Footage& footage) {
  const auto likelihood_of = [](const Footage& own) {
    return hs::KeypointLikelihood{own.cameras, own.layout};
  };
  add_tracking("keypoints/joint", footage, footage.keypoints, likelihood_of(footage),
               hs::JointMethod<>{});
  static const auto ambiguous = limbs_in_one_view(footage);
  add_tracking("ambiguous/joint", footage, ambiguous, likelihood_of(footage), hs::JointMethod<>{});
  add_tracking("ambiguous/joint_one", footage, ambiguous, likelihood_of(footage),
               hs::JointMethod<>{.samples = 1, .tuning = {}});
  add_default_growth("keypoints", &Footage::keypoints, likelihood_of, 600);
});

}  // namespace bench
