#include "hypersample/capture/calibrate.hpp"

#include "simulation/take.hpp"
#include "test.hpp"

namespace calibrate_test {

using Vec = hs::Vec3<double>;
constexpr double degree = std::numbers::pi / 180;

/// Cameras at 30 Hz, of a take that is simulated at 60.
struct Shoot {
  simulation::Take take;
  std::vector<simulation::Keypoints> keypoints;
  std::vector<hs::Camera<double>> cameras;
  std::vector<std::vector<int>> shown;  // per camera and frame, the take's frame
  int reads = 0;

  Shoot(const simulation::TakeOptions& options, int seconds)
      : take(options), shown(options.cameras) {
    for (const auto& camera : take.cameras()) cameras.push_back(camera.cast<double>());
    for (int frame = 0; frame < 60 * seconds; ++frame) keypoints.push_back(take.keypoints(frame));
    for (int view = 0; view < options.cameras; ++view) film(view, 0, 2);
  }

  void film(int view, int first, int step) {
    shown[view].clear();
    for (int frame = first; frame < std::ssize(keypoints); frame += step)
      shown[view].push_back(frame);
  }

  hs::KeypointFootage footage() {
    std::vector<int> frames;
    frames.reserve(shown.size());
    for (const auto& own : shown) frames.push_back(static_cast<int>(own.size()));
    return {30, frames, [this](int view, int frame) {
              ++reads;
              return std::span<const float>(keypoints[shown[view][frame]][view]);
            }};
  }

  /// The crown, at its highest.
  [[nodiscard]] double height() const {
    const int head = take.body().skeleton().find_landmark("Head");
    double most = 0;
    for (int frame = 0; frame < 60; ++frame)
      most = std::max(double{take.joints(frame)[head].y()}, most);
    return most;
  }

  hs::SelfCalibration calibrate(bool known_lenses = true) {
    std::vector<hs::Camera<double>> given = cameras;
    for (hs::Camera<double>& camera : given) {
      if (!known_lenses) camera = {camera.width, camera.height, {}, {}, 0, {}, {}, {}};
      camera.translation = {};
    }
    return hs::calibrate(given, take.options().layout, footage(), {height(), known_lenses});
  }

  /// Against the true cameras, after the similarity that best lays triangulated joints on true
  /// ones.
  void check(const hs::SelfCalibration& found, std::size_t count, double degrees) const {
    INFO(found.error.message);
    REQUIRE(found.cameras.size() == count);
    const int wrist = take.body().skeleton().find_landmark("LWrist");
    const int ankle = take.body().skeleton().find_landmark("RAnkle");
    constexpr int samples = 40;
    Eigen::Matrix3Xd from(3, samples);
    Eigen::Matrix3Xd to(3, samples);
    for (int i = 0; i < samples; ++i) {
      to.col(i) = take.joints(11 * i)[i % 2 == 0 ? wrist : ankle].cast<double>();
      Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      for (const hs::CalibratedCamera& own : found.cameras) {
        const auto pixel = cameras[own.view].project(Vec{to(0, i), to(1, i), to(2, i)});
        const Eigen::Vector3d ray = to_eigen(own.camera.ray(pixel).direction);
        const Eigen::Matrix3d across = Eigen::Matrix3d::Identity() - ray * ray.transpose();
        normal += across;
        sum += across * to_eigen(own.camera.position());
      }
      from.col(i) = normal.inverse() * sum;
    }
    const Eigen::Matrix4d similarity = Eigen::umeyama(from, to);
    const double scale = similarity.col(0).norm();
    const Eigen::Matrix3d turn = similarity.topLeftCorner<3, 3>() / scale;
    CHECK(scale == Approx(1).margin(0.03));
    CHECK(std::acos(turn(1, 2)) < 2 * degree);
    CHECK(from.row(2).mean() == Approx(to.row(1).mean()).margin(0.04));
    for (const hs::CalibratedCamera& own : found.cameras) {
      CAPTURE(own.view);
      const hs::Camera<double>& truth = cameras[own.view];
      const Eigen::Matrix3d off =
          to_eigen(own.camera.rotation) * turn.transpose() * to_eigen(truth.rotation).transpose();
      const Eigen::Vector3d place =
          scale * turn * to_eigen(own.camera.position()) + similarity.topRightCorner<3, 1>();
      CHECK(Eigen::AngleAxisd(off).angle() < std::min(degrees * degree, 3 * own.turn_deviation));
      CHECK(own.turn_deviation < 2 * degrees * degree);
      CHECK((place - to_eigen(truth.position())).norm() < 3 * own.shift_deviation);
      CHECK(own.camera.focal.x == Approx(truth.focal.x).epsilon(3 * own.focal_deviation + 1e-9));
    }
  }
};

TEST_CASE("cameras, scale and floor are found as closely as is stated") {
  const auto [count, known_lenses] =
      GENERATE(table<int, bool>({{2, true}, {3, false}, {16, true}}));
  CAPTURE(count, known_lenses);
  Shoot shoot({.cameras = count, .seed = static_cast<std::uint64_t>(count)}, 6);
  const hs::SelfCalibration found = shoot.calibrate(known_lenses);
  shoot.check(found, count, 1);
  CHECK(found.sees_floor);
  for (const hs::CalibratedCamera& own : found.cameras) CHECK(own.clock.is_identity());
}

TEST_CASE("cameras may start apart and differ in rate, beside a bystander") {
  Shoot shoot({.cameras = 3, .layout = hs::coco17, .bystander = true}, 12);
  shoot.film(1, 201, 2);
  shoot.film(2, 90, 3);
  const hs::SelfCalibration found = shoot.calibrate();
  shoot.check(found, 3, 0.5);
  CHECK(found.cameras[1].clock.offset == Approx(-100.5).margin(0.2));
  CHECK(found.cameras[1].clock.rate == 1);
  CHECK(found.cameras[2].clock.offset == Approx(-30).margin(0.3));
  CHECK(found.cameras[2].clock.rate == Approx(2.0 / 3).epsilon(0.002));
}

TEST_CASE("frames that a camera loses do not bend its pose") {
  Shoot shoot({.cameras = 3}, 12);
  shoot.shown[1].erase(shoot.shown[1].begin() + 170, shoot.shown[1].begin() + 176);
  const hs::SelfCalibration found = shoot.calibrate();
  shoot.check(found, 3, 0.5);
  const auto& skips = found.cameras[1].clock.skips;
  REQUIRE(skips.size() == 1);
  CHECK(skips[0].frame == Approx(170).margin(2));
  CHECK(skips[0].lost == Approx(6).margin(0.5));
}

TEST_CASE("frames count at the times they were taken") {
  Shoot shoot({.cameras = 2}, 6);
  shoot.film(1, 1, 2);
  hs::KeypointFootage footage = shoot.footage();
  footage.taken = [](int view, int frame) {
    return view == 1 && frame % 2 == 1 ? std::nullopt : std::optional(frame + 0.5 * view);
  };
  const hs::SelfCalibration found =
      hs::calibrate(shoot.cameras, hs::halpe26, footage, {shoot.height(), true});
  shoot.check(found, 2, 1);
  CHECK(found.cameras[1].clock.is_identity());
}

TEST_CASE("of a long take, only the stretch with movement is read") {
  Shoot shoot({.cameras = 2}, 40);
  constexpr int hour = 30 * 3600;
  for (std::vector<int>& frames : shoot.shown) {
    frames.insert(frames.begin(), hour / 2, frames.front());
    frames.resize(hour, frames.back());
  }
  shoot.check(shoot.calibrate(), 2, 1);
  CHECK(shoot.reads < hour / 10);
}

TEST_CASE("a camera that shows another movement is left out, and two such are refused") {
  const int count = GENERATE(2, 3);
  Shoot shoot({.cameras = count}, 6);
  for (int& frame : shoot.shown[0]) frame = (359 - frame) * (359 - frame) / 359;
  const hs::SelfCalibration found = shoot.calibrate();
  if (count == 2) {
    CHECK_THAT(std::string(found.error.message), ContainsSubstring("the same movement"));
  } else {
    shoot.check(found, 2, 1);
    CHECK(found.cameras[0].view == 1);
  }
}

TEST_CASE("a lone camera gets its height and its tilt") {
  Shoot shoot({.cameras = 1}, 8);
  const hs::SelfCalibration found = shoot.calibrate();
  REQUIRE(found.cameras.size() == 1);
  const hs::Camera<double>& camera = found.cameras[0].camera;
  CHECK(camera.position().z == Approx(shoot.cameras[0].position().y).margin(0.15));
  CHECK(dot(camera.rotation.z, shoot.cameras[0].rotation.y) > std::cos(2 * degree));
}

TEST_CASE("what cannot be calibrated from is refused with its cause") {
  Shoot shoot({.cameras = 3}, 4);
  const auto refused = [](const hs::SelfCalibration& found, const char* cause, int view = -1) {
    CHECK(found.cameras.empty());
    CHECK_THAT(std::string(found.error.message), ContainsSubstring(cause));
    CHECK(found.error.index == view);
  };
  SECTION("a still person, with a detector's noise") {
    hs::Random random(1);
    for (int frame = 1; frame < std::ssize(shoot.keypoints); ++frame) {
      shoot.keypoints[frame] = shoot.keypoints[0];
      for (auto& values : shoot.keypoints[frame]) {
        for (std::size_t i = 0; i < values.size(); i += 3)
          values[i] += 2 * random.normal3<float>().x;
      }
    }
    refused(shoot.calibrate(), "walks about");
  }
  SECTION("mirrored video") {
    for (simulation::Keypoints& frame : shoot.keypoints) {
      const std::vector<float> given = frame[2];
      for (int k = 0; k < hs::halpe26.size(); ++k) {
        std::string twin(hs::halpe26.points[k]);
        twin[0] = twin[0] == 'L' ? 'R' : twin[0] == 'R' ? 'L' : twin[0];
        std::copy_n(&given[3L * hs::halpe26.find(twin)], 3, &frame[2][3L * k]);
        frame[2][3L * k] = 639 - frame[2][3L * k];
      }
    }
    refused(shoot.calibrate(), "mirror", 2);
  }
  SECTION("nobody, or no frames") {
    for (simulation::Keypoints& frame : shoot.keypoints) frame.assign(3, {});
    refused(shoot.calibrate(), "nobody");
    shoot.shown.assign(3, {});
    refused(shoot.calibrate(), "nobody");
  }
  SECTION("wrong arguments") {
    hs::KeypointFootage footage = shoot.footage();
    refused(hs::calibrate(std::span(shoot.cameras).first(2), hs::halpe26, footage), "as many");
    refused(hs::calibrate(shoot.cameras, hs::halpe26, footage, {.height = NAN}), "height");
    footage.rate = 0;
    refused(hs::calibrate(shoot.cameras, hs::halpe26, footage), "rate");
    shoot.cameras[1].width = 0;
    refused(shoot.calibrate(false), "", 1);
  }
}

}  // namespace calibrate_test
