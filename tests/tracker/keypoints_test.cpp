// Tracking from keypoints, through what goes wrong in real recordings.
#include "random_body.hpp"
#include "trackers.hpp"

namespace keypoints_test {

using namespace test;

/// Appends someone of the actor's shape to the keypoints of these cameras.
void add_person(const Take& take, const simulation::HumanPose& pose, int frame,
                Keypoints& keypoints, const Cameras& cameras) {
  const auto skeleton = take.body().skeleton();
  simulation::HumanKinematics kinematics;
  for (std::size_t view = 0; view < cameras.size(); ++view) {
    simulation::detect_person(
        cameras[view], kinematics.place(skeleton, pose), hs::halpe26, take.options().keypoint_noise,
        hs::Random(frame).fork(view).fork(keypoints[view].size()), keypoints[view]);
  }
}

TEST_CASE("keypoints start the tracker at any pose, in a world turned and shifted anyhow") {
  const int seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  hs::Random random(seed);
  const Take take({.seed = static_cast<std::uint64_t>(seed)});
  const auto turn = hs::cast<float>(random_rotation(random));
  const auto shift = 30.F * random.normal3<float>();
  Cameras cameras = take.cameras();
  for (auto& camera : cameras) {
    camera.rotation = camera.rotation * inverse(turn).matrix();
    camera.translation -= camera.rotation * shift;
  }
  const auto error_of = [&](auto tracker) {
    return track(
        tracker, take, 23 * seed, 23 * seed + 20, [&](int frame) { return take.keypoints(frame); },
        [&](int frame) {
          simulation::Joints joints = take.joints(frame);
          for (auto& joint : joints) joint = to_eigen(turn * hs::from_eigen(joint) + shift);
          return joints;
        });
  };
  CHECK(error_of(fixed_tracker(cameras)) < keypoint_limit);
  CHECK(error_of(dynamic_tracker(cameras)) < keypoint_limit);
}

TEST_CASE("a gradual start ends as well as one at once, also after a loss") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  const Take take({.seed = static_cast<std::uint64_t>(seed)});
  auto tracker = gradual_tracker(take.cameras());
  simulation::JointError error;
  for (int frame = 0; frame < 150; ++frame) {
    CAPTURE(frame);
    const bool hidden = frame >= 60 && frame < 90;
    const int own = 37 * seed + frame;
    const auto& estimate =
        tracker.update(take.time(own), hidden ? Keypoints(3) : take.keypoints(own));
    if (frame % 90 < 10) REQUIRE(estimate.status == hs::Status::lost);
    if (frame % 90 < 45 || hidden) continue;
    REQUIRE(estimate.status == hs::Status::tracked);
    error.add(estimate, take.joints(own));
  }
  CHECK(error.within(keypoint_limit));
}

TEST_CASE("any layout, camera count, sample count and frame rate tracks") {
  const auto [layout, cameras, samples, rate] = GENERATE(table<int, int, int, double>(
      {{0, 4, 1, 30}, {1, 3, 5, 60}, {2, 16, 19, 15}, {3, 3, 8, 500}, {4, 2, 8, 120}}));
  CAPTURE(layout);
  const Take take({.cameras = cameras, .rate = rate, .layout = hs::keypoint_layouts[layout]});
  auto tracker = dynamic_tracker(take.cameras(), take.options().layout,
                                 hs::human_body<double, hs::BodySize{}>(), samples);
  CHECK(track(tracker, take, 0, 90) < keypoint_limit);
  CHECK(std::ssize(tracker.hypotheses()) == samples);
}

TEST_CASE("a fisheye lens is honoured") {
  const Take take;
  Cameras cameras = take.cameras();
  for (auto& camera : cameras) {
    camera.lens = {hs::LensModel::fisheye, {-0.05F, 0.01F}};
    camera.focal = {190, 190};
    // Looking well past the actor puts them where this lens is least like a pinhole.
    const auto aside = hs::turn_about<float>({0, 1, 0}, 1.1F);
    camera.rotation = aside.matrix() * camera.rotation;
    camera.translation = aside * camera.translation;
  }
  auto tracker = fixed_tracker(cameras);
  CHECK(track(tracker, take, 0, 90, [&](int frame) {
          Keypoints keypoints(3);
          add_person(take, take.pose(frame), frame, keypoints, cameras);
          return keypoints;
        }) < keypoint_limit);
}

TEST_CASE("left and right swapped in one of two views leave no visible error") {
  const int period = GENERATE(1, 20);
  const Take take({.cameras = 2, .keypoint_noise = {.swap_chance = 0}});
  auto plain = dynamic_tracker(take.cameras());
  auto tracker = plain;
  const double error = track(tracker, take, 0, 120, [&](int frame) {
    Keypoints keypoints = take.keypoints(frame);
    for (const int left : {1, 3, 5, 7, 9, 11, 13, 15, 20, 22, 24}) {
      const auto point = keypoints[1].begin() + 3 * left;
      if (frame / period % 2 == 1) std::swap_ranges(point, point + 3, point + 3);
    }
    return keypoints;
  });
  CHECK(error < track(plain, take, 0, 120) + 2);
}

TEST_CASE("a blank camera widens the deviations and no more") {
  const Take take;
  auto tracker = fixed_tracker(take.cameras());
  track(tracker, take, 0, 30);
  auto seeing = tracker;
  const auto blank = [&](int frame) {
    Keypoints keypoints = take.keypoints(frame);
    keypoints[2].clear();
    return keypoints;
  };
  CHECK(track(tracker, take, 30, 60, blank) < 1.25 * keypoint_limit);
  track(seeing, take, 30, 60);
  const auto spread = [](const Estimate& estimate) {
    float sum = 0;
    for (int k = 0; k < estimate.joints.size(); ++k) sum += estimate.deviation(k);
    return sum;
  };
  CHECK(spread(update(tracker, take.time(60), blank(60))) >
        spread(update(seeing, take.time(60), take.keypoints(60))));
}

TEST_CASE("a hidden subject is predicted, lost and found again, whoever else is in view") {
  const int bystander_views = GENERATE(0, 1, 3);
  const int hidden_from = GENERATE(range(30, 480, 50));
  CAPTURE(bystander_views, hidden_from);
  const Take take;
  const auto observe = [&](int frame) {
    Keypoints keypoints(3);
    simulation::HumanPose standing = take.pose(0);
    standing.position = {0, standing.position.y, -2.1F};
    if (frame > hidden_from - 25) {
      add_person(take, standing, frame, keypoints,
                 {take.cameras().begin(), take.cameras().begin() + bystander_views});
    }
    if (frame < hidden_from || frame >= hidden_from + 30) {
      add_person(take, take.pose(frame), frame, keypoints, take.cameras());
    }
    return keypoints;
  };
  auto tracker = fixed_tracker(take.cameras());
  CHECK(track(tracker, take, hidden_from - 30, hidden_from, observe) < keypoint_limit);
  std::string statuses;
  for (int frame = hidden_from; frame < hidden_from + 30; ++frame) {
    statuses += to_string(update(tracker, take.time(frame), observe(frame)).status)[0];
  }
  CAPTURE(statuses);
  CHECK(statuses.starts_with(std::string(14, 'p')));
  CHECK(statuses.ends_with(std::string(14, 'l')));
  CHECK(track(tracker, take, hidden_from + 30, hidden_from + 60, observe) < keypoint_limit);
}

TEST_CASE("a stranger who comes while the subject is hidden inherits nothing") {
  // One is where the subject could be but is smaller; the other could not have got there.
  const auto [size, place] = GENERATE(std::pair{0.85F, 0.F}, std::pair{1.F, -2.4F});
  CAPTURE(size);
  const Take take;
  const auto skeleton = take.body().skeleton();
  auto stranger = take.body();
  stranger.reshape([&](int k) { return skeleton.shape[k].value + (k == 0 ? std::log(size) : 0); });
  simulation::HumanPose standing = take.pose(30);
  standing.position = {place * standing.position.x, size * standing.position.y,
                       place * standing.position.z};
  const auto observe = [&](int frame) {
    Keypoints keypoints = frame < 30 || frame >= 120 ? take.keypoints(frame) : Keypoints(3);
    const auto own = stranger.skeleton();
    simulation::HumanKinematics kinematics;
    for (int view = 0; view < 3 && frame >= 60; ++view) {
      simulation::detect_person(take.cameras()[view], kinematics.place(own, standing), hs::halpe26,
                                {}, hs::Random(frame).fork(view), keypoints[view]);
    }
    return keypoints;
  };
  auto tracker = fixed_tracker(take.cameras());
  track(tracker, take, 0, 30, observe);
  auto trusting = tracker;
  trusting.assume_alone();
  const float scale = tracker.skeleton().scale;
  int frames_taken = 0;
  for (int frame = 30; frame < 135; ++frame) {
    const hs::Status status = update(tracker, take.time(frame), observe(frame)).status;
    if (frame < 60 || frame >= 120) continue;
    CHECK(status == hs::Status::lost);
    CHECK(tracker.skeleton().scale == scale);
    frames_taken +=
        update(trusting, take.time(frame), observe(frame)).status == hs::Status::lost ? 0 : 1;
  }
  CHECK(track(tracker, take, 135, 165, observe) < keypoint_limit);
  CHECK(frames_taken > 30);
}

TEST_CASE("the first frame after a start or a restart has its limbs on the right sides") {
  const Take take;
  auto restarted = fixed_tracker(take.cameras());
  for (int frame = 0; frame < 600; frame += 2) {
    auto fresh = fixed_tracker(take.cameras(), {.seed = static_cast<std::uint64_t>(frame)});
    for (FixedTracker* tracker : {&fresh, &restarted}) {
      simulation::JointError error;
      error.add(update(*tracker, 10.0 * frame, take.keypoints(frame)), take.joints(frame));
      CAPTURE(frame, error.millimetres());
      CHECK(error.within(2 * keypoint_limit));
    }
  }
}

TEST_CASE("a bystander listed first from the start is ignored") {
  const Take take({.bystander = true});
  auto tracker = fixed_tracker(take.cameras());
  CHECK(track(tracker, take, 0, 500) < keypoint_limit);
}

TEST_CASE("a subject who is 2 m away in the next frame is followed there") {
  const int cut = GENERATE(range(20, 500, 40));
  CAPTURE(cut);
  const Take take;
  constexpr int half_lap = 251;
  auto tracker = fixed_tracker(take.cameras());
  track(tracker, take, cut - 20, cut);
  CHECK(track(
            tracker, take, cut, cut + 20,
            [&](int frame) { return take.keypoints(frame + half_lap); },
            [&](int frame) { return take.joints(frame + half_lap); }) < keypoint_limit);
}

TEST_CASE("a perfectly still subject does not jitter") {
  const Take take;
  const Keypoints keypoints = take.keypoints(100);
  auto tracker = fixed_tracker(take.cameras());
  for (int frame = 0; frame < 120; ++frame) update(tracker, take.time(frame), keypoints);
  const auto settled = to_float(update(tracker, take.time(120), keypoints).joints);
  CHECK(track(
            tracker, take, 121, 240, [&](int /*frame*/) -> auto& { return keypoints; },
            [&](int /*frame*/) -> auto& { return settled; }) < 1);
}

TEST_CASE("the fitted bones converge to the actor's") {
  const Take take({.seed = GENERATE(1U, 2U, 3U), .shape_spread = 1});
  auto tracker = fixed_tracker(take.cameras());
  const auto worst_bone = [&] {
    const auto truth = take.body().skeleton();
    float worst = 0;
    for (const char* name : {"LElbow", "LWrist", "LKnee", "LAnkle", "LHip"}) {
      const int site = truth.landmarks[truth.find_landmark(name)].site;
      worst = std::max(worst,
                       norm(tracker.skeleton().sites[site].position - truth.sites[site].position));
    }
    return worst;
  };
  CHECK(worst_bone() > 0.02);
  track(tracker, take, 0, 400);
  CHECK(worst_bone() < 0.008);
}

TEST_CASE("a tree that is no person tracks") {
  static constexpr auto names =
      std::to_array<std::string_view>({"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"});
  const hs::KeypointLayout layout{"crane", names};
  const auto make_crane = []<class S>(S /*scalar*/) {
    hs::Body<S> body;
    std::size_t next = 0;
    const auto mark = [&](int part, const hs::Vec3<double>& position) {
      const int site = body.add_site(part, hs::cast<S>(position));
      body.add_landmark(hs::Name(names.at(next++)), site);
      return site;
    };
    const int top = mark(0, {0, 0.6, 0});
    for (const double x : {-0.3, 0.4}) mark(0, {x, -0.4, 0.2});
    const int boom = body.add_part(hs::Name("boom"), top);
    const int jib = body.add_part(hs::Name("jib"), mark(boom, {0.5, 0.1, 0}));
    const int tail = body.add_part(hs::Name("tail"), mark(0, {0, -0.3, -0.3}));
    for (const int part : {boom, jib, tail}) {
      for (const double z : {-0.15, 0.15}) mark(part, {0.2, -0.25, z});
    }
    return body;
  };
  const hs::Body<float> crane = make_crane(0.F);
  const auto skeleton = crane.skeleton();
  const Cameras cameras = simulation::camera_ring(3);
  auto tracker = dynamic_tracker(cameras, layout, make_crane(0.0));
  hs::Kinematics<float> kinematics;
  for (int frame = 0; frame < 60; ++frame) {
    const float phase = static_cast<float>(frame) / 30;
    auto pose = hs::Pose<float>::typical(skeleton, {{phase / 3, 1, 0}, {}});
    for (int i = 0; i < 4; ++i) {
      pose.rotations[i] =
          hs::turn_about<float>({0.6F, 0.8F, 0}, std::sin(phase + static_cast<float>(i)));
    }
    const auto placed = kinematics.place(skeleton, pose);
    Keypoints keypoints(3);
    for (int view = 0; view < 3; ++view) {
      simulation::detect_person(cameras[view], placed, layout, simulation::KeypointNoise::none(),
                                hs::Random(frame), keypoints[view]);
    }
    const auto& estimate = update(tracker, frame / 60.0, keypoints);
    REQUIRE(estimate.status == hs::Status::tracked);
    for (int k = 0; k < layout.size(); ++k) {
      CAPTURE(frame, k);
      REQUIRE((estimate.joints[k].cast<float>() - to_eigen(placed.landmark(k))).norm() < 0.02);
    }
  }
}

TEST_CASE("heatmaps start the tracker and track") {
  const Take take;
  auto tracker = heatmap_tracker(take.cameras());
  CHECK(track(tracker, take, 0, 60,
              [&](int frame) { return HeatmapImages(take.keypoints(frame)); }) < keypoint_limit);
}

}  // namespace keypoints_test
