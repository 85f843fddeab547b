// Orientations and depth points, against Eigen's rotations and a search over spheres.
#include "simulation/sensors.hpp"
#include "hypersample/likelihood/depth.hpp"
#include "hypersample/likelihood/kept_scorer.hpp"
#include "hypersample/proposal/gauss_newton.hpp"
#include "test.hpp"

namespace sensors_test {

struct Scene {
  simulation::Take take;
  hs::Skeleton<float> skeleton = take.body().skeleton();
  simulation::HumanPose pose = take.pose(100);
  simulation::HumanKinematics kinematics;
  hs::PlacedPose<float> placed = kinematics.place(skeleton, pose);
  hs::Ground ground{.up = {0, 1, 0}};
  hs::IgnoreTerms ignore;
};

TEST_CASE_METHOD(Scene, "a sensor's cost is that of its tilt and its heading") {
  hs::Random random(GENERATE(range(0, 20)));
  const auto any_rotation = [&] { return hs::from_chart(2.F * random.normal3<float>()); };
  const hs::OrientationOptions options{.world = any_rotation()};
  const Eigen::Quaternionf rest = to_eigen(any_rotation());
  const std::array imus{
      hs::Imu::worn(skeleton, pose, random.below(skeleton.part_count()), rest, options.world)};
  hs::OrientationLikelihood likelihood(imus, options);
  REQUIRE(!likelihood.validate());

  const float angle = 3.1F * random.uniform<float>();
  const hs::Vec3<float> axis = normalised(random.normal3<float>());
  const Eigen::Quaternionf reading = Eigen::AngleAxisf(angle, to_eigen(axis)) * rest;
  const float squared =
      hs::square(2 * std::sin(angle / 2)) *
      (hs::square(axis.z / options.heading) + (1 - hs::square(axis.z)) / hs::square(options.tilt));
  const auto cost = [&](const auto& rotation) {
    return likelihood.bind(std::array{rotation}).linearise(placed, {}, ignore);
  };
  const auto expected = Approx(3.5 * std::log1p(squared / 4)).margin(1e-3);
  CHECK(cost(rest) < 1e-3F);
  CHECK(cost(reading) == expected);
  CHECK(cost(Eigen::Quaterniond(-2 * reading.coeffs().cast<double>())) == expected);
  CHECK(cost(reading.toRotationMatrix()) == expected);
  CHECK(cost(Eigen::Quaternionf(0, 0, 0, 0)) == 0);
  CHECK(cost(Eigen::Quaternionf(NAN, 0, 0, 1)) == 0);
}

TEST_CASE_METHOD(Scene, "sensors that do not suit the body or the frame are refused") {
  std::vector imus = simulation::six_imus(skeleton);
  CHECK(hs::OrientationLikelihood(imus).check(std::vector<hs::Quat<float>>(5)));
  imus[4].part = skeleton.find_part("Tail");
  CHECK(hs::OrientationLikelihood(imus).check_body(skeleton).index == 4);
  imus[2].mount = {0, {}};
  CHECK(hs::OrientationLikelihood(imus).validate().index == 2);
}

TEST_CASE_METHOD(Scene, "a point's gap is its least to any of a capsule's spheres") {
  hs::Random random(3);
  for (const hs::Capsule& capsule : skeleton.capsules) {
    const hs::Vec3<float> start = placed.sites[capsule.start];
    const hs::Vec3<float> end = placed.sites[capsule.end];
    for (int trial = 0; trial < 10; ++trial) {
      const hs::Vec3<float> point = end + 0.15F * random.normal3<float>();
      float least = INFINITY;
      for (int step = 0; step <= 500; ++step) {
        const float along = static_cast<float>(step) / 500;
        least = std::min(least, norm(start + along * (end - start) - point) -
                                    std::lerp(skeleton.sites[capsule.start].radius,
                                              skeleton.sites[capsule.end].radius, along));
      }
      CHECK(hs::SolidCapsule<float>(skeleton, capsule, start, end).touch(point).gap ==
            Approx(least).margin(2e-5));
    }
  }
}

TEST_CASE_METHOD(Scene, "the points that are used are the body's, each once, from every cloud") {
  const auto points = simulation::depth_points(take, take.cameras()[0], 100);
  hs::DepthLikelihood likelihood(ground, {.points = 1024});
  const auto on_body = std::ranges::count_if(points, [](auto& p) { return p.y() >= 0.03F; });
  REQUIRE((on_body > 300 && on_body < 1024));
  const auto all = likelihood.bind(hs::PointCloud{points}, placed);
  CHECK(std::ssize(all.points) == on_body);
  CHECK(all.support(placed).explained == Approx(1).margin(1e-3));

  const std::array<hs::PointCloud, 3> clouds{{{}, {points}, {points}}};
  hs::DepthLikelihood few(ground);
  CHECK(few.bind(clouds, placed).points.size() == 200);
  CHECK(few.bind(clouds, placed).support(placed).observed == 2);
  CHECK(few.bind(clouds, {&skeleton, {}, {}}).support(placed).observed == 0);
}

TEST_CASE_METHOD(Scene, "kept points alone draw a displaced body back") {
  hs::Keeper keeper;
  hs::DepthLikelihood likelihood(ground);
  const hs::Camera<float>& camera = take.cameras()[GENERATE(0, 1, 2)];
  const auto points = simulation::depth_points(take, camera, 100);
  const auto scorer = likelihood.bind({points, camera.position()}, placed).kept(keeper);
  likelihood.bind(hs::PointCloud{}, placed);

  simulation::HumanPose moved = pose;
  moved.position += {0.04F, -0.03F, 0.04F};
  hs::JointSample<float> sample;
  write_pose(moved, 0.1F, 0.05F, sample);
  hs::GaussNewton<float> solver({.iterations = 10, .widening = 3});
  solver.prepare(skeleton, 1, 1);
  solver(skeleton, scorer, std::span(&sample, 1), hs::Task{});
  read_pose(sample, moved);
  CHECK(norm(moved.position - pose.position) < 0.015F);
}

}  // namespace sensors_test
