// A regressor as the part density of a detector. A planar arm of four links hangs from a shoulder
// somewhere on a rail, and a frame gives a noisy position for the end of each link. The detector
// tries a grid of shoulders, and for each draws joint angles from the part density: first from the
// pose prior, then from a mixture of experts that has seen a coarse description of the frame.
#include <hypersample/density/gp_expert_mixture.hpp>
#include <hypersample/inference/hyper_sample_set.hpp>
#include <hypersample/learn/gp_mixture.hpp>
#include <hypersample/proposal/sampled.hpp>
#include <hypersample/proposal/value_nodes.hpp>
#include <iostream>

namespace {

using Space = hs::EuclideanSpace<double, 4>;
using Angles = Space::Point;
using Ends = Eigen::Matrix<double, 2, 4>;  // metres
using Density = hs::GpExpertMixture<Space>;
using Sample = hs::HyperSample<double, Density, 1>;

constexpr int shoulders = 21;
constexpr double bend = 0.6;   // radians: the prior's deviation
constexpr double blur = 0.02;  // metres

Ends place(double shoulder, const Angles& angles) {
  Ends ends;
  Eigen::Vector2d end(shoulder, 0);
  double heading = 0;
  for (int link = 0; link < 4; ++link) {
    heading += angles[link];
    ends.col(link) = end += 0.25 * Eigen::Vector2d(std::sin(heading), -std::cos(heading));
  }
  return ends;
}

struct Frame {
  double shoulder;
  Angles angles;
  Ends seen;

  explicit Frame(hs::Random& random)
      : shoulder(0.4 * random.uniform<double>() - 0.2),
        angles(bend * hs::standard_normal<double, 4>(random)),
        seen(place(shoulder, angles)) {
    for (int i = 0; i < seen.size(); ++i) seen(i) += blur * random.normal<double>();
  }

  /// The centroid and the hand, which leave the pose ambiguous.
  [[nodiscard]] Eigen::Vector4d features() const {
    return {seen.row(0).mean(), seen.row(1).mean(), seen(0, 3), seen(1, 3)};
  }
};

/// The transition: every shoulder on the grid, each with the frame's part density.
struct Rail {
  void operator()(const Density& density, std::span<const Sample> /*previous*/,
                  std::span<Sample> next, std::span<int> /*ancestors*/,
                  const hs::Step& /*step*/) const {
    for (int i = 0; i < shoulders; ++i) {
      next[i] = {0.02 * i - 0.2, {}, 0};
      next[i].parts.push_back(density);
    }
  }
};

/// The mean error of the links' ends, in millimetres, for a budget of 48 draws per shoulder.
double detection_error(const Density& density, const Frame& frame, hs::Random random) {
  using Proposal = hs::Stochastic<hs::ValueNodes<Density>>;
  hs::HyperSampleSet<Sample, Rail, Proposal, void, shoulders> set(
      {}, Proposal({.draws = 48 / density.component_count()}));
  set.reset(shoulders);
  const auto scorer = [&](double shoulder, int /*node*/, const Angles& angles) {
    return -(place(shoulder, angles) - frame.seen).squaredNorm() / (2 * blur * blur);
  };
  set.step(density, scorer, {0, random});
  const Sample& best = set.samples()[set.best()];
  return 1000 * (place(best.root, best.parts[0].centre()) - place(frame.shoulder, frame.angles))
                    .colwise()
                    .norm()
                    .mean();
}

}  // namespace

int main() {
  hs::Random random(1);
  Eigen::MatrixXd features(4, 500);
  Eigen::MatrixXd poses(4, 500);
  for (int i = 0; i < 500; ++i) {
    const Frame frame(random);
    features.col(i) = frame.features();
    poses.col(i) = frame.angles;
  }
  hs::MixtureOptions options;
  options.expert_size = 250;
  const auto model = hs::MixtureTrainer(features, poses, options).model();
  hs::GpPredictor<double> predictor(hs::view_of(model));

  const auto prior = Density::from({Angles::Zero(), bend * bend * Eigen::Matrix4d::Identity()});
  constexpr int frames = 200;
  double with_prior = 0;
  double with_experts = 0;
  hs::GpPrediction<double> prediction;
  for (int i = 0; i < frames; ++i) {
    const Frame frame(random);
    const Eigen::Vector4d description = frame.features();
    if (predictor.predict({description.data(), 4}, prediction)) return 1;
    with_prior += detection_error(prior, frame, random.fork(i)) / frames;
    with_experts += detection_error(Density::bound(prediction), frame, random.fork(i)) / frames;
  }
  std::cout << "mean error from the pose prior: " << with_prior << " mm\n"
            << "mean error from the experts:    " << with_experts << " mm\n";
  return with_experts < 0.8 * with_prior ? 0 : 1;
}
