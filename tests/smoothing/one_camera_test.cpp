#include "hypersample/learn/lifter.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/laws.hpp"
#include "hypersample/pipeline/smoother.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace one_camera_test {

using simulation::Take;
using Point = hs::Vec3<float>;

constexpr Point up{0, 1, 0};

auto tracker_for(const Take& take, const hs::PackedNetwork& lifter = hs::human_lifter) {
  hs::KeypointLikelihood likelihood{take.cameras(), hs::halpe26};
  likelihood.set_lifter(lifter);
  return hs::make_tracker(hs::human_body<float, hs::BodySize{}>(), likelihood, hs::JointMethod<>{},
                          {.ground = {.up = up}});
}

struct Errors {
  float relative = 0, absolute = 0, covered = 0;

  void add(const hs::Estimate<float>& estimate, const Take& take, int frame, int frames) {
    const simulation::Joints truth = take.joints(frame);
    const Eigen::Vector3f shift = to_eigen(estimate.pose.position - take.pose(frame).position);
    const float share = 1 / static_cast<float>(frames * estimate.joints.size());
    for (int k = 0; k < estimate.joints.size(); ++k) {
      const Eigen::Vector3f miss = estimate.joints[k] - truth[k];
      relative += share * (miss - shift).norm();
      absolute += share * miss.norm();
      covered += miss.norm() <= 1.7F * estimate.deviation(k) ? share : 0;
    }
  }
};

/// Rays from the origin to the true joints of a frame, after `move`.
hs::LevelView::Rays rays_to(const Take& take, int frame, auto move) {
  const simulation::Joints joints = take.joints(frame);
  hs::LevelView::Rays rays;
  for (int k = 0; k < hs::LevelView::points; ++k) {
    const Point joint =
        hs::from_eigen(joints[take.body().skeleton().find_landmark(hs::view_points[k])]);
    rays[k] = normalised(move(joint - take.cameras()[0].position()));
  }
  return rays;
}

hs::LevelView view_of(const hs::LevelView::Rays& rays) {
  return hs::LevelView::of(rays, up, true).value_or(hs::LevelView{});
}

void check_alike(const hs::LevelView& a, const hs::LevelView& b) {
  REQUIRE(a.spread > 0);
  const hs::LevelView::Features first = a.features();
  const hs::LevelView::Features second = b.features();
  for (std::size_t i = 0; i < first.size(); ++i)
    REQUIRE(first[i] == Approx(second[i]).margin(1e-3));
}

TEST_CASE("a level view does not depend on where the camera faces, and has the true mirror image") {
  const Take take({.cameras = 1});
  const int frame = GENERATE(0, 70, 200);
  hs::LevelView::Rays plain = rays_to(take, frame, std::identity{});
  hs::LevelView::Rays turned =
      rays_to(take, frame, [](const Point& p) { return turn_about(up, 2.0F) * p; });
  hs::LevelView::Rays mirrored =
      rays_to(take, frame, [](const Point& p) { return Point{-p.x, p.y, p.z}; });
  plain[4] = turned[4] = mirrored[4] = {};
  for (int k = 0; k < hs::LevelView::paired_points; k += 2) std::swap(mirrored[k], mirrored[k + 1]);
  check_alike(view_of(plain), view_of(turned));
  check_alike(view_of(plain).mirrored(), view_of(mirrored));

  const hs::Lift own = lift(hs::human_lifter, view_of(plain)).mean;
  const hs::Lift other = lift(hs::human_lifter, view_of(mirrored)).mean;
  for (int k = 0; k < hs::LevelView::points; ++k) {
    CHECK(own.depth(k) == Approx(other.depth(hs::LevelView::mirror_of(k))).margin(1e-3));
  }
  CHECK(own.tilt(0).x == Approx(-other.tilt(1).x).margin(1e-3));
}

TEST_CASE("a camera on its side, or upside down, gives about the same depths") {
  const Take take({.cameras = 1});
  const hs::LevelView::Rays rays = rays_to(take, 70, std::identity{});
  const hs::LevelView level = view_of(rays);
  const Point rolled = turn_about(level.sight, GENERATE(1.57F, 3.14F, -1.57F)) * up;
  const hs::LevelView view = hs::LevelView::of(rays, rolled, false).value_or(hs::LevelView{});
  const hs::Lift expected = lift(hs::human_lifter, level).mean;
  const hs::Lift found = lift(hs::human_lifter, view).mean;
  for (int k = 0; k < hs::LevelView::limb_points; ++k) {
    CHECK(found.depth(k) == Approx(expected.depth(k)).margin(0.1));
  }
}

TEST_CASE("too few points, or points at one place, give no view") {
  hs::LevelView::Rays rays;
  for (int k = 0; k < 3; ++k) rays[k] = normalised(Point{0.1F * static_cast<float>(k), 0, 1});
  CHECK(!hs::LevelView::of(rays, up, true));
  rays.fill({0, 0, 1});
  CHECK(!hs::LevelView::of(rays, up, true));
}

TEST_CASE("a packed network gives what its floats do, to within its rounding") {
  hs::Random random(3);
  const auto draw = [&] { return random.normal<float>() / 6; };
  hs::Network network;
  for (const auto& [inputs, outputs] : {std::pair{37, 50}, {50, 19}}) {
    hs::Network::Layer& layer = network.layers.emplace_back();
    layer.weights.resize(outputs, inputs);
    layer.biases.resize(outputs);
    std::generate_n(layer.weights.data(), layer.weights.size(), draw);
    std::ranges::generate(layer.biases, draw);
  }
  std::array<hs::PackedNetwork::Values, 2> values{};
  for (auto& inputs : values) std::generate_n(inputs.begin(), 37, [&] { return 6 * draw(); });
  const auto inputs = values;
  hs::LearnedLifter(network).network()(values);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const hs::Network::Outputs expected = network(inputs[k]);
    for (int i = 0; i < 19; ++i) CHECK(values[k][i] == Approx(expected[i]).margin(0.06));
  }
}

TEST_CASE("a lifter learns the depths of the motion that it is shown") {
  const Take take({.cameras = 1});
  std::array<hs::PoseClip, 1> clips{};
  CHECK(!hs::learn_lifter(clips));
  for (int frame = 0; frame < 120; ++frame) {
    hs::Pose<double>& pose = clips[0].poses.emplace_back();
    for (const auto& turn : take.pose(frame).rotations)
      pose.rotations.push_back(cast<double>(turn));
  }
  const auto lifter = hs::learn_lifter(clips, {.width = 24, .depth = 1, .steps = 150});
  REQUIRE(lifter);
  hs::TrainingViews views(clips);
  hs::Random random(7);
  float flat = 0;
  float lifted = 0;
  for (int round = 0; round < 200; ++round) {
    const hs::TrainingView example = views(random);
    const hs::Lift found = lift(lifter->network(), example.view).mean;
    for (int k = 0; k < hs::LevelView::limb_points; ++k) {
      const float depth = dot(example.points[k] - example.pose.position, example.view.sight);
      flat += std::abs(depth);
      lifted += std::abs(found.depth(k) - depth);
    }
  }
  CHECK(lifted < 0.6F * flat);
}

TEST_CASE("the terms of a lone view and its floor are their cost's") {
  const Take take({.cameras = 1, .keypoint_noise = simulation::KeypointNoise::none()});
  const int frame = GENERATE(0, 45);
  // Keypoints that count for little leave the cost to the tilts and the floor.
  hs::KeypointLikelihood likelihood{take.cameras(), hs::halpe26,
                                    hs::KeypointOptions{.deviation = 0.5F}};
  likelihood.set_ground({.up = up});
  simulation::HumanKinematics kinematics;
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  const auto* lone =
      likelihood.bind(take.keypoints(frame), kinematics.place(skeleton, take.pose(frame))).lone;
  REQUIRE((lone != nullptr && lone->level));
  CHECK(check_likelihood_laws(likelihood, take.keypoints(frame), take.body(), take.pose(frame))
            .message.empty());
}

TEST_CASE("one camera is nearer the truth with the lifter, and covers it") {
  const Take take({.cameras = 1, .seed = GENERATE(1U, 2U)});
  auto lifted = tracker_for(take);
  auto plain = tracker_for(take, {});
  constexpr int frames = 150;
  Errors with;
  Errors without;
  for (int frame = 0; frame < frames; ++frame) {
    const auto& estimate = lifted.update(take.time(frame), take.keypoints(frame));
    REQUIRE((estimate.assumes_depth && !estimate.has_depth));
    REQUIRE(estimate.status == hs::Status::predicted);
    with.add(estimate, take, frame, frames);
    without.add(plain.update(take.time(frame), take.keypoints(frame)), take, frame, frames);
  }
  CAPTURE(with.relative, with.absolute, with.covered, without.relative, without.absolute);
  CHECK(with.relative < 0.8F * without.relative);
  CHECK(with.absolute < 0.1F);
  CHECK(with.covered > 0.85F);
}

TEST_CASE("somebody who starts on a box is not taken for a giant once they step down") {
  const Take take({.cameras = 1, .shape_spread = 0});
  const hs::Camera<float>& camera = take.cameras()[0];
  const hs::Skeleton<float> skeleton = take.body().skeleton();
  hs::Smoother smoother(tracker_for(take));
  simulation::HumanKinematics kinematics;
  float largest = 0;
  for (int frame = 0; frame < 150; ++frame) {
    simulation::HumanPose pose = take.pose(frame);
    pose.position.y += 0.2F * std::clamp(static_cast<float>(100 - frame) / 10, 0.0F, 1.0F);
    simulation::Keypoints keypoints(1);
    simulation::detect_person(camera, kinematics.place(skeleton, pose), hs::halpe26, {},
                              hs::Random(frame), keypoints[0]);
    smoother.update(take.time(frame), keypoints);
    largest = std::max(largest, smoother.skeleton().scale);
  }
  CHECK(largest > 1.08F);
  CHECK(smoother.skeleton().scale == Approx(1).margin(0.03));
  CHECK(smoother.smooth()[50].pose.position.y ==
        Approx(take.pose(50).position.y + 0.2F).margin(0.05));
}

}  // namespace one_camera_test
