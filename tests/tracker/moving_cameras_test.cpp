// Cameras that move, with known poses.
#include "trackers.hpp"

namespace moving_cameras_test {

using test::Take;

/// As `test::track`, with the cameras moved before each frame.
template <class Tracker, class Observe>
double follow(Tracker& tracker, const Take& take, Observe observe) {
  return test::track(tracker, take, 0, 60, [&](int frame) {
    REQUIRE(!tracker.move_cameras(take.cameras(frame)));
    return observe(frame);
  });
}

TEST_CASE("cameras that move do as well as cameras that stand") {
  const Take take({.following = true});
  const auto keypoints = [&](int frame) { return take.keypoints(frame); };
  const auto masks = [&](int frame) { return take.masks(frame); };

  auto on_keypoints = test::fixed_tracker(take.cameras());
  CHECK(follow(on_keypoints, take, keypoints) < test::keypoint_limit);
  auto on_masks = test::mask_tracker(take.cameras());
  REQUIRE(!test::start(on_masks, take.joints(0)));
  CHECK(follow(on_masks, take, masks) < 10);
  auto on_both = test::sum_tracker(take.cameras());
  CHECK(follow(on_both, take, [&](int frame) {
          return std::tuple(keypoints(frame), masks(frame));
        }) < test::keypoint_limit);
}

TEST_CASE("frames are refused while the cameras' poses are not known") {
  const Take take({.following = true});
  auto tracker = test::fixed_tracker(take.cameras());
  auto cameras = take.cameras(0);
  cameras[1].translation.x = NAN;
  CHECK(tracker.move_cameras(cameras).index == 1);
  CHECK(test::update(tracker, 0, take.keypoints(0)).error.index == 1);
  cameras.pop_back();
  CHECK(tracker.move_cameras(cameras).message == "the number of cameras has changed");
  CHECK(!tracker.move_cameras(take.cameras(0)));
  CHECK(to_string(test::update(tracker, 0, take.keypoints(0)).status) == "tracked");
}

}  // namespace moving_cameras_test
