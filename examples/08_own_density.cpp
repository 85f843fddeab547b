// A part density of your own: a Gaussian whose axes are independent, which is half the size of a
// full one. The library's laws check it, and then it tracks under two proposals.
#include <hypersample/density/laws.hpp>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

namespace {

template <class TheSpace>
struct Diagonal {
  using Space = TheSpace;
  using Scalar = typename Space::Scalar;
  using Point = typename Space::Point;

  Point mean = Space::origin();
  hs::Tangent<Space> variances = hs::Tangent<Space>::Ones();

  static Diagonal from(const hs::Gaussian<Space>& gaussian) {
    return {gaussian.mean, gaussian.covariance.diagonal()};
  }
  [[nodiscard]] hs::Gaussian<Space> moments() const { return {mean, variances.asDiagonal()}; }
  [[nodiscard]] Point centre() const { return mean; }

  Point draw(hs::Random& random) const {
    hs::Tangent<Space> offset = variances.cwiseSqrt();
    for (Scalar& axis : offset) axis *= random.normal<Scalar>();
    return Space::retract(mean, offset);
  }
  [[nodiscard]] Scalar log_density(const Point& point) const {
    return moments().log_density(point);
  }
  void diffuse(const hs::Noise<Space>& noise, hs::Random& /*random*/) {
    variances += noise.covariance().diagonal();
  }
  Scalar multiply(const hs::Gaussian<Space>& factor) {
    hs::Gaussian<Space> full = moments();
    const Scalar log_normaliser = full.multiply(factor);
    *this = from(full);
    return log_normaliser;
  }
  void refit(std::span<const hs::WeightedPoint<Space>> points) {
    hs::Gaussian<Space> full = moments();
    full.refit(points);
    *this = from(full);
  }
};

bool tracks(const char* name, const hs::Method auto& method) {
  const simulation::Take take;
  auto tracker =
      hs::make_tracker(take.body(), hs::KeypointLikelihood{take.cameras(), hs::halpe26}, method);
  simulation::JointError error;
  for (int frame = 0; frame < 60; ++frame) {
    error.add(tracker.update(take.time(frame), take.keypoints(frame)), take.joints(frame));
  }
  std::cout << "mean joint error with " << name << ": " << error.millimetres() << " mm\n";
  return error.within(25);
}

}  // namespace

int main() {
  using Space = hs::RotationSpace<float>;
  const Diagonal<Space> density{{}, {0.01F, 0.004F, 0.002F}};
  const hs::Gaussian<Space> factor{hs::turn_about<float>({1, 0, 0}, 0.05F),
                                   0.01F * Eigen::Matrix3f::Identity()};
  if (const hs::Error broken = hs::check_density_laws(density, factor)) {
    std::cerr << broken.message << '\n';
    return 1;
  }
  const bool drawn = tracks("Stochastic", hs::make_method<Diagonal, hs::Stochastic>());
  const bool solved = tracks("GaussNewton", hs::make_method<Diagonal, hs::GaussNewton>());
  return drawn && solved ? 0 : 1;
}
