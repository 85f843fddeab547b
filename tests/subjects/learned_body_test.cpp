#include "any_tracker.hpp"
#include "hypersample/io/take.hpp"
#include "hypersample/learn/body.hpp"
#include "io/checks.hpp"
#include "simulation/cameras.hpp"

namespace learned_body_test {

constexpr auto names = std::to_array<std::string_view>(
    {"Nose", "Neck", "LShoulder", "RShoulder", "Back", "TailBase", "TailTip", "Ball", "Hidden"});
constexpr hs::KeypointLayout layout{"own", names};
/// The ball flies by itself, and only the first camera sees the last point.
constexpr std::array parents{1, 4, 1, 1, -1, 4, 5, -1, 4};
constexpr int ball = 7, hidden = 8, frames = 120;

/// A tree of sticks that swing at random, filmed by three cameras whose unit is `unit` metres.
struct Creature {
  Creature(std::uint64_t seed, float unit) {
    hs::Random random(seed);
    for (const auto& camera : simulation::camera_ring(3, 1600, 1600)) {
      cameras.push_back(camera.cast<float>(1.5F / unit));
    }
    for (int frame = 0; frame < frames; ++frame) {
      const auto wave = [&](int k) {
        hs::Random own = hs::Random(seed).fork(k);
        return map(own.in_cube<float>(), [&](float x) {
          return std::sin(9 * x + (1 + x / 4) * static_cast<float>(frame) / 9);
        });
      };
      std::array<hs::Vec3<float>, names.size()> points{};
      points[4] = hs::Vec3<float>{0, 1.3F, 0} + 0.1F * wave(4);
      points[ball] = hs::Vec3<float>{0.6F, 1.3F, 0} + 0.4F * wave(ball);
      for (const int k : {1, 0, 2, 3, 5, 6, 8}) {
        const auto rest = normalised(hs::Random(seed).fork(k + 20).normal3<float>());
        points[k] = points[parents[k]] + 0.4F * (hs::from_chart(0.7F * wave(k)) * rest);
      }
      truth.push_back(points);
      auto& views = keypoints.emplace_back(3);
      for (int view = 0; view < 3; ++view) {
        for (int k = 0; k < layout.size(); ++k) {
          const auto seen = (1 / unit) * (points[k] + 0.006F * random.normal3<float>());
          const auto [x, y] = cameras[view].to_pixel(cameras[view].to_camera(seen));
          const bool missed = random.uniform<float>() < 0.05F || (k == hidden && view > 0);
          views[view].insert(views[view].end(), {x, y, missed ? 0.F : 0.9F});
        }
      }
    }
  }

  [[nodiscard]] hs::Result<hs::Body<float>> learn(int count = frames) const {
    return hs::learn_body(cameras, layout, count, 30,
                          [&](int frame) -> auto& { return keypoints[frame % frames]; });
  }

  /// As DeepLabCut's files.
  [[nodiscard]] io::TakeOptions write(test::TemporaryFolder& folder, int views) const {
    io::Calibration calibration;
    for (int view = 0; view < views; ++view) {
      calibration.push_back({io::joined("cam", view), cameras[view].cast<double>()});
      std::array<std::string, 3> header{"scorer", "\nbodyparts", "\ncoords"};
      for (const std::string_view name : names) {
        header[0] += ",s,s,s";
        header[1] += io::joined(',', name, ',', name, ',', name);
        header[2] += ",x,y,likelihood";
      }
      std::string text = header[0] + header[1] + header[2];
      for (int frame = 0; frame < frames; ++frame) {
        text += io::joined('\n', frame);
        for (const float value : keypoints[frame][view]) text += ',' + std::to_string(value);
      }
      folder.write(io::joined("keypoints/cam", view, ".csv"), text + '\n');
    }
    io::write_calibration(folder / "calibration.toml", calibration);
    return {.calibration = folder / "calibration.toml",
            .folders = {.keypoints = folder / "keypoints"},
            .fps = 30};
  }

  test::AnyCameras cameras;
  std::vector<std::array<hs::Vec3<float>, names.size()>> truth;  // metres
  std::vector<hs::KeypointFrame> keypoints;
};

TEST_CASE("a learned body has the subject's bones, in any unit and from a take of any length") {
  const auto [seed, unit, count] = GENERATE(
      std::tuple{1, 1.F, frames}, std::tuple{2, 1e-3F, frames}, std::tuple{3, 700.F, 1'000'000});
  CAPTURE(unit);
  const auto body = Creature(seed, unit).learn(count);
  REQUIRE(body);
  const hs::Skeleton<float> skeleton = body->skeleton();
  REQUIRE(skeleton.landmark_count() == hidden);
  int bones = 0;
  hs::each_rigid_pair(skeleton, [&, scale = unit](int k, int other, float length, bool to_pivot) {
    CAPTURE(k, other);
    CHECK((to_pivot && (parents[k] == other || parents[other] == k)));
    CHECK(length * scale == Approx(0.4).margin(0.004));
    ++bones;
  });
  CHECK(bones == 6);
  CHECK(skeleton.parts[skeleton.find_part("Ball")].slides());
}

TEST_CASE("a body is not learned from too little") {
  Creature creature(1, 1);
  CHECK_THAT(std::string(creature.learn(GENERATE(0, 4)).error().message),
             ContainsSubstring("5 frames"));
  creature.cameras.pop_back();
  CHECK_THAT(std::string(creature.learn().error().message),
             ContainsSubstring("one entry per camera"));
  creature.cameras.pop_back();
  CHECK_THAT(std::string(creature.learn().error().message), ContainsSubstring("two cameras"));
}

TEST_CASE("a take of an animal learns its body, tracks it, and reads it back") {
  const Creature creature(4, 0.001F);
  test::TemporaryFolder folder;
  io::TakeOptions options = creature.write(folder, 3);
  for (const bool saved : {false, true}) {
    std::string said;
    io::Take take(options, [&](const std::string& line) { said += line; });
    CHECK(saved == (said.find("no two cameras agree on Hidden") == std::string::npos));
    CHECK(take.body().fitted() == saved);
    test::AnyTracker tracker = test::any_tracker(take.body(), take.cameras(), take.layout());
    const auto to_metres = static_cast<float>(0.001 / take.scaling().world);
    float sum = 0;
    for (int frame = 0; frame < frames; ++frame) {
      const auto& estimate = tracker.update(frame / 30.0, take.keypoints(frame));
      REQUIRE(estimate.status == hs::Status::tracked);
      for (int k = 0; k < hidden; ++k) {
        sum += norm(to_metres * hs::from_eigen(estimate.joints[k]) - creature.truth[frame][k]);
      }
    }
    CHECK(sum / (frames * hidden) < 0.0096F);  // the mean length of a keypoint's noise
    io::write_body(options.body = folder / "body.toml", take.scaling().for_saving(tracker.body()));
  }

  test::TemporaryFolder lone;
  CHECK_THAT(test::refusal([&] { const io::Take take(creature.write(lone, 1)); }),
             ContainsSubstring("two cameras or more"));
}

TEST_CASE("a person is told from an animal by the names of the points") {
  const auto human = hs::human_body();
  const auto person = [&](const std::vector<std::string_view>& points) {
    return io::detail::names_a_person({"", points}, human.skeleton());
  };
  std::vector<std::string_view> points(hs::coco17.points.begin(), hs::coco17.points.end());
  points.insert(points.end(), 40, "finger");
  CHECK(person(points));
  points.emplace_back("root_of_tail");
  CHECK_FALSE(person(points));
  CHECK(person({"LHip", "LKnee", "LAnkle", "pedal"}));
  CHECK_FALSE(person({"Head", "Neck", "Nose", "thorax", "abdomen", "wingL", "wingR"}));
}

}  // namespace learned_body_test
