#include "examples.hpp"
#include "hypersample/density/detail/unscented.hpp"
#include "hypersample/density/laws.hpp"

namespace density_test {

using Plane = hs::EuclideanSpace<double, 2>;

template <class Density>
void check_laws() {
  const auto factor = laws::some_gaussian<typename Density::Space>(2, 0.1);
  CHECK(hs::check_density_laws(laws::some_density<Density>(1), factor).message == "");
}

struct NeverDiffuses : hs::Gaussian<Plane> {
  static NeverDiffuses from(const Gaussian& gaussian) { return {gaussian}; }
  void diffuse(const hs::Noise<Plane>& /*noise*/, hs::Random& /*random*/) {}
};

TEMPLATE_TEST_CASE("every density obeys the laws", "", hs::RotationSpace<float>,
                   hs::RotationSpace<double>, (hs::LimbSpace<float, 2>), (hs::LimbSpace<double, 2>),
                   (hs::EuclideanSpace<float, 2>), Plane) {
  check_laws<hs::Gaussian<TestType>>();
  check_laws<hs::Dirac<TestType>>();
  if constexpr (std::is_same_v<typename TestType::Scalar, float>) {
    check_laws<hs::GaussianMixture<TestType, 2>>();
  } else {
    check_laws<hs::GaussianMixture<TestType>>();
  }
}

TEST_CASE("the law check names a broken law") {
  const auto gaussian = laws::some_gaussian<Plane>(1);
  CHECK(hs::check_density_laws(NeverDiffuses{gaussian}, gaussian).message ==
        "diffusion does not add the noise");
}

TEST_CASE("a mixture's density integrates to one and to its moments") {
  const auto mixture = laws::some_density<hs::GaussianMixture<Plane>>(3);
  constexpr double step = 0.004;
  std::vector<laws::Dense> cells;
  for (int i = -100; i <= 100; ++i) {
    for (int j = -100; j <= 100; ++j) {
      const Eigen::Vector2d point(0.8 + i * step, 0.8 + j * step);
      cells.push_back(
          {point, Eigen::Matrix2d::Zero(), mixture.log_density(point) + 2 * std::log(step)});
    }
  }
  const laws::Dense integral = laws::collapse(cells);
  CHECK(integral.log_weight == Approx(0).margin(1e-6));
  CHECK(integral.mean.isApprox(mixture.moments().mean, 1e-6));
  CHECK(integral.covariance.isApprox(mixture.moments().covariance, 1e-5));
}

TEST_CASE("a linear measurement is a Kalman update") {
  using Space = hs::EuclideanSpace<double, 3>;
  auto gaussian = laws::some_gaussian<Space>(1);
  const auto measured = laws::some_gaussian<Plane>(2);
  const Eigen::Matrix<double, 2, 3> h{{1, 0.5, -0.4}, {0, 2, -1}};
  const laws::Dense expected = laws::kalman(laws::dense(gaussian), h, laws::dense(measured));
  CHECK(gaussian.multiply(hs::LinearMeasurement<double, 2, 3>{
            h, measured.mean, measured.covariance}) == Approx(expected.log_weight));
  CHECK(gaussian.mean.isApprox(expected.mean));
  CHECK(gaussian.covariance.isApprox(expected.covariance));
}

TEST_CASE("singular covariances give finite draws and products") {
  hs::Random random;
  for (const double size : {0.0, 1.0}) {
    hs::Gaussian<Plane> flat{{1, 2}, Eigen::Matrix2d::Constant(size)};
    const Eigen::Vector2d draw = flat.draw(random);
    CHECK(draw.y() - draw.x() == Approx(1).margin(1e-6));
    CHECK(std::isfinite(flat.multiply(hs::Gaussian<Plane>{})));
    CHECK(flat.mean.y() - flat.mean.x() == Approx(1));
  }
}

TEST_CASE("renewing a mixture drops light components and keeps the moments of the rest") {
  const auto gaussian = laws::some_gaussian<Plane>(1);
  hs::GaussianMixture<Plane, 3> mixture;
  mixture.components.push_back({std::log(0.01), {{9, 9}}});
  mixture.components.push_back({std::log(0.99), gaussian});
  hs::Random random;
  mixture.renew(5, 0.05, random);
  REQUIRE(mixture.component_count() == 3);
  CHECK(mixture.component(0).mean != mixture.component(1).mean);
  CHECK(hs::moments_agree(mixture.moments(), gaussian, gaussian.covariance, 1e-9));
}

TEST_CASE("the unscented transform is exact for a linear map, and for a quadratic's mean") {
  const auto gaussian = laws::some_gaussian<Plane>(1, 1);
  const Eigen::Matrix2d map{{1, 2}, {-3, 0.5}};
  const auto linear = hs::unscented_transform(
      gaussian, [&](const Eigen::Vector2d& x) -> Eigen::Vector2d { return map * x; });
  CHECK(linear.mean.isApprox(map * gaussian.mean));
  CHECK(linear.covariance.isApprox(map * gaussian.covariance * map.transpose()));

  using Line = hs::EuclideanSpace<double, 1>;
  const auto quadratic = hs::unscented_transform<Line>(
      gaussian, [](const Eigen::Vector2d& x) { return Line::Point(x.squaredNorm()); });
  CHECK(quadratic.mean[0] == Approx(gaussian.mean.squaredNorm() + gaussian.covariance.trace()));
}

}  // namespace density_test
