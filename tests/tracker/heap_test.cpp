// Counts at the level of malloc, which both operator new and Eigen go through.
#include <atomic>

#include "trackers.hpp"

namespace {
std::atomic<int> allocations = 0;  // NOLINT(*-non-const-global-variables)
}

// NOLINTBEGIN(*-naming, *-inconsistent-declaration-parameter-name)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) {
  ++allocations;
}
#else
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  ++allocations;
  return __libc_calloc(count, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
#endif
// NOLINTEND(*-naming, *-inconsistent-declaration-parameter-name)

namespace {

using namespace test;

/// The allocations of the updates from frame `first` on.
template <class Tracker, class Observe>
int allocations_in_updates(Tracker tracker, int first, Observe observe) {
  int count = 0;
  hs::Status status{};
  for (int frame = 0; frame < 70; ++frame) {
    const int outside = allocations;
    const auto observation = observe(frame);
    const int before = allocations;
    status = update(tracker, frame / 60.0, observation).status;
    if (frame >= first) count += allocations - before;
    REQUIRE(before > outside);  // the counter is live
  }
  REQUIRE(status == hs::Status::tracked);
  return count;
}

TEST_CASE("no update allocates with fixed sizes, and only the first with dynamic ones") {
  const Take take;
  const Take crowded({.bystander = true});
  const bool eventful = GENERATE(false, true);
  CAPTURE(eventful);
  const auto keypoints = [&](int frame) {
    if (eventful && frame >= 10 && frame < 40) return Keypoints(3);
    return (eventful && frame > 4 ? crowded : take).keypoints(frame);
  };
  const Cameras& cameras = take.cameras();
  CHECK(allocations_in_updates(fixed_tracker(cameras), 0, keypoints) == 0);
  CHECK(allocations_in_updates(dynamic_tracker(cameras), 1, keypoints) == 0);
  CHECK(allocations_in_updates(heatmap_tracker(cameras), 0,
                               [&](int frame) { return HeatmapImages(keypoints(frame)); }) == 0);
  CHECK(allocations_in_updates(sum_tracker(cameras), 0, [&](int frame) {
          return std::tuple(keypoints(frame), take.masks(frame));
        }) == 0);
}

TEST_CASE("no update from masks allocates") {
  const Take take;
  auto tracker = mask_tracker(take.cameras());
  REQUIRE(!start(tracker, take.joints(0)));
  CHECK(allocations_in_updates(tracker, 0, [&](int frame) { return take.masks(frame); }) == 0);
}

}  // namespace
