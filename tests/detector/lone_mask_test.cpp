// Motion from one camera's masks.
#include "hypersample/pipeline/lone_mask_tracker.hpp"
#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace lone_mask_test {

using simulation::Take;
using Masks = std::vector<simulation::Mask>;

const hs::Ground floor{{0, 1, 0}};

TEST_CASE("one camera's masks give a nearer pose over time than each does alone") {
  const Take take({.cameras = 1, .rate = 20});
  constexpr int frames = 30;
  hs::LoneMaskTracker tracker(hs::human_body(), take.cameras(), floor);
  hs::Detector detector(hs::MaskCue(take.cameras()), {.ground = floor});
  simulation::JointError alone(simulation::Origin::hips);
  simulation::JointError relative(simulation::Origin::hips);
  simulation::JointError absolute;
  for (int frame = 0; frame < frames; ++frame) {
    const Masks masks = take.masks(frame);
    REQUIRE(tracker.update(take.time(frame), masks).status == hs::Status::predicted);
    if (frame % 3 == 0) alone.add(detector.detect(masks)->at(0), take.joints(frame));
  }
  const auto& smoothed = tracker.smooth();
  REQUIRE(smoothed.size() == frames);
  for (int frame = 0; frame < frames; ++frame) {
    CHECK(smoothed[frame].status == hs::Status::predicted);
    relative.add(smoothed[frame], take.joints(frame));
    absolute.add(smoothed[frame], take.joints(frame));
  }
  CHECK(relative.millimetres() < alone.millimetres());
  CHECK(relative.millimetres() < 105);
  CHECK(absolute.millimetres() < 150);
}

TEST_CASE("one camera's subject is lost while the masks are empty, and is found again") {
  const Take take({.cameras = 1, .rate = 10});
  hs::LoneMaskTracker tracker(hs::human_body(), take.cameras(), floor);
  if (GENERATE(false, true)) tracker.stay_online();
  for (int frame = 0; frame < 13; ++frame) {
    const bool there = frame == 2 || frame == 3 || frame > 10;
    REQUIRE(!tracker.update(take.time(frame), there ? take.masks(frame) : Masks(1)).error);
  }
  const auto& result = tracker.smooth();
  for (const int frame : {0, 1, 7, 10}) CHECK(result[frame].status == hs::Status::lost);
  for (const int frame : {2, 3, 11, 12}) {
    REQUIRE(result[frame].status == hs::Status::predicted);
    CHECK(norm(result[frame].pose.position - take.pose(frame).position) < 0.4F);
  }
}

TEST_CASE("one camera's tracker starts from given joints, and refuses what it cannot follow") {
  const Take take({.cameras = 1});
  hs::LoneMaskTracker tracker(hs::human_body(), take.cameras(), floor);
  REQUIRE(!tracker.start(take.joints(0)));
  simulation::JointError error;
  error.add(tracker.update(0, take.masks(0)), take.joints(0));
  CHECK(error.within(30));
  CHECK(tracker.update(0, take.masks(0)).error.message == "the time is not after the last frame's");
  CHECK(tracker.update(1, Masks(2)).error);
  CHECK(tracker.smooth().size() == 1);

  const Take two({.cameras = 2});
  hs::LoneMaskTracker crowded(hs::human_body(), two.cameras(), floor);
  CHECK(crowded.update(0, two.masks(0)).error.message == "there is more than one camera");
}

TEST_CASE("a path keeps its heading through a frame that favours the opposite one") {
  const auto facing = [](float heading, float weight) {
    hs::Hypothesis own;
    own.pose.rotations.assign(hs::human_size.parts, floor.facing(heading));
    own.joints.fill(floor.facing(heading) * hs::Vec3<float>{0, 0, 0.2F});
    own.weight = weight;
    return own;
  };
  hs::HypothesisChain chain(floor);
  for (int step = 0; step < 5; ++step) {
    hs::HypothesisChain::Hypotheses rivals;
    rivals.push_back(facing(3, step == 0 || step == 3 ? 0.8F : 0.2F));
    rivals.push_back(facing(0, 1 - rivals[0].weight));
    chain.add(0.1 * step, {0, 1, 4}, rivals);
  }
  const hs::Vec3<float> expected = facing(0, 1).joints[0];
  for (const hs::Guide& guide : chain.smoothed(1)) {
    CHECK(norm(guide.joints[0].mean - expected) < 1e-3F);
  }
}

}  // namespace lone_mask_test
