// Tracks a person from three cameras' keypoints, with every size fixed and no heap.
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>

#include "follow.hpp"

namespace {

using Likelihood = hs::KeypointLikelihood<float, messages::views, hs::human_size.landmarks>;
using Method = hs::JointMethod<2>;  // hypotheses

// Out of line, so that its temporaries have left the stack before the first frame.
[[gnu::noinline]] auto make_tracker() {
  messages::Cameras cameras;
  board::receive(cameras);
  return hs::make_tracker(human, Likelihood(cameras, hs::halpe26), Method{}, {},
                          hs::GradualStarter<hs::HumanBody>{});
}

}  // namespace

int main() {
  auto tracker = make_tracker();
  follow<messages::views>(tracker);
  return 0;
}
