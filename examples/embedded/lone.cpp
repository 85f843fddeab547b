// Tracks a person from the first camera alone, without a heap. The depths come from the shipped
// network, or under WITH_EXPERTS from the GP experts that `rig train` exports as depths.hpp.
#include <hypersample/camera/up_axis.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>

#include "follow.hpp"
#ifdef WITH_EXPERTS
#include <hypersample/pipeline/view_experts.hpp>

#include "depths.hpp"
#endif

namespace {

using Likelihood = hs::KeypointLikelihood<float, 1, hs::human_size.landmarks>;

[[gnu::noinline]] auto make_tracker() {
  messages::Cameras cameras;
  board::receive(cameras);
  Likelihood likelihood(std::array{cameras[0]}, hs::halpe26);
#ifdef WITH_EXPERTS
  likelihood.set_lifter({});
  using Experts = hs::ViewExperts<float, hs::depths_sizes>;
  const hs::RegressedMethod<hs::JointMethod<2, hs::NativeLanes, hs::GpExpertMixture>, Experts>
      method{{}, Experts(hs::depths_mixture)};
#else
  const hs::JointMethod<2> method;
#endif
  return hs::make_tracker(human, likelihood, method, {.ground = {hs::up_from_cameras(cameras)}},
                          hs::GradualStarter<hs::HumanBody>{});
}

}  // namespace

int main() {
  auto tracker = make_tracker();
  follow<1>(tracker);
  return 0;
}
