// A proposal of your own. Along each axis of a part's density it lays a parabola through three
// values of the log-likelihood, and multiplies by the Gaussian that this stands for. It asks for as
// many values as the sigma points do, but can move further than they reach.
#include <Eigen/Cholesky>
#include <hypersample/likelihood/keypoints.hpp>
#include <hypersample/pipeline/tracker.hpp>
#include <iostream>

#include "simulation/joint_error.hpp"
#include "simulation/take.hpp"

namespace {

struct Parabolas {
  double longest_move = 3;  ///< deviations

  /// Moves the density to its posterior, and returns the log evidence.
  template <class Density>
  auto update(Density& density, const auto& log_likelihood, hs::Random& /*random*/) const {
    using Space = typename Density::Space;
    using S = typename Space::Scalar;
    const hs::Gaussian<Space> prior = density.moments();
    hs::Covariance<Space> axes = prior.covariance.llt().matrixL();
    hs::Tangent<Space> move = hs::Tangent<Space>::Zero();
    const S middle = log_likelihood(prior.mean);
    S evidence = middle;
    for (int i = 0; i < Space::dimension; ++i) {
      const S ahead = log_likelihood(Space::retract(prior.mean, axes.col(i)));
      const S behind = log_likelihood(Space::retract(prior.mean, -axes.col(i)));
      const S slope = (ahead - behind) / 2;
      const S precision = 1 + std::max(2 * middle - ahead - behind, S(0));
      const auto limit = static_cast<S>(longest_move);
      const S step = std::clamp(slope / precision, -limit, limit);
      evidence += step * (slope - precision * step / 2) - std::log(precision) / 2;
      move += step * axes.col(i);
      axes.col(i) /= std::sqrt(precision);
    }
    density = Density::from({Space::retract(prior.mean, move), axes * axes.transpose()});
    return evidence;
  }
};

}  // namespace

int main() {
  auto method = hs::make_method<hs::Gaussian, Parabolas>();
  method.proposal.longest_move = 2;

  const simulation::Take take;
  auto tracker =
      hs::make_tracker(take.body(), hs::KeypointLikelihood{take.cameras(), hs::halpe26}, method);
  simulation::JointError error;
  for (int frame = 0; frame < 120; ++frame) {
    error.add(tracker.update(take.time(frame), take.keypoints(frame)), take.joints(frame));
  }

  std::cout << "mean joint error: " << error.millimetres() << " mm\n";
  return error.within(20) ? 0 : 1;
}
