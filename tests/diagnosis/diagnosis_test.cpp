#include "hypersample/capture/diagnosis.hpp"

#include "hypersample/multiview/agreement.hpp"
#include "hypersample/multiview/matcher.hpp"
#include "simulation/take.hpp"
#include "test.hpp"

namespace diagnosis_test {

using hs::Fault;
using Views = std::vector<int>;

/// A simulated take that can be damaged.
struct Scene {
  explicit Scene(const simulation::TakeOptions& options = {}, int count = 120)
      : take(options), cameras(take.cameras()), layout(options.layout) {
    for (int frame = 0; frame < count; ++frame) frames.push_back(take.keypoints(frame));
  }

  [[nodiscard]] hs::KeypointSample sample() const {
    return hs::sample_keypoints(static_cast<int>(frames.size()), take.options().rate,
                                [&](int frame) -> auto& { return frames.at(frame); });
  }
  [[nodiscard]] hs::Diagnosis diagnose() const {
    const std::vector<std::string> names{"north", "east", "south", "west"};
    return hs::diagnose(cameras, body.skeleton(), layout, sample(), names);
  }
  [[nodiscard]] bool passes() const {
    const hs::Diagnosis diagnosis = diagnose();
    return !diagnosis.refused() && diagnosis.notes.empty();
  }

  template <class Change>
  void move_pixels(const Views& views, Change change) {
    for (auto& frame : frames) {
      for (const int view : views) {
        for (std::size_t i = 0; i < frame[view].size(); i += 3) {
          change(frame[view][i], frame[view][i + 1]);
        }
      }
    }
  }

  /// Films one view anew, `late` frames behind the others.
  void delay(int view, double late) {
    simulation::HumanKinematics kinematics;
    const auto skeleton = take.body().skeleton();
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
      const auto pose = simulation::walking_pose(skeleton, (frame - late) / take.options().rate);
      frames[frame][view].clear();
      simulation::detect_person(cameras[view], kinematics.place(skeleton, pose), layout,
                                take.options().keypoint_noise, hs::Random(7).fork(frame).fork(view),
                                frames[frame][view]);
    }
  }

  void turn(int view, const hs::Vec3<float>& axis, float angle) {
    const auto turn = hs::turn_about(axis, angle).matrix();
    cameras[view].rotation = turn * cameras[view].rotation;
    cameras[view].translation = turn * cameras[view].translation;
  }

  simulation::Take take;
  simulation::HumanBody body = hs::human_body();
  std::vector<hs::Camera<float>> cameras;
  hs::KeypointLayout layout;
  std::vector<hs::KeypointFrame> frames;
};

void check_refusal(const Scene& scene, Fault fault, const Views& views, const std::string& words) {
  const hs::Diagnosis diagnosis = scene.diagnose();
  CHECK(diagnosis.fault == fault);
  CHECK(diagnosis.concerned == views);
  CHECK_THAT(diagnosis.refusal, ContainsSubstring(words));
}

Views left_out(const hs::Diagnosis& diagnosis) {
  Views views;
  for (int view = 0; view < std::ssize(diagnosis.corrections); ++view) {
    if (diagnosis.corrections[view].left_out) views.push_back(view);
  }
  return views;
}

/// Two COCO-17 people in linear motion, which interpolation must give exactly.
std::vector<float> people(double time, bool reordered, bool swapped) {
  std::vector<float> values;
  for (const int person : {reordered ? 1 : 0, reordered ? 0 : 1}) {
    for (int k = 0; k < 17; ++k) {
      const int source = swapped && k > 0 ? k + (k % 2 == 1 ? 1 : -1) : k;
      const double x = 300 * person + 40 * (source % 2) + time * (2 + 0.2 * source);
      values.insert(values.end(), {static_cast<float>(x), 15.F * static_cast<float>(source), 1});
    }
  }
  return values;
}

TEST_CASE("lines meet where a dense least-squares solve of the point and its depths says") {
  hs::Random random(3);
  for (const int count : {2, 2, 3, 3, 5, 9}) {
    const hs::Vec3<double> target = random.normal3<double>() + hs::Vec3<double>{40, -70, 10};
    std::vector<hs::SightLine<double>> lines;
    Eigen::MatrixXd system = Eigen::MatrixXd::Zero(3 * count, 3 + count);
    Eigen::VectorXd origins(3 * count);
    for (int i = 0; i < count; ++i) {
      const hs::Vec3<double> origin = target + 5.0 * normalised(random.normal3<double>());
      const auto direction = normalised(target + 0.01 * random.normal3<double>() - origin);
      lines.push_back({{direction, 1}, origin, 0.1, i});
      for (int axis = 0; axis < 3; ++axis) {
        system(3 * i + axis, axis) = 1;
        system(3 * i + axis, 3 + i) = -to_eigen(direction)[axis];
        origins[3 * i + axis] = to_eigen(origin)[axis];
      }
    }
    const Eigen::MatrixXd normal = system.transpose().lazyProduct(system);
    const Eigen::MatrixXd covariance = normal.inverse();
    const Eigen::VectorXd pull = system.transpose().lazyProduct(origins);
    const Eigen::VectorXd solution = covariance.lazyProduct(pull);
    const double deviation =
        (system.lazyProduct(solution) - origins).norm() / std::sqrt(2 * count - 3);
    const hs::Meeting<double> meeting(lines);
    CHECK((to_eigen(meeting.point) - solution.head<3>()).norm() < 1e-9);
    CHECK((to_eigen(meeting.covariance) - covariance.topLeftCorner<3, 3>()).norm() < 1e-9);
    CHECK(meeting.misfit == Approx(deviation / (0.1 * solution.tail(count).mean())));

    // A stray line changes nothing if three others outvote it, and two that stray do not meet.
    const hs::SightLine<double> stray{
        {normalised(cross(lines[0].direction, lines[1].direction)), 1},
        target + normalised(lines[0].direction + lines[1].direction),
        0.1,
        count};
    lines.insert(lines.begin(), stray);
    std::span<hs::SightLine<double>> kept = std::span(lines).first(count > 2 ? count + 1 : 2);
    const auto robust = hs::triangulate(kept);
    CHECK(std::ssize(kept) == (count > 2 ? count : 0));
    if (robust) CHECK(norm(robust->point - meeting.point) < 1e-9);
  }
}

TEST_CASE("the median of ratios is the value with the least weighted distance to them") {
  hs::Random random(4);
  for (int count = 1; count < 30; ++count) {
    std::vector<std::pair<double, double>> bones(count);
    for (auto& bone : bones) bone = {0.5 + random.uniform<double>(), random.uniform<double>()};
    const auto distance = [&](const std::pair<double, double>& from) {
      double sum = 0;
      for (const auto& [ratio, weight] : bones) sum += weight * std::abs(ratio - from.first);
      return sum;
    };
    CHECK(hs::median_ratio<double>([&](auto visit) {
            for (const auto& [ratio, weight] : bones) visit(ratio, weight);
            visit(NAN, 9);
          }) == std::ranges::min(bones, {}, distance).first);
  }
}

TEST_CASE("matching takes work in proportion to the cameras") {
  const auto comparisons = [](int views) {
    const simulation::Take take({.cameras = views});
    const auto skeleton = take.body().skeleton();
    hs::KeypointReader<float, hs::dynamic, hs::dynamic> reader(take.cameras(), hs::halpe26, {});
    reader.attach(skeleton);
    std::vector<hs::WholeFigure<float>> figures(3 * views);
    hs::Matcher<float> matcher;
    matcher.begin(views);
    for (int i = 0; i < 3 * views; ++i) {
      reader.read(take.keypoints(150 * (i % 3)), i / 3, 0, figures[i].points);
      figures[i].outline(skeleton, reader.rig[i / 3].position(), figures[i].points);
      matcher.add(i / 3, &figures[i]);
    }
    int count = 0;
    hs::MidpointAgreement<float> agreement;
    const auto counted = [&](auto own) { return ++count, agreement(own); };
    CHECK(matcher.group(counted).size() == 3);
    return count;
  };
  CHECK(comparisons(32) < 6 * comparisons(8));
}

TEST_CASE("good input has no finding, in any unit") {
  for (const int cameras : {1, 2, 3, 4, 7}) {
    for (const double rate : {15, 60}) {
      CAPTURE(cameras, rate);
      Scene scene({.cameras = cameras, .rate = rate, .bystander = true});
      CHECK(scene.passes());
      for (auto& camera : scene.cameras) camera = camera.cast<float>(1000);
      CHECK(scene.passes());
      for (auto& frame : scene.frames) frame[0].resize(cameras > 1 ? 0 : frame[0].size());
      CHECK(scene.passes());
      scene.frames.resize(1);
      CHECK(scene.passes());
    }
  }
}

TEST_CASE("each mistake is named, with its cameras") {
  const int count = GENERATE(2, 3, 4, 6);
  CAPTURE(count);
  Scene scene({.cameras = count}, 40);
  Views all;
  for (int view = 0; view < count; ++view) all.push_back(view);

  SECTION("exchanged") {
    for (auto& frame : scene.frames) std::swap(frame[0], frame[1]);
    check_refusal(scene, Fault::exchanged, {0, 1}, "north and east");
  }
  SECTION("camera-to-world") {
    for (auto& camera : scene.cameras) {
      camera.translation = camera.position();
      camera.rotation = transposed(camera.rotation);
    }
    check_refusal(scene, Fault::camera_to_world, all, "camera-to-world");
  }
  SECTION("rescaled") {
    const auto [factor, words] =
        GENERATE(std::pair(0.5F, "half"), std::pair(3.F, "3 times"), std::pair(0.6F, "0.6"));
    scene.move_pixels(all, [by = factor](float& x, float& y) { x *= by, y *= by; });
    check_refusal(scene, Fault::rescaled, all, words);
  }
  SECTION("normalised") {
    scene.move_pixels(all, [](float& x, float& y) { x /= 640, y /= 480; });
    check_refusal(scene, Fault::normalised, all, "pixels");
  }
  SECTION("rotated") {
    scene.move_pixels({1}, [](float& x, float& y) { y = 639 - std::exchange(x, y); });
    check_refusal(scene, Fault::rotated, {1}, "270 degrees");
  }
  SECTION("a camera's extrinsics copied") {
    scene.cameras[1] = scene.cameras[0];
    scene.cameras[1].translation.x += 0.002F;
    if (count == 2) {
      check_refusal(scene, Fault::no_baseline, {0, 1}, "baseline");
    } else {
      const hs::Diagnosis diagnosis = scene.diagnose();
      REQUIRE(left_out(diagnosis) == Views{1});
      CHECK_THAT(diagnosis.notes.at(0), ContainsSubstring("copy of that of camera north"));
    }
  }
  SECTION("no known cause") {
    for (const int view : all) scene.turn(view, {0, 0, 1}, 0.5F + 0.3F * static_cast<float>(view));
    check_refusal(scene, Fault::disagreement, all, "do not agree");
  }
  SECTION("nobody") {
    for (auto& frame : scene.frames) frame.assign(count, std::vector<float>(78));
    check_refusal(scene, Fault::nobody, {}, "nobody");
  }
  SECTION("a broken frame") {
    scene.frames[3][1].pop_back();
    check_refusal(scene, Fault::invalid_input, {1}, "east");
  }
}

TEST_CASE("an exchange of two symmetric cameras shows in the body's handedness") {
  Scene scene({.cameras = 2}, 60);
  for (const int view : {0, 1}) {
    const hs::Vec3<float> position{view == 0 ? 15.F : -15.F, 1, 25};
    scene.cameras[view] =
        hs::Camera<float>::looking_at(position, {0, 1, 0}, {0, 1, 0}, 640, 480, 4000);
    scene.delay(view, 0);
  }
  CHECK(scene.passes());
  for (auto& frame : scene.frames) std::swap(frame[0], frame[1]);
  check_refusal(scene, Fault::exchanged, {0, 1}, "exchanged");
}

TEST_CASE("an exchange is found among more suspects than are tried in pairs") {
  Scene scene({.cameras = 12}, 20);
  for (int view = 6; view < 11; ++view) scene.turn(view, {1, 0, 0}, 0.04F);
  for (auto& frame : scene.frames) std::swap(frame[5], frame[11]);
  check_refusal(scene, Fault::exchanged, {5, 11}, "exchanged");
}

TEST_CASE("cameras 2 mm apart are refused only without a third") {
  for (const int count : {2, 3}) {
    Scene scene({.cameras = count}, 40);
    scene.cameras[1] = scene.cameras[0];
    scene.cameras[1].translation.x += 0.002F;
    scene.delay(1, 0);
    CHECK(scene.diagnose().fault == (count == 2 ? Fault::no_baseline : Fault::none));
  }
}

TEST_CASE("layouts of one length are told apart, even by one camera") {
  for (const auto& [right, wrong] : {std::pair(hs::body25, hs::body25b),
                                     {hs::body25b, hs::body25},
                                     {hs::coco17, hs::h36m17},
                                     {hs::h36m17, hs::coco17}}) {
    Scene scene({.cameras = 1, .layout = right}, 20);
    const auto found = hs::likeliest_layout(scene.body.skeleton(), right.size(), scene.sample());
    CHECK(found.value_or(wrong).name == right.name);
    CHECK(scene.passes());
    scene.layout = wrong;
    check_refusal(scene, Fault::wrong_layout, {}, "fit the layout " + std::string(right.name));
    CHECK_FALSE(hs::likeliest_layout(scene.body.skeleton(), 25, {}));
  }
}

TEST_CASE("with the calibration kept, a bad camera is left out") {
  for (const int bad : {0, 1, 2, 3}) {
    for (const hs::Vec3<float> axis : {hs::Vec3<float>{1, 0, 0}, {0, 1, 0}}) {
      Scene scene({.cameras = 4}, 60);
      scene.turn(bad, axis, 0.05F);
      CHECK(left_out(scene.diagnose()) == Views{bad});
    }
  }
  Scene scene({.cameras = 12}, 40);
  const Views bad{0, 1, 2, 5, 7, 10};
  hs::Random random(1);
  scene.move_pixels(bad, [&](float& x, float& y) {
    x = 640 * random.uniform<float>(), y = 480 * random.uniform<float>();
  });
  CHECK(left_out(scene.diagnose()) == bad);
}

TEST_CASE("a time offset is measured from the majority, or else the first camera") {
  for (const int count : {2, 3, 4}) {
    for (const auto& [rate, late] : {std::pair(60., -3.), {15., -3.}, {30., 0.5}, {60., 11.3}}) {
      CAPTURE(count, rate, late);
      Scene scene({.cameras = count, .rate = rate}, 240);
      scene.delay(0, late);
      const hs::Diagnosis diagnosis = scene.diagnose();
      CHECK(diagnosis.notes.size() == 1);
      CHECK(diagnosis.corrections[count == 2 ? 1 : 0].offset ==
            Approx(count == 2 ? -late : late).margin(0.2));
    }
  }
}

TEST_CASE("drifting noise on a still person is no offset") {
  for (int seed = 0; seed < 20; ++seed) {
    Scene scene({.cameras = 2 + seed % 3, .keypoint_noise = simulation::KeypointNoise::none()}, 1);
    const hs::KeypointFrame still = scene.frames[0];
    hs::Random random(seed);
    while (scene.frames.size() < 150) {
      hs::KeypointFrame next = scene.frames.back();
      for (std::size_t view = 0; view < next.size(); ++view) {
        for (std::size_t i = 0; i < next[view].size(); ++i) {
          const float pull = 0.1F * (still[view][i] - next[view][i]);
          if (i % 3 < 2) next[view][i] += pull + random.normal3<float>().x;
        }
      }
      scene.frames.push_back(next);
    }
    const hs::Diagnosis diagnosis = scene.diagnose();
    CHECK(!diagnosis.refused());
    CHECK(diagnosis.notes == std::vector<std::string>{});
  }
}

TEST_CASE("a sample is bounded, and finds a brief visit in a long take") {
  const hs::KeypointFrame empty(2);
  const hs::KeypointFrame bystander{{1, 1, 1}, {}};
  const hs::KeypointFrame both{{1, 1, 1}, {1, 1, 1}};
  int reads = 0;
  CHECK(hs::sample_keypoints(36'000, 60, [&](int) { return ++reads, both; }).size() == 360);
  CHECK(reads == 360);
  const auto sample = hs::sample_keypoints(36'000, 60, [&](int frame) -> auto& {
    return frame >= 20'000 && frame < 20'050 ? both : frame > 9'000 ? bystander : empty;
  });
  CHECK(sample.size() == 270);
  CHECK(sample.find(0) == nullptr);
  REQUIRE(sample.find(20'049) != nullptr);
  CHECK(*sample.find(20'049) == both);
}

TEST_CASE("a synchronised source follows people whose order and sides change") {
  constexpr int frames = 12;
  const auto body = hs::human_body();
  Views reads;
  const auto read = [&](int frame) {
    reads.push_back(frame);
    return hs::KeypointFrame(4, people(frame, frame % 2 == 1, frame % 3 == 1));
  };
  const std::vector<hs::CameraCorrection> corrections{{}, {1.25}, {-2.7}, {0, true}};
  hs::Synchronised source(read, frames, corrections, body.skeleton(), hs::coco17);
  for (int frame = 0; frame < frames; ++frame) {
    const hs::KeypointFrame& result = source(frame);
    CHECK(reads.back() == std::min(frame + 2, frames - 1));
    CHECK(result[3].empty());
    for (int view = 0; view < 3; ++view) {
      const double time = frame + corrections[view].offset;
      const long nearest = std::lround(time);
      if (nearest < 0 || nearest >= frames) CHECK(result[view].empty());
      if (time < 0 || time > frames - 1) continue;
      CHECK_THAT(result[view],
                 Catch::Matchers::Approx(people(time, nearest % 2 == 1, nearest % 3 == 1)));
    }
  }
  CHECK(reads.size() == frames);
}

TEST_CASE("frames count at the times they were taken, and a hole stays empty") {
  const auto taken = [](int /*view*/, int frame) -> std::optional<double> {
    if (frame >= 10 && frame < 18) return std::nullopt;
    return frame + 0.3 * std::sin(frame);
  };
  std::vector<float> values;
  const auto read = [&](int view, int frame) -> auto& {
    return values = people(taken(view, frame).value(), false, false);
  };
  const hs::KeypointFootage footage{30, {30, 30}, read, taken};
  const auto body = hs::human_body();
  const std::vector<hs::CameraCorrection> corrections{{}, {.offset = 1, .rate = 0.5}};
  hs::CorrectedKeypoints corrected(footage, corrections, body.skeleton(), hs::coco17);
  for (const int instant : {1, 2, 5, 8, 13, 15}) {
    const hs::KeypointFrame& views = corrected(instant);
    CHECK_THAT(views[0], Catch::Matchers::Approx(instant < 10 ? people(instant, false, false)
                                                              : std::vector<float>()));
    CHECK_THAT(views[1], Catch::Matchers::Approx(people(1 + 0.5 * instant, false, false)));
  }
}

}  // namespace diagnosis_test
