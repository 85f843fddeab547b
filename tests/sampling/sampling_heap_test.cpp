#include "allocations.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "scene.hpp"

namespace sampling_heap_test {

using test::allocations;

/// The allocations of updates after the first `skipped`.
template <class TheBody, class Method>
int allocations_in_updates(const TheBody& body, const Method& method, int skipped) {
  using S = typename TheBody::Scalar;
  const hs::Skeleton<S> skeleton = body.skeleton();
  auto tracker = hs::make_tracker(body, scene::tip_likelihood(S(0.02)), method);
  tracker.start(scene::swinging(body, 0));
  int count = 0;
  for (int frame = 0; frame < 8; ++frame) {
    const int outside = allocations;
    const auto tips = scene::tips(
        hs::Kinematics<S, TheBody::size>().place(skeleton, scene::swinging(body, frame / 60.0)));
    const int before = allocations;
    const auto& estimate = tracker.update(frame / 60.0, tips);
    if (frame >= skipped) count += allocations - before;
    REQUIRE(before > outside);  // the counter is live
    REQUIRE(estimate.status == (tracker.standards().vouch_for(estimate, skeleton.scale)
                                    ? hs::Status::tracked
                                    : hs::Status::predicted));
  }
  return count;
}

TEST_CASE("with fixed sizes no update allocates, and with dynamic ones only the first") {
  CHECK(allocations_in_updates(hs::human_body(),
                               hs::paper_method<hs::SigmaPoint, hs::Gaussian, 114>(), 0) == 0);
  CHECK(allocations_in_updates(scene::crane<double>(),
                               hs::paper_method<hs::Stochastic, hs::GaussianMixture>(), 1) == 0);
  CHECK(allocations_in_updates(scene::crane<double>(), hs::apf_method(), 1) == 0);
}

}  // namespace sampling_heap_test
