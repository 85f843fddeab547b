#include <ceres/ceres.h>
#include <ceres/rotation.h>

#include "hypersample/capture/adjustment.hpp"
#include "hypersample/math/random.hpp"
#include "test.hpp"

namespace adjustment_oracle_test {

using Vec = hs::Vec3<double>;

/// In deviations. A camera's values are its turn, its centre and its focal length.
struct Miss {
  hs::Vec2<double> seen;  // from the principal point
  double per_pixel;

  template <class T>
  bool operator()(const T* camera, const T* point, T* miss) const {
    const std::array relative{point[0] - camera[3], point[1] - camera[4], point[2] - camera[5]};
    std::array<T, 3> own;
    ceres::AngleAxisRotatePoint(camera, relative.data(), own.data());
    miss[0] = per_pixel * (camera[6] * own[0] / own[2] - seen.x);
    miss[1] = per_pixel * (camera[6] * own[1] / own[2] - seen.y);
    return true;
  }
};

std::array<double, 7> values_of(const hs::Camera<double>& camera) {
  std::array<double, 7> values{};
  const Eigen::Matrix3d rotation = to_eigen(camera.rotation);
  ceres::RotationMatrixToAngleAxis(rotation.data(), values.data());
  const Vec centre = camera.position();
  std::ranges::copy(std::array{centre.x, centre.y, centre.z, camera.focal.x}, &values[3]);
  return values;
}

TEST_CASE("an adjustment ends where Ceres does on the same robust cost") {
  constexpr int views = 3;
  constexpr int landmarks = 12;
  hs::Random random(GENERATE(1, 2));
  hs::Bundle bundle{{}, landmarks, {}, {}};
  for (int view = 0; view < views; ++view) {
    const Vec place{4 * std::cos(2.0 * view), 4 * std::sin(2.0 * view), 0.5 * view};
    bundle.cameras.push_back(
        {hs::Camera<double>::looking_at(place, {}, {0, 0, 1}, 1280, 960, 900), {}});
  }
  for (int m = 0; m < 8; ++m) {
    hs::Moment& moment = bundle.moments.emplace_back(hs::Moment{10.0 * m, 0, {}});
    moment.glimpses.resize(std::size_t{views} * landmarks);
    for (int k = 0; k < landmarks; ++k) {
      const Vec point = random.in_cube<double>();
      for (int view = 0; view < views; ++view) {
        const double noise = random.uniform<double>() < 0.04 ? 0.05 : 0.01;
        moment.glimpses[view * landmarks + k] = {
            bundle.cameras[view].camera.project(point + noise * random.normal3<double>()), {}, 1};
      }
    }
  }
  std::vector<std::array<double, 7>> cameras;
  cameras.reserve(views);
  for (const hs::BundleCamera& given : bundle.cameras) cameras.push_back(values_of(given.camera));
  hs::BundleCamera& free = bundle.cameras.back();
  free = {hs::Camera<double>::looking_at(1.1 * free.camera.position(), {0.2, 0, 0.1}, {0.1, 0, 1},
                                         1280, 960, 1000),
          {.turn = 100, .shift = 100, .focal = 100}};
  // An adjustment stops at a step of 0.2 deviations. Reweighted steps are short, so it is repeated.
  hs::Adjustment found;
  for (int round = 0; round < 6; ++round) {
    found = hs::adjust(bundle);
    free.camera = found.cameras.back().camera;
  }

  // A robust cost has several minima for a point with an outlier, so Ceres starts at our points.
  std::vector<Eigen::Vector3d> points;
  for (const auto& moment : found.points) {
    for (const Vec& point : moment) points.push_back(to_eigen(point));
  }
  ceres::Problem problem;
  for (int i = 0; i < std::ssize(points); ++i) {
    for (int view = 0; view < views; ++view) {
      const hs::Camera<double>& camera = found.cameras[view].camera;
      std::vector<double> depths;
      for (const Vec& point : found.points[i / landmarks])
        depths.push_back(camera.to_camera(point).z);
      std::ranges::sort(depths);
      const hs::Glimpse& seen =
          bundle.moments[i / landmarks].glimpses[view * landmarks + i % landmarks];
      const Miss miss{seen.pixel - camera.principal,
                      depths[landmarks / 2] / camera.focal.x / found.noise};
      // Student's t with four degrees of freedom, up to a factor.
      problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Miss, 2, 7, 3>(new Miss(miss)),
                               new ceres::CauchyLoss(2), cameras[view].data(), points[i].data());
    }
  }
  for (int view = 0; view < views - 1; ++view)
    problem.SetParameterBlockConstant(cameras[view].data());
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.function_tolerance = 1e-10;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  REQUIRE(summary.IsSolutionUsable());

  const std::array ours = values_of(found.cameras.back().camera);
  const Eigen::VectorXd deviations = found.covariance_of(views - 1).diagonal().cwiseSqrt();
  for (int i = 0; i < 7; ++i) {
    CAPTURE(i);
    const double deviation = i < 3 ? deviations.head(3).norm() : deviations[i] * (i == 6 ? 900 : 1);
    CHECK(ours[i] == Approx(cameras.back()[i]).margin(0.2 * deviation));
  }
}

}  // namespace adjustment_oracle_test
