// Whatever a tracker is shown, and for however long, its state stays sound.
#include "trackers.hpp"

namespace endurance_test {

using namespace test;

/// Every density, weight and shape parameter is finite, and every rotation is one.
template <class Tracker>
bool sound(const Tracker& tracker, const typename Tracker::Output& estimate) {
  bool good = true;
  double total = 0;
  for (const auto& sample : tracker.hypotheses()) {
    total += std::exp(sample.log_weight);
    good = good && sample.root.position.mean.allFinite() &&
           sample.root.position.covariance.llt().info() == Eigen::Success;
    for (int i = 0; i <= sample.parts.size(); ++i) {
      const auto& [mean, covariance] = rotation_of(sample, i);
      good = good && std::abs(dot(mean, mean) - 1) < 1e-4 && covariance.allFinite() &&
             covariance.diagonal().minCoeff() > 0;
    }
  }
  for (const auto& site : tracker.skeleton().sites) good = good && norm(site.position) < 2;
  for (int k = 0; k < estimate.joints.size(); ++k) {
    good = good && estimate.joints[k].allFinite() && estimate.covariances[k].allFinite();
  }
  return good && std::abs(total - 1) < 1e-2;
}

void spoil(Keypoints& keypoints, hs::Random& random) {
  const std::array<float, 6> absurd{NAN, INFINITY, -INFINITY, 3e38F, -1e7F, 0};
  for (auto& view : keypoints) {
    const int fault = random.below(5);
    if (fault == 0) view.clear();
    if (fault == 1) std::ranges::fill(view, absurd[random.below(6)]);
    for (float& value : view) {
      if (fault == 2 && random.below(4) == 0) value = absurd[random.below(6)];
      if (fault == 3) value = 480 * random.uniform<float>();
    }
  }
}

void spoil(Masks& masks, hs::Random& random) {
  for (simulation::Mask& mask : masks) {
    const int fault = random.below(4);
    if (fault < 2) std::ranges::fill(mask.pixels, fault == 0 ? 0 : 255);
    if (fault == 2) std::ranges::reverse(mask.pixels);
  }
}

void spoil(std::tuple<Keypoints, Masks>& both, hs::Random& random) {
  spoil(std::get<0>(both), random);
  spoil(std::get<1>(both), random);
}

/// Shows bursts of spoilt frames at wild intervals, and returns the time that it ends at.
template <class Tracker, class Observe>
double abuse(Tracker& tracker, hs::Random random, Observe observe) {
  const std::array intervals{1e-12, 1e-6, 1 / 60.0, 1 / 60.0, 1 / 60.0, 0.3, 1e4};
  double time = 0;
  for (int frame = 0; frame < 60; ++frame) {
    auto observation = observe(frame);
    const bool calm = frame % 20 < 8;
    if (!calm) spoil(observation, random);
    time += calm ? 1 / 60.0 : std::max(intervals[random.below(7)], 4e-16 * time);
    const auto& estimate = update(tracker, time, observation);
    CAPTURE(frame, time, estimate.error.message);
    REQUIRE(!estimate.error);
    REQUIRE(sound(tracker, estimate));
  }
  return time;
}

/// The error over a second of clean frames, long after `time`.
template <class Tracker, class Observe>
double error_after(Tracker& tracker, const Take& take, double time, Observe observe) {
  const int first = static_cast<int>(60 * time) + 600;
  return track(tracker, take, first, first + 60, [&](int frame) { return observe(frame); });
}

TEST_CASE("spoilt frames at any intervals leave the state sound, and tracking resumes") {
  const hs::Random random(GENERATE(range(0, 12)));
  const Take take;
  const auto keypoints = [&](int frame) { return take.keypoints(frame); };
  const auto check = [&](auto tracker, auto observe) {
    const double time = abuse(tracker, random, observe);
    CHECK(error_after(tracker, take, time, observe) < keypoint_limit);
  };
  check(fixed_tracker(take.cameras()), keypoints);
  check(dynamic_tracker(take.cameras()), keypoints);
}

TEST_CASE("spoilt masks at any intervals leave the state sound") {
  const hs::Random random(GENERATE(range(0, 3)));
  const Take take;
  const auto masks = [&](int frame) { return take.masks(frame); };
  auto alone = mask_tracker(take.cameras());
  REQUIRE(!start(alone, take.joints(0)));
  const double end = abuse(alone, random, masks);
  const int first = static_cast<int>(60 * end) + 1;
  REQUIRE(!start(alone, take.joints(first)));
  CHECK(track(alone, take, first, first + 20, masks) < 25);

  const auto both = [&](int frame) { return std::tuple(take.keypoints(frame), masks(frame)); };
  auto sum = sum_tracker(take.cameras());
  CHECK(error_after(sum, take, abuse(sum, random, both), both) < keypoint_limit);
}

TEST_CASE("the shape settles though landmarks come and go in all views") {
  const Take take(
      {.rate = 20, .seed = GENERATE(1U, 2U, 3U), .keypoint_noise = {.gap_chance = 0.2F}});
  auto tracker = fixed_tracker(take.cameras());
  float longest_step = 0;
  int fits = 0;
  for (int frame = 0; frame < 2000; ++frame) {
    const auto before = tracker.body();
    update(tracker, take.time(frame), take.keypoints(frame));
    if (frame < 200) continue;
    fits += tracker.skeleton().scale == before.skeleton().scale ? 0 : 1;
    for (int i = 0; i < tracker.skeleton().site_count(); ++i) {
      const auto step = tracker.skeleton().sites[i].position - before.skeleton().sites[i].position;
      longest_step = std::max(longest_step, norm(step));
    }
  }
  CHECK(longest_step < 0.01);
  CHECK(fits > 220);  // every 0.4 s: none is dropped for equations that are not positive
}

TEST_CASE("a camera that has the subject behind it, or inside the body, spoils nothing") {
  const Take take;
  Cameras cameras = take.cameras();
  // It still reports what it would see from where it used to be.
  const hs::Vec3<float> place = GENERATE_REF(cameras[2].position(), take.pose(30).position);
  cameras[2] =
      hs::Camera<float>::looking_at(place, {9 * place.x, 1, 9 * place.z}, {0, 1, 0}, 640, 480, 600);
  auto keypoints = fixed_tracker(cameras);
  auto masks = mask_tracker(cameras);
  REQUIRE(!start(masks, take.joints(0)));
  simulation::JointError error;
  for (int frame = 0; frame < 60; ++frame) {
    CAPTURE(frame);
    const Estimate& estimate = update(keypoints, take.time(frame), take.keypoints(frame));
    REQUIRE(sound(keypoints, estimate));
    error.add(estimate, take.joints(frame));
    REQUIRE(sound(masks, update(masks, take.time(frame), take.masks(frame))));
  }
  CHECK(error.lost_frames() == 0);
  CHECK(error.millimetres() < keypoint_limit);
}

}  // namespace endurance_test
