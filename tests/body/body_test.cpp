#include "hypersample/body/as_human.hpp"
#include "hypersample/body/kinematics.hpp"
#include "hypersample/body/layouts.hpp"
#include "hypersample/camera/ground.hpp"
#include "random_body.hpp"
#include "test.hpp"

namespace body_test {

hs::Vec3<double> mirrored(const hs::Vec3<double>& v) { return {-v.x, v.y, v.z}; }

template <class TheBody>
TheBody reshaped(TheBody body, hs::Random random) {
  const auto shape = body.skeleton().shape;
  body.reshape([&](int k) { return shape[k].deviation * random.normal<double>(); });
  return body;
}

TEST_CASE("kinematics equals a chain of Eigen's isometries") {
  hs::Random random(GENERATE(range(0, 20)));
  const auto body = test::random_body<double>(random.fork(0));
  const hs::Skeleton<double> skeleton = body.skeleton();
  const hs::Pose<double> pose = test::random_pose(skeleton.part_count(), random);
  std::vector<Eigen::Isometry3d> chain;
  for (const auto& part : skeleton.parts) {
    const bool root = chain.empty();
    Eigen::Isometry3d own = root ? Eigen::Isometry3d::Identity() : chain[part.parent];
    own.translate(to_eigen(root ? pose.position : skeleton.sites[part.pivot].position));
    own.rotate(to_eigen(pose.rotations[static_cast<int>(chain.size())]));
    chain.push_back(own);
  }
  hs::Kinematics<double> kinematics;
  const auto placed = kinematics.place(skeleton, pose);
  for (int i = 0; i < skeleton.site_count(); ++i) {
    const auto& site = skeleton.sites[i];
    const Eigen::Vector3d expected = chain[site.part] * to_eigen(site.position);
    CHECK(to_eigen(placed.sites[i]).isApprox(expected));
    CHECK(to_eigen(placed.part(site.part).site(i)).isApprox(expected));
  }
}

TEST_CASE("the human preset fills its capacities exactly") {
  const auto body = hs::human_body<double, hs::BodySize{}>();
  const hs::Skeleton<double> skeleton = body.skeleton();
  CHECK(skeleton.part_count() == hs::human_size.parts);
  CHECK(skeleton.site_count() == hs::human_size.sites);
  CHECK(skeleton.landmark_count() == hs::human_size.landmarks);
  CHECK(skeleton.capsule_count() == hs::human_size.capsules);
  CHECK(std::ssize(skeleton.shape) == hs::human_size.shape);
  CHECK(std::ssize(skeleton.modes) == hs::human_size.modes);
  const auto skeletal =
      std::ranges::count(skeleton.shape, true, &hs::ShapeParameter<double>::skeletal);
  CHECK(1 + skeletal == hs::human_size.bones);
}

TEST_CASE("the human preset has every named point of every layout, which names it once") {
  const auto body = hs::human_body<double>();
  for (const hs::KeypointLayout& layout : hs::keypoint_layouts) {
    for (const std::string_view name : layout.points) {
      CAPTURE(layout.name, name);
      if (name.empty()) continue;
      CHECK(body.skeleton().find_landmark(name) >= 0);
      CHECK(std::ranges::count(layout.points, name) == 1);
    }
  }
}

TEST_CASE("the human preset is the same with fixed and dynamic sizes") {
  const auto fixed = reshaped(hs::human_body<double>(), hs::Random(1));
  const auto dynamic = reshaped(hs::human_body<double, hs::BodySize{}>(), hs::Random(1));
  CHECK(std::ranges::equal(fixed.skeleton().sites, dynamic.skeleton().sites, [](auto& a, auto& b) {
    return a.part == b.part &&
           norm(a.position - b.position) + std::abs(a.radius - b.radius) < 1e-14;
  }));
}

TEST_CASE("the human preset's typical pose is symmetric at any shape with even legs") {
  auto body = reshaped(hs::human_body<double, hs::BodySize{}>(), hs::Random(GENERATE(range(0, 5))));
  body.reshape(
      [&](int k) { return k < hs::human_size.shape - 2 ? body.skeleton().shape[k].value : 0; });
  const hs::Skeleton<double> skeleton = body.skeleton();
  hs::Kinematics<double> kinematics;
  const auto placed = kinematics.place(skeleton, hs::Pose<double>::typical(skeleton));
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const int mirror = skeleton.landmarks[k].mirror < 0 ? k : skeleton.landmarks[k].mirror;
    CAPTURE(skeleton.landmarks[k].name.view());
    CHECK(norm(mirrored(placed.landmark(k)) - placed.landmark(mirror)) < 1e-5);
  }
  for (int i = 0; i < skeleton.site_count(); ++i) {
    CHECK(std::ranges::any_of(std::views::iota(0, skeleton.site_count()), [&](int j) {
      return norm(mirrored(placed.sites[i]) - placed.sites[j]) < 1e-5 &&
             skeleton.sites[i].radius == Approx(skeleton.sites[j].radius);
    }));
  }
  CHECK(placed.landmark(skeleton.find_landmark("LHip")).x > 0);
}

TEST_CASE("only skeletal shape parameters move landmarks") {
  auto body = hs::human_body<double, hs::BodySize{}>();
  const auto shape = body.skeleton().shape;
  body.reshape([&](int k) { return k == 0 || shape[k].skeletal ? 0 : 0.02; });
  const hs::Skeleton<double> skeleton = body.skeleton();
  const auto stays = [&](int site) {
    return norm(skeleton.sites[site].position - skeleton.sites[site].generic_position) == 0;
  };
  CHECK(std::ranges::all_of(skeleton.landmarks, stays, &hs::Landmark::site));
  CHECK(std::ranges::all_of(skeleton.parts.subspan(1), stays, &hs::Part<double>::pivot));
}

TEST_CASE("as_human keeps all that can be set on the preset") {
  auto body = reshaped(hs::human_body<double, hs::BodySize{}>(), hs::Random(1));
  body.set_prior(3, {.upper = {1, 2, 3}});
  body.set_motion_prior({0.5, 1.25});
  body.set_fitted(true);
  const auto human = hs::as_human(body).value_or(hs::human_body<double>());
  const hs::Skeleton<double> skeleton = human.skeleton();
  CHECK(skeleton.scale == body.skeleton().scale);
  CHECK(skeleton.parts[3].prior.upper.y == 2);
  CHECK((skeleton.motion.step == 0.5 && skeleton.motion.exponent == 1.25));
  CHECK(human.fitted());
  body.add_capsule(0, 0);
  CHECK(!hs::as_human(body));
}

TEST_CASE("bodies, grounds and cameras take Eigen's expressions in another scalar") {
  const Eigen::Vector3d a(1, 2, 3);
  const Eigen::Vector3d b(1, 1, 3);
  const Eigen::AngleAxisd turn(0.3, a.normalized());
  const auto near = [](const auto& ours, const auto& expected) {
    return ours.template cast<double>().isApprox(expected, 1e-5);
  };
  CHECK(near(to_eigen(hs::Ground{a - b}.up), a - b));
  CHECK(near(to_eigen(hs::Ground{.up = a - b, .level = 1}.up), a - b));

  hs::Body<float> body;
  body.add_part(hs::Name("arm"), body.add_site(0, a + b), {.mean = turn, .lower = -a});
  const hs::Skeleton<float> skeleton = body.skeleton();
  const auto pose = hs::Pose<float>::typical(skeleton, {2 * b, turn.toRotationMatrix()});
  hs::Kinematics<float> kinematics;
  const hs::Frame<float> arm = kinematics.place(skeleton, pose).frames[1];
  CHECK(near(to_eigen(arm.pivot), 2 * b + turn * (a + b)));
  CHECK(near(to_eigen(arm.axes), (turn * turn).toRotationMatrix()));

  const Eigen::Matrix3d k{{500, 2, 320}, {0, 510, 240}, {0, 0, 1}};
  const auto camera = hs::Camera<float>::from_matrices(640, 480, k, turn.inverse(), -b);
  const Eigen::Vector2d pixel = (k * (turn.inverse() * (2 * a) - b)).hnormalized();
  CHECK(near(camera.project(2 * a), pixel));
  CHECK(near(to_eigen(camera.ray(pixel).direction), (2 * a - turn * b).normalized()));
  const auto aimed = hs::Camera<float>::looking_at(-a, a + b, a - b, 641, 481, 500);
  CHECK(near(aimed.project(a + b), Eigen::Vector2d(320, 240)));
}

}  // namespace body_test
