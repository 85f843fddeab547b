#include <atomic>
#include <cstdlib>
#include <new>

#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "scene.hpp"

namespace {

std::atomic<int> allocations = 0;  // NOLINT(*-non-const-global-variables)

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
    REQUIRE(estimate.status ==
            (estimate.precise(skeleton) ? hs::Status::tracked : hs::Status::predicted));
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

}  // namespace

// NOLINTBEGIN(*-no-malloc, *-owning-memory, readability-inconsistent-declaration-parameter-name)
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  void* memory = std::aligned_alloc(unit, (size / unit + 1) * unit);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size + 1);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(memory);
}
// NOLINTEND(*-no-malloc, *-owning-memory, readability-inconsistent-declaration-parameter-name)
