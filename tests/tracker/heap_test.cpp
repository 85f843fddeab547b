// What a tracker does to the heap: nothing, however long it runs.
#include "allocations.hpp"
#include "trackers.hpp"

namespace heap_test {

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

// Hidden, since it takes some minutes: `test_tracker [million]`.
TEST_CASE("a million frames leave no drift, no NaN and no growth", "[.million]") {
  constexpr int frames = 1'000'000;
  constexpr int window = 20'000;
  const auto endure = [&](auto tracker, const Take& take, auto observe) {
    std::vector<simulation::JointError> errors(frames / window);
    int allocated = 0;
    int untracked = 0;
    for (int frame = 0; frame < frames; ++frame) {
      const auto& [observation, truth] = observe(frame);
      const int before = allocations;
      const Estimate& estimate = update(tracker, take.time(frame), observation);
      allocated += allocations - before;
      untracked += estimate.status == hs::Status::tracked ? 0 : 1;
      errors[frame / window].add(estimate, truth);
    }
    WARN("mean error " << errors.front().millimetres() << " mm at first and "
                       << errors.back().millimetres() << " mm at last");
    for (const auto& error : errors) CHECK(error.millimetres() < 1.1 * errors[0].millimetres());
    CHECK(allocated == 0);
    CHECK(untracked == 0);
  };
  const Take take;
  SECTION("keypoints") {
    endure(fixed_tracker(take.cameras()), take,
           [&](int frame) { return std::pair(take.keypoints(frame), take.joints(frame)); });
  }
  SECTION("masks") {
    // Rendering is slow, so ten seconds play forwards and backwards.
    constexpr int last = 600;
    std::vector<std::pair<Masks, simulation::Joints>> clip;
    for (int frame = 0; frame <= last; ++frame) {
      clip.emplace_back(take.masks(frame), take.joints(frame));
    }
    auto tracker = mask_tracker(take.cameras());
    REQUIRE(!start(tracker, take.joints(0)));
    endure(tracker, take, [&](int frame) -> const auto& {
      return clip[last - std::abs(last - frame % (2 * last))];
    });
  }
}

}  // namespace heap_test
