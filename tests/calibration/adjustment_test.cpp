#include "test.hpp"

#include "hypersample/capture/adjustment.hpp"
#include "hypersample/math/random.hpp"

namespace adjustment_test {

using Vec = hs::Vec3<double>;
using hs::CameraValue;
constexpr int landmarks = 10;
constexpr double degree = std::numbers::pi / 180;

// A chain of rods of 0.3 m that writhes as it circles.
Vec joint(int landmark, double time) {
  Vec point{1.2 * std::cos(0.9 * time), 1.2 * std::sin(0.7 * time), 0};
  for (int k = 0; k < landmark; ++k) {
    point +=
        0.3 * normalised(Vec{std::sin((2 + 0.3 * k) * time + k), std::cos(2 * time + 2 * k), 0.7});
  }
  return point;
}

struct Errors {
  double passing = 0, lasting = 0, wild = 0;  // metres, metres and a share
  double late = 0, drift = 0;                 // of the last camera
};

hs::Bundle scene(int views, const Errors& errors, hs::Random random) {
  hs::Bundle bundle{{}, landmarks, {}, {}};
  for (int view = 0; view < views; ++view) {
    const Vec place{5 * std::cos(1.7 * view), 5 * std::sin(1.7 * view), 1 + 0.4 * view};
    auto camera = hs::Camera<double>::looking_at(place, {0, 0, 1}, {0, 0, 1}, 1280, 960, 1000);
    if (view == 1) camera.lens = {hs::LensModel::fisheye, {0.05, -0.01}};
    bundle.cameras.push_back({camera, {}});
  }
  for (int i = 0; i < 24; ++i) {
    hs::Moment& moment = bundle.moments.emplace_back(hs::Moment{0.5 * i, 0, {}});
    hs::Random always = random.fork(0);
    hs::Random now = random.fork(i + 1);
    for (int view = 0; view < views; ++view) {
      const hs::Camera<double>& camera = bundle.cameras[view].camera;
      const double time =
          moment.time - (view == views - 1 ? errors.late + errors.drift * moment.time : 0);
      for (int k = 0; k < landmarks; ++k) {
        const double passing = now.uniform<double>() < errors.wild ? 0.3 : errors.passing;
        const Vec error =
            errors.lasting * always.normal3<double>() + passing * now.normal3<double>();
        const auto at = [&](double t) { return camera.project(joint(k, t) + error); };
        moment.glimpses.push_back({at(time), 500 * (at(time + 1e-3) - at(time - 1e-3)), 1});
      }
    }
  }
  return bundle;
}

void knock(hs::Camera<double>& camera, const Vec& turn, const Vec& shift) {
  const Vec place = camera.position() + shift;
  camera.rotation = camera.rotation * hs::from_chart(-turn).matrix();
  camera.translation = -(camera.rotation * place);
}

double angle(const hs::Camera<double>& a, const hs::Camera<double>& b) {
  return Eigen::AngleAxisd(to_eigen(a.rotation * transposed(b.rotation))).angle();
}

TEST_CASE("a knocked and zoomed camera is put back, among outliers, and held ones stay") {
  hs::Bundle bundle = scene(3, {.passing = 0.002, .wild = 0.05}, hs::Random(1));
  const hs::Camera<double> truth = bundle.cameras[1].camera;
  knock(bundle.cameras[1].camera, {0.05, -0.03, 0.15}, {0.2, 0.1, -0.3});
  bundle.cameras[1].camera.focal = 1.1 * truth.focal;
  bundle.cameras[1].freedom = {.turn = 1, .shift = 1, .focal = 1};
  const hs::Adjustment found = hs::adjust(bundle);
  CHECK(angle(found.cameras[1].camera, truth) < 0.1 * degree);
  CHECK(norm(found.cameras[1].camera.position() - truth.position()) < 0.02);
  CHECK(found.cameras[1].camera.focal.x == Approx(1000).epsilon(0.005));
  CHECK(found.cameras[1].change[CameraValue::turn + 2] == Approx(-0.15).margin(0.003));
  CHECK(found.cameras[1].miss < 0.003);
  CHECK(to_eigen(found.cameras[0].camera.translation) ==
        to_eigen(bundle.cameras[0].camera.translation));
  CHECK(found.covariance_of(0).isZero());
}

TEST_CASE("a clock's offset and drift are found") {
  hs::Bundle bundle = scene(3, {.passing = 0.002, .late = 0.02, .drift = -0.003}, hs::Random(2));
  bundle.cameras[2].freedom = {.offset = 1, .drift = 0.1};
  const hs::AdjustedCamera found = hs::adjust(bundle).cameras[2];
  CHECK(found.offset == Approx(0.02).margin(0.001));
  CHECK(found.drift == Approx(-0.003).margin(0.0002));
}

TEST_CASE("the covariance matches the errors, also when they last, and bones shrink both") {
  constexpr int trials = 20;
  const int views = GENERATE(2, 4);
  std::array<double, 2> squares{};
  for (const bool boned : {false, true}) {
    double claimed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      hs::Bundle bundle = scene(views, {.passing = 0.008, .lasting = 0.008}, hs::Random(trial));
      for (int k = 1; boned && k < landmarks; ++k)
        bundle.bones.push_back({k - 1, k, 0.3, 0.003, 0.01});
      for (int view = 1; view < views; ++view) bundle.cameras[view].freedom = {1, 1, 0.3};
      const hs::Adjustment found = hs::adjust(bundle);
      squares[boned ? 1 : 0] += found.cameras[1].change.head<3>().squaredNorm();
      claimed += found.covariance_of(1).topLeftCorner<3, 3>().trace();
    }
    CAPTURE(views, boned);
    CHECK(std::sqrt(squares[boned ? 1 : 0] / claimed) == Approx(0.9).margin(0.35));
  }
  CHECK(squares[1] < squares[0]);
}

TEST_CASE("deviations against the people do not depend on which camera is held") {
  hs::Bundle bundle = scene(3, {.passing = 0.01}, hs::Random(3));
  for (hs::BundleCamera& camera : bundle.cameras) camera.freedom = {1, 3};
  const hs::Adjustment loose = hs::adjust(bundle);
  bundle.cameras[0].freedom = {};
  const hs::Adjustment held = hs::adjust(bundle);
  for (int view = 0; view < 3; ++view) {
    CHECK(loose.cameras[view].turn_deviation ==
          Approx(held.cameras[view].turn_deviation).epsilon(0.03));
    CHECK(loose.cameras[view].shift_deviation ==
          Approx(held.cameras[view].shift_deviation).epsilon(0.03));
  }
  CHECK(held.noise == Approx(0.01).epsilon(0.15));
}

TEST_CASE("a bundle that shows nothing leaves the cameras and their doubts as given") {
  hs::Bundle bundle = scene(2, {}, hs::Random(4));
  bundle.cameras[1].freedom = {.turn = 0.1};
  for (hs::Moment& moment : bundle.moments)
    std::fill_n(moment.glimpses.begin(), landmarks, hs::Glimpse{});
  if (GENERATE(false, true)) bundle.moments.clear();
  const hs::Adjustment found = hs::adjust(bundle);
  CHECK(found.cameras[1].change.isZero());
  CHECK(found.cameras[1].glimpses == 0);
  CHECK(found.covariance_of(1)(0, 0) == Approx(0.01));
}

}  // namespace adjustment_test
