// What a tracker promises whatever it sees: errors for bad input, repeatability, value semantics.
#include <memory>

#include "last_words.hpp"
#include "trackers.hpp"

namespace contract_test {

using namespace test;

/// The joints after frames `first` to `last`.
template <class Tracker>
simulation::Joints joints_after(Tracker& tracker, const Take& take, int first, int last) {
  track(tracker, take, first, last);
  return to_float(update(tracker, take.time(last), take.keypoints(last)).joints);
}

TEST_CASE("a refused frame is an error, and leaves the tracker exactly as it was") {
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  track(tracker, take, 0, 10);
  auto untouched = tracker;
  double time = take.time(10);
  Keypoints keypoints = take.keypoints(10);
  SECTION("a bad time") { time = GENERATE(as<double>{}, NAN, INFINITY, -1, 9 / 60.0); }
  SECTION("a camera too few") { keypoints.pop_back(); }
  SECTION("a camera too many") { keypoints.emplace_back(); }
  SECTION("part of a person") { keypoints[1].pop_back(); }
  const Estimate& estimate = update(tracker, time, keypoints);
  CHECK(estimate.error);
  CHECK(estimate.status == hs::Status::lost);
  CHECK(joints_after(tracker, take, 10, 20) == joints_after(untouched, take, 10, 20));
}

TEST_CASE("absurd keypoints count as missing or as outliers") {
  const float absurd = GENERATE(as<float>{}, NAN, INFINITY, -INFINITY, 3e38F, -1e20F, 1e7F, 1e-40F);
  CAPTURE(absurd);
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  hs::Random random;
  CHECK(track(tracker, take, 0, 40, [&](int frame) {
          Keypoints keypoints = take.keypoints(frame);
          for (auto& view : keypoints) {
            for (int i = 0; i < 2; ++i) view[random.below(3 * 26)] = absurd;
          }
          return keypoints;
        }) < keypoint_limit);
  const Keypoints nothing(3, std::vector<float>(std::size_t{3} * 26, absurd));
  CHECK(to_string(update(tracker, take.time(40), nothing).status) == "predicted");
  CHECK(track(tracker, take, 41, 60) < keypoint_limit);
}

TEST_CASE("scattered keypoints start nobody, and do not spoil a later start") {
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  hs::Random random;
  for (int frame = 0; frame < 100; ++frame) {
    Keypoints keypoints = take.keypoints(frame);
    for (auto& view : keypoints) {
      for (float& value : view) value = 480 * random.uniform<float>();
    }
    CHECK(to_string(update(tracker, take.time(frame), keypoints).status) == "lost");
  }
  CHECK(track(tracker, take, 100, 130) < keypoint_limit);
}

TEST_CASE("time may start anywhere, and step by anything") {
  const double origin = GENERATE(0.0, -50.0, 1.8e9);
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  double time = origin;
  simulation::JointError error;
  int frame = 0;
  for (int round = 0; round < 3; ++round) {
    for (const double step : {0.016, 0.016, 1e-6, 0.016, 0.9, 0.016, 1e-6, 1e-6, 0.016, 1e5}) {
      frame += step < 0.01 ? 0 : step < 0.1 ? 1 : 54;
      const Estimate& estimate = update(tracker, time += step, take.keypoints(frame));
      CHECK(estimate.status == hs::Status::tracked);
      error.add(estimate, take.joints(frame));
    }
  }
  CHECK(error.millimetres() < 1.25 * keypoint_limit);
}

TEST_CASE("invalid settings are an error on every frame") {
  const Take take;
  Cameras cameras = take.cameras();
  hs::TrackerOptions options;
  hs::JointMethod<> method;
  hs::Tuning& tuning = method.tuning.emplace();
  hs::KeypointOptions keypoint_options;
  const float bad = GENERATE(as<float>{}, -1, NAN);
  SECTION("patience") { options.patience = bad; }
  SECTION("share") { options.least_explained = 2; }
  SECTION("samples") { method.samples = GENERATE(-1, 0, 9); }
  SECTION("iterations") { tuning.solver.iterations = 0; }
  SECTION("tuning") {
    using T = hs::Tuning;
    tuning.*GENERATE(&T::shape_rate, &T::shape_period, &T::noise_inflation, &T::bias) = bad;
  }
  SECTION("transition") {
    using T = hs::PredictiveOptions;
    tuning.transition.*GENERATE(&T::momentum, &T::smoothing, &T::agility, &T::surprise,
                                &T::challenge_chance, &T::handicap, &T::memory) = bad;
  }
  SECTION("solver") {
    using T = hs::GaussNewtonOptions;
    tuning.solver.*GENERATE(&T::widening, &T::prior_weight, &T::prediction_freedom, &T::jitter) =
        bad;
  }
  SECTION("keypoints") {
    using K = hs::KeypointOptions;
    keypoint_options.*GENERATE(&K::deviation, &K::confident, &K::freedom, &K::swap_cost) = bad;
  }
  SECTION("camera") { cameras[2].focal.x = bad; }
  auto tracker = fixed_tracker(cameras, options, method, keypoint_options);
  CHECK(update(tracker, 0, take.keypoints(0)).error);
  tracker.start(take.pose(1));
  CHECK(update(tracker, 1, take.keypoints(1)).error);
}

TEST_CASE("a seed fixes the result") {
  const Take take;
  const auto result = [&](std::uint64_t seed) {
    auto tracker = fixed_tracker(take.cameras(), {.seed = seed});
    return joints_after(tracker, take, 0, 30);
  };
  CHECK(result(5) == result(5));
  CHECK(result(5) != result(6));
}

TEST_CASE("a copied or moved tracker carries on as the original would have") {
  const Take take;
  const auto check = [&](auto reference) {
    using Tracker = decltype(reference);
    auto original = std::make_unique<Tracker>(reference);
    auto assigned = reference;
    track(reference, take, 0, 10);
    track(*original, take, 0, 10);
    assigned = *original;
    Tracker copied = *original;
    Tracker moved = std::move(*original);
    *original = assigned;
    update(*original, 5, take.keypoints(300));  // overwrites whatever the others still point at
    original.reset();
    const auto expected = joints_after(reference, take, 10, 20);
    for (Tracker* tracker : {&assigned, &copied, &moved}) {
      CHECK(joints_after(*tracker, take, 10, 20) == expected);
    }
  };
  check(fixed_tracker(take.cameras()));
  check(dynamic_tracker(take.cameras()));
}

TEST_CASE("scalars, lanes and doubles agree") {
  const Take take;
  auto lanes = fixed_tracker(take.cameras());
  const auto distance_from_lanes = [&](auto tracker) {
    return track(
        tracker, take, 0, 60, [&](int frame) { return take.keypoints(frame); },
        [&, own = lanes](int frame) mutable {
          return to_float(update(own, take.time(frame), take.keypoints(frame)).joints);
        });
  };
  CHECK(distance_from_lanes(scalar_tracker(take.cameras())) < 0.5);
  CHECK(distance_from_lanes(dynamic_tracker(take.cameras())) < 0.5);
}

TEST_CASE("a tracker takes its body's scalar, whatever its cameras' is") {
  const Take take;
  const std::vector<hs::Camera<double>> doubles = double_rig(take.cameras());
  const std::array rig{doubles[0], doubles[1], doubles[2]};
  const hs::KeypointLikelihood keypoints{rig, hs::halpe26};
  FixedTracker narrowed = hs::make_tracker(hs::human_body(), keypoints);
  FixedTracker fixed = fixed_tracker(take.cameras());
  CHECK(joints_after(narrowed, take, 0, 10) == joints_after(fixed, take, 0, 10));

  DynamicTracker widened = hs::make_tracker(hs::human_body<double, hs::BodySize{}>(),
                                            hs::KeypointLikelihood{take.cameras(), hs::halpe26},
                                            hs::JointMethod<hs::dynamic>{});
  DynamicTracker dynamic = dynamic_tracker(take.cameras());
  CHECK(joints_after(widened, take, 0, 10) == joints_after(dynamic, take, 0, 10));

  const hs::SumLikelihood sum{
      hs::Weighted{keypoints},
      hs::Weighted{hs::ContourLikelihood{rig}, hs::contour_weight_beside_keypoints}};
  auto both = std::array{hs::make_tracker(hs::human_body(), sum), sum_tracker(take.cameras())};
  const std::tuple frame(take.keypoints(0), take.masks(0));
  CHECK(to_float(update(both[0], 0, frame).joints) == to_float(update(both[1], 0, frame).joints));
}

TEST_CASE("a wrong calibration loses the subject with a hint, and an empty frame without one") {
  const Take take;
  Cameras cameras = take.cameras();
  std::string advice;
  SECTION("millimetres") {
    for (auto& camera : cameras) camera = camera.cast<float>(1000);
    advice = "in metres";
  }
  SECTION("inverted") {
    for (auto& camera : cameras) {
      camera.translation = camera.position();
      camera.rotation = transposed(camera.rotation);
    }
    advice = "the world to the camera";
  }
  auto tracker = fixed_tracker(cameras);
  for (int frame = 0; frame < 300; frame += 50) {
    const Estimate& estimate = update(tracker, take.time(frame), take.keypoints(frame));
    CHECK((estimate.status == hs::Status::lost && !estimate.error));
    CHECK_THAT(std::string(estimate.hint), ContainsSubstring(advice));
  }
  CHECK(update(tracker, 10, Keypoints(3)).hint.empty());
  CHECK(update(tracker, 11, Keypoints{take.keypoints(0)[0], {}, {}}).hint.empty());
}

TEST_CASE("a restart that fails is not tracked, although the pose before it held") {
  const Take take;
  simulation::HumanPose elsewhere = take.pose(0);
  elsewhere.position.y += 20;
  auto tracker = stubborn_tracker(take.cameras(), elsewhere);
  tracker.start(take.pose(0));
  track(tracker, take, 0, 10);
  // A third of the evidence is astray, which leaves the pose holding but in doubt.
  Keypoints keypoints = take.keypoints(10);
  hs::Random random;
  for (auto& view : keypoints) {
    for (int k = 0; k < 10; ++k) view[3 * k] += random.below(2) == 0 ? 60.F : -60.F;
  }
  const Estimate& estimate = update(tracker, take.time(10), keypoints);
  REQUIRE(estimate.pose.position.y > 10);
  CHECK(estimate.status != hs::Status::tracked);
}

#ifndef _WIN32
TEST_CASE("a misspelt name does not read past an estimate's joints") {
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  const Estimate& estimate = update(tracker, 0, take.keypoints(0));
  const int typo = tracker.skeleton().find_landmark("LWirst");
  CHECK_THAT(last_words([&] { return estimate.joints[typo]; }), ContainsSubstring("find_landmark"));
  CHECK_THAT(last_words([&] { return estimate.deviation(typo); }), ContainsSubstring("range"));
  CHECK_THAT(last_words([&] { return estimate.rotation(typo); }), ContainsSubstring("part"));
}
#endif

TEST_CASE("most true joints lie within 1.7 deviations, and the weights sum to one") {
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  int inside = 0;
  constexpr int frames = 200;
  for (int frame = 0; frame < frames; ++frame) {
    const Estimate& estimate = update(tracker, take.time(frame), take.keypoints(frame));
    const simulation::Joints truth = take.joints(frame);
    for (const std::string_view name : simulation::limb_joints) {
      const int k = tracker.skeleton().find_landmark(name);
      inside += (estimate.joints[k] - truth[k]).norm() < 1.7F * estimate.deviation(k) ? 1 : 0;
      REQUIRE(estimate.deviation(k) < 0.2);
    }
    float total = 0;
    for (const auto& hypothesis : tracker.hypotheses()) total += std::exp(hypothesis.log_weight);
    REQUIRE(total == Approx(1).epsilon(1e-3));
  }
  CHECK(inside > 0.9 * 12 * frames);
}

}  // namespace contract_test
