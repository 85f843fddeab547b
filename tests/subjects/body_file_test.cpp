#include "hypersample/io/body_file.hpp"

#include "any_tracker.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/pipeline/smoother.hpp"
#include "io/checks.hpp"
#include "simulation/take.hpp"

namespace body_file_test {

using test::AnyTracker;
constexpr double degree = std::numbers::pi / 180;

hs::Body<float> example(const std::string& name) {
  return io::read_body(io::Path(HYPERSAMPLE_SOURCE_DIR) / "examples/bodies" / (name + ".toml"));
}

constexpr auto crane = R"(version = 1
unit = "cm"
pairs = [["Left", "Right"]]
[[part]]
name = "Base"
landmarks = { Right = [-10, 0, 0], Left = [10, 0, 0] }
[[part]]
name = "Boom"
parent = "Base"
offset = [0, 50, 0]
joint = "hinge"
axis = [0, 0, 2]
limits = [-20, 100]
landmarks = { Pivot = [0, 0, 0], Tip = [100, 0, 0] }
capsules = [{ from = [0, 0, 0], to = [100, 0, 0], radius = 5 }]
)";

/// A subject with other proportions than `body`'s, that moves all its joints, in a calibration
/// whose unit is `unit` of the body's.
struct Filmed {
  Filmed(hs::Body<float> body, double unit, std::uint64_t seed) {
    const double extent = hs::nominal_extent(body);
    per_metre = static_cast<float>(extent / hs::human_extent / unit);
    body.multiply_lengths(static_cast<float>(hs::human_extent / extent));
    const hs::Skeleton<float> generic = body.skeleton();
    hs::Random random(seed);
    body.reshape([&](int k) { return generic.shape[k].deviation * random.in_cube<float>().x; });
    const hs::Skeleton<float> skeleton = body.skeleton();
    for (const auto& mark : skeleton.landmarks) names.emplace_back(mark.name.view());
    views.assign(names.begin(), names.end());
    for (const auto& camera : simulation::camera_ring(3, 1200, 1200)) {
      cameras.push_back(camera.cast<float>(1.6F));
    }
    const hs::Quat<float> facing = hs::from_chart(2.F * random.in_cube<float>());
    hs::Kinematics<float> kinematics;
    for (int frame = 0; frame < 90; ++frame) {
      auto pose = hs::Pose<float>::typical(skeleton, {{0, 1, 0}, facing});
      for (int i = 1; i < skeleton.part_count(); ++i) {
        const hs::JointPrior<float>& prior = skeleton.parts[i].prior;
        const float swing = std::sin(static_cast<float>(frame + 40 * i + seed) / 15);
        const auto way = hs::Cholesky3<float>(prior.covariance).colour({0.5F, 0.3F, -0.3F});
        pose.rotations[i] = retract(prior.mean, swing * way);
      }
      const auto placed = kinematics.place(skeleton, pose);
      poses.push_back(pose);
      auto& joints = truth.emplace_back();
      for (int k = 0; k < layout().size(); ++k) joints.push_back(to_eigen(placed.landmark(k)));
      auto& detections = frames.emplace_back(3);
      for (int v = 0; v < 3; ++v) {
        simulation::detect_person(cameras[v], placed, layout(), {}, random.fork(frame).fork(v),
                                  detections[v]);
      }
    }
  }

  [[nodiscard]] hs::KeypointLayout layout() const { return {"own", views}; }
  [[nodiscard]] test::AnyCameras rig(double scale) const {
    test::AnyCameras result = cameras;
    for (auto& camera : result) camera = camera.cast<float>(per_metre * static_cast<float>(scale));
    return result;
  }

  struct Outcome {
    double error;  ///< millimetres, had the subject been of human size
    hs::Body<float> fitted;
    hs::Scaling scaling;
  };
  [[nodiscard]] Outcome track(const hs::Body<float>& body) const {
    const auto read = [&](int frame) -> auto& { return frames[frame]; };
    const float size = hs::subject_size(body.skeleton(), {rig(1), layout()}, 90, read).value_or(0);
    REQUIRE(size > 0);
    const hs::Scaling scaling = hs::scaling_for(body, size);
    AnyTracker tracker =
        test::any_tracker(scaling.for_tracking(body), rig(scaling.world), layout());
    const float to_metres = 1 / (static_cast<float>(scaling.world) * per_metre);
    double sum = 0;
    int count = 0;
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
      const auto& estimate = tracker.update(frame / 30.0, frames[frame]);
      if (frame < 3) continue;
      CAPTURE(frame);
      REQUIRE(estimate.status == hs::Status::tracked);
      for (int k = 0; k < layout().size(); ++k, ++count) {
        sum += (to_metres * estimate.joints[k] - truth[frame][k]).norm();
      }
    }
    return {1000 * sum / count, scaling.for_saving(tracker.body()), scaling};
  }

  float per_metre;
  std::vector<std::string> names;
  std::vector<std::string_view> views;
  test::AnyCameras cameras;
  std::vector<hs::Pose<float>> poses;
  std::vector<simulation::Joints> truth;
  std::vector<simulation::Keypoints> frames;
};

/// A keypoint is 19 mm from its ray on average, and triangulating three gives more than this.
constexpr double limit = 22;

TEST_CASE("a described body has the file's parts, lengths and limits") {
  test::TemporaryFolder folder;
  const auto text =
      GENERATE(std::string(crane), "\xEF\xBB\xBF" + test::replaced(crane, "\n", "\r\n"),
               test::replaced(crane, "hinge", "Hinge"));
  const hs::Body<float> body = io::read_body(folder.write("crane.toml", text));
  const hs::Skeleton<float> skeleton = body.skeleton();
  CHECK(!body.fitted());
  CHECK(skeleton.landmarks[0].name == "Right");
  CHECK(skeleton.landmarks[0].mirror == 1);
  CHECK(skeleton.landmarks[2].site == skeleton.parts[1].pivot);
  CHECK(skeleton.sites[skeleton.landmarks[3].site].position.x == Approx(1));
  CHECK(skeleton.sites[skeleton.capsules[0].end].radius == Approx(0.05));
  const hs::JointPrior<float>& hinge = skeleton.parts[1].prior;
  const auto at = [&](double angle) {
    return local(hinge.mean, hs::turn_about<float>({0, 0, 1}, static_cast<float>(angle * degree)));
  };
  CHECK(at(-20).z == Approx(hinge.lower.z));
  CHECK(at(100).z == Approx(hinge.upper.z));
  CHECK(hinge.covariance.xx < 1e-3F * hinge.covariance.zz);
}

TEST_CASE("a faulty description is refused with its cause") {
  std::string many = "[[part]]\nname = \"Boom\"";
  for (int i = 0; i < io::max_body_items; ++i) many.insert(0, "[[part]]\n");
  test::check_faults(
      crane, io::read_body,
      {{"version = 1", "version = 3", "the only ones"},
       {"version = 1", "", "starts with version"},
       {"\"cm\"", "\"feet\"", "none of m, cm and mm"},
       {"limits", "limit", "\"limit\" is not a key"},
       {"[-20, 100]", "[100, -20]", "[lower, upper]"},
       {"[0, 50, 0]", "[0, 50]", ":10: \"offset\" has 2 numbers"},
       {"[0, 50, 0]", "[0, nan, 0]", "must hold numbers"},
       {"[0, 0, 2]", "[0, 0, 0]", "no length"},
       {"hinge", "slider", "not ball, hinge, slide or fixed"},
       {"hinge\"\naxis = [0, 0, 2]\nlimits = [-20, 100]", "slide\"\naxis = [0, 0, 2]",
        "\"limits\" is missing"},
       {"hinge\"\naxis = [0, 0, 2]\nlimits = [-20,", "slide\"\naxis = [0, 0, 2]\nlimits = [100,",
        "[lower, upper]"},
       {"name = \"Base\"", "name = \"Base\"\njoint = \"hinge\"", "neither free nor fixed"},
       {"parent = \"Base\"", "parent = \"Boom\"", "names no part above"},
       {"\"Boom\"", "\"Base\"", "another part's"},
       {"Tip", "Left", "names two landmarks"},
       {"Tip", std::string(48, 'x'), "longer than 47"},
       {"\"Right\"]", "\"Left\"]", "twice"},
       {"\"Right\"]", "\"Other\"]", "no landmark"},
       {"radius = 5", "radius = 0", "not positive"},
       {"landmarks = { Pivot", "# ", "at least 3 landmarks"},
       {"[[part]]\nname = \"Boom\"", many, "more than 256"}});
}

TEST_CASE("a damaged saved body is refused with its cause") {
  test::TemporaryFolder folder;
  io::write_body(folder / "saved.toml", io::read_body(folder.write("crane.toml", crane)));
  test::check_faults(io::read_text(folder / "saved.toml"), io::read_body,
                     {{"complete = true", "", "cut short"},
                      {"pivot = 0", "pivot = 70", "out of range"},
                      {"parameter = 1,", "parameter = 0,", "out of range"},
                      {"mirror = 1", "mirror = 2", "not one of a pair"},
                      {"covariance = [1,", "covariance = [-1,", "positive definite"},
                      {"mean = [1,", "mean = [2,", "unit quaternion"},
                      {"Tip", "Left", "taken"}});
}

TEST_CASE("the example bodies are tracked from rough lengths, in any unit") {
  const std::string name = GENERATE("fly", "hand", "robot_arm", "gantry");
  const auto [unit, seed] = GENERATE(std::pair{1.0, 1}, std::pair{1e-3, 2}, std::pair{37.0, 3});
  CAPTURE(name, unit);
  const Filmed filmed(example(name), unit, seed);
  const auto first = filmed.track(example(name));
  CHECK(first.error < limit);
  CHECK(first.fitted.fitted());

  const auto second = filmed.track(first.fitted);
  CHECK(second.scaling.units_agree);
  CHECK(second.error < 1.05 * first.error);
  const auto before = first.fitted.skeleton().shape;
  for (std::size_t k = 0; k < before.size(); ++k) {
    CHECK(second.fitted.skeleton().shape[k].value == before[k].value);
  }
}

TEST_CASE("slides are measured on a base that has one pose, and a saved body keeps both") {
  test::TemporaryFolder folder;
  io::write_body(folder / "saved.toml", example("gantry"));
  const hs::Body<float> gantry = io::read_body(folder / "saved.toml");
  const hs::Part<float> ram = gantry.skeleton().parts[3];
  CHECK(ram.shift(retract(ram.prior.mean, {0, 0, ram.prior.lower.z})).z == Approx(-0.35));
  CHECK(ram.shift(retract(ram.prior.mean, {0, 0, ram.prior.upper.z})).z == Approx(0).margin(1e-6));

  const Filmed filmed(gantry, 1, GENERATE(1, 2));
  hs::Body<float> body = gantry;
  body.multiply_lengths(1 / filmed.per_metre);
  hs::Smoother smoother(test::any_tracker(body, filmed.cameras, filmed.layout()));
  for (int frame = 0; frame < 90; ++frame) smoother.update(frame / 30.0, filmed.frames[frame]);
  const auto& result = smoother.smooth();
  float error = 0;
  for (int frame = 0; frame < 90; ++frame) {
    const hs::Pose<float>& pose = result[frame].pose;
    REQUIRE(norm(pose.position - result[0].pose.position) == 0);
    REQUIRE(norm(pose.rotations[0].v - result[0].pose.rotations[0].v) == 0);
    for (const int i : {1, 2, 3}) {
      const hs::Part<float>& part = body.skeleton().parts[i];
      error += norm(part.shift(pose.rotations[i]) - part.shift(filmed.poses[frame].rotations[i]));
    }
  }
  CHECK(norm(result[0].pose.position - filmed.poses[0].position) < 0.02F);
  CHECK(error / (3 * 90) < 0.015F);  // a keypoint's noise along one axis
}

TEST_CASE("a body with no landmark on its root starts") {
  test::TemporaryFolder folder;
  const auto body = io::read_body(folder.write("bar.toml", R"(version = 1
part = [{ name = "Hub" },
  { name = "A", parent = "Hub", offset = [1, 0, 0], joint = "fixed", landmarks = { A = [1, 0, 0] } },
  { name = "B", parent = "Hub", offset = [0, 1, 0], joint = "fixed", landmarks = { B = [0, 2, 0] } },
  { name = "C", parent = "Hub", offset = [0, 0, 1], joint = "fixed", landmarks = { C = [0, 0, 1], D = [-1, 0, 0] } }]
)"));
  CHECK(Filmed(body, 1, 1).track(body).error < limit);
}

TEST_CASE("a fitted human reloads to identical tracking, and keeps its bones") {
  const simulation::Take take;
  AnyTracker first =
      test::any_tracker(hs::human_body<float, hs::BodySize{}>(), take.cameras(), hs::halpe26);
  for (int frame = 0; frame < 30; ++frame) first.update(take.time(frame), take.keypoints(frame));
  test::TemporaryFolder folder;
  io::write_body(folder / "human.toml", first.body());
  const hs::Body<float> loaded = io::read_body(folder / "human.toml");
  io::write_body(folder / "again.toml", loaded);
  CHECK(std::ranges::equal(io::read_text(folder / "again.toml"),
                           io::read_text(folder / "human.toml")));
  CHECK(hs::scaling_for(loaded, 1040).world == Approx(0.001));

  AnyTracker kept = test::any_tracker(first.body(), take.cameras(), hs::halpe26);
  AnyTracker reloaded = test::any_tracker(loaded, take.cameras(), hs::halpe26);
  for (int frame = 100; frame < 130; ++frame) {
    const auto& expected = kept.update(take.time(frame), take.keypoints(frame));
    const auto& estimate = reloaded.update(take.time(frame), take.keypoints(frame));
    REQUIRE(estimate.status == hs::Status::tracked);
    REQUIRE(std::ranges::equal(estimate.joints, expected.joints));
  }
  for (const hs::Landmark& mark : loaded.skeleton().landmarks) {
    CHECK(norm(reloaded.skeleton().sites[mark.site].position -
               first.skeleton().sites[mark.site].position) == 0);
  }
}

TEST_CASE("a BVH hierarchy is a body, with a prior from its motion if that is long enough") {
  const auto text = [](int frames) {
    const auto leg = [](const std::string& side, const std::string& x) {
      return "JOINT " + side + "Leg\n{\nOFFSET " + x +
             " 0 0\nCHANNELS 1 Xrotation\nEnd Site\n{\nOFFSET 0 -4 0\n}\n}\n";
    };
    std::string result = "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\n" + leg("Left", "1") +
                         leg("Right", "-1") + "}\nMOTION\nFrames: " + std::to_string(frames) +
                         "\nFrame Time: 0.1\n";
    for (int i = 0; i < frames; ++i) result += i % 2 == 0 ? "10 0\n" : "50 0\n";
    return result;
  };
  test::TemporaryFolder folder;
  const auto weak = io::read_body(folder.write("short.BVH", text(0)));
  CHECK(weak.skeleton().part_count() == 3);
  CHECK(weak.skeleton().parts[1].mirror == 2);
  CHECK(weak.skeleton().landmarks[2].name == "LeftLeg_End");
  CHECK(hs::nominal_extent(weak) == Approx(std::hypot(2, 4)));
  CHECK(weak.skeleton().parts[1].prior.covariance.yy == 1);

  const auto learned = io::read_body(folder.write("long.bvh", text(60)));
  const hs::JointPrior<float>& prior = learned.skeleton().parts[1].prior;
  CHECK(2 * std::asin(prior.mean.v.x) == Approx(30 * degree).margin(1e-3));
  CHECK(prior.covariance.xx - prior.covariance.yy == Approx(hs::square(20 * degree)).margin(1e-3));

  const auto twice = folder.write("twice.bvh", test::replaced(text(0), "Right", "Left"));
  CHECK_THAT(test::refusal([&] { io::read_body(twice); }), ContainsSubstring("two joints"));
}

TEST_CASE("the skeletons of real BVH files are tracked", "[data]") {
  SKIP_WITHOUT_SHARED();
  const std::string name = GENERATE("cmu/01_01.bvh", "formats/bvh/mixamo_rig_freebvh.bvh",
                                    "formats/bvh/blender_walk01.bvh");
  CAPTURE(name);
  const auto body = io::read_body(test::shared_path("data") / name);
  CHECK(Filmed(body, 1, 1).track(body).error < limit);
}

}  // namespace body_file_test
