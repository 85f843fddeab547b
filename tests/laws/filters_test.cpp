// Resampling, and whole filters that run through `HyperSampleSet::step`.
#include "examples.hpp"
#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/inference/mixing.hpp"
#include "hypersample/inference/resampled.hpp"
#include "hypersample/proposal/conjugate.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/value_nodes.hpp"

namespace filters_test {

using Line = hs::EuclideanSpace<double, 1>;
using Plane = hs::EuclideanSpace<double, 2>;
using Scalar1 = Eigen::Matrix<double, 1, 1>;

struct Weighted {
  using Scalar = double;
  double log_weight = 0;
};

TEST_CASE("systematic resampling gives each sample its share, to within one") {
  const std::array<Weighted, 5> samples{
      {{-1000}, {hs::log_zero<double>}, {-1002}, {-1004}, {std::nan("")}}};
  const double total = 1 + std::exp(-1) + std::exp(-2);
  const std::array expected{100 / total, 0.0, 100 * std::exp(-1) / total,
                            100 * std::exp(-2) / total, 0.0};
  std::array<int, 100> ancestors{};
  hs::resample<Weighted>(samples, 0.5, ancestors, hs::Random(GENERATE(1, 2, 3)));
  for (int i = 0; i < 5; ++i) {
    CHECK(std::abs(static_cast<double>(std::ranges::count(ancestors, i)) - expected[i]) < 1);
  }
}

TEST_CASE("annealing reaches the survival rate, per step or per period") {
  std::vector<Weighted> samples;
  hs::Random random;
  samples.reserve(500);
  for (int i = 0; i < 500; ++i) samples.push_back({50 * random.normal<double>()});
  const auto survival = [&](const hs::AnnealingOptions& options, double interval) {
    const double beta = options.exponent<Weighted>(samples, interval);
    Eigen::ArrayXd weights(500);
    for (int i = 0; i < 500; ++i) weights[i] = std::exp(beta * samples[i].log_weight);
    return hs::square(weights.mean()) / weights.square().mean();
  };
  CHECK(survival({.survival = 0.3}, 0.1) == Approx(0.3).margin(0.01));
  CHECK(survival({.survival = 0.01, .period = 1}, 1.0 / 60) == Approx(0.926).margin(0.01));
  CHECK(survival({.survival = 0.01, .period = 1}, 1.0 / 15) == Approx(0.736).margin(0.01));
}

TEST_CASE("log weights normalise far from one, and when none is finite") {
  std::array weights{-2000.0, -2000 + std::log(3.0), std::nan("")};
  CHECK(hs::normalise_log_weights(weights) == Approx(-2000 + std::log(4.0)));
  CHECK(std::exp(weights[1]) == Approx(0.75));
  CHECK(std::exp(weights[2]) == 0);
  weights.fill(hs::log_zero<double>);
  hs::normalise_log_weights(weights);
  CHECK(std::exp(weights[0]) == Approx(1.0 / 3));
}

TEST_CASE("a set of Diracs is a particle filter that follows the Kalman filter") {
  using Sample = hs::HyperSample<Line::Point, hs::Dirac<Line>, 1>;
  using Transition = hs::Resampled<hs::BrownianMotion<Line, Line>>;
  hs::HyperSampleSet<Sample, Transition, hs::Stochastic<hs::ValueNodes<hs::Dirac<Line>>>> set(
      {{.survival = 1e-9}, {Scalar1(2), Scalar1(1)}},
      hs::Stochastic<hs::ValueNodes<hs::Dirac<Line>>>());
  Sample start{Line::origin(), hs::Storage<hs::Dirac<Line>, 1>(1)};
  set.reset(20000, start);

  laws::Dense exact{Eigen::Vector2d::Zero(), Eigen::Matrix2d::Zero()};
  for (int frame = 0; const double sum : {0.5, 1.5, 1.0, -0.5}) {
    const hs::Gaussian<Line> measured{Scalar1(sum), Scalar1(0.5)};
    const auto scorer = [&](const Line::Point& root, int /*node*/, const Line::Point& value) {
      return measured.log_density(root + value);
    };
    const double evidence = set.step(0, scorer, {0.5, hs::Random(frame++)});
    exact.covariance += Eigen::Vector2d(1, 0.5).asDiagonal();
    exact.log_weight = 0;
    exact = laws::kalman(exact, Eigen::RowVector2d(1, 1), laws::dense(measured));

    Eigen::Vector2d mean = Eigen::Vector2d::Zero();
    for (const Sample& s : set.samples()) {
      mean += std::exp(s.log_weight) * Eigen::Vector2d(s.root[0], s.parts[0].value[0]);
    }
    CHECK((mean - exact.mean).norm() < 0.05);
    CHECK(evidence == Approx(exact.log_weight).margin(0.03));
  }
}

/// A point on a line, as position and velocity, that either rests or coasts.
struct RestOrCoast {
  using Sample = hs::HyperSample<int, hs::Gaussian<Plane>, 1>;

  Eigen::Matrix2d switching{{0.9, 0.1}, {0.2, 0.8}};
  std::array<Eigen::Matrix2d, 2> dynamics{Eigen::Matrix2d{{1, 0}, {0, 0}},
                                          Eigen::Matrix2d{{1, 1}, {0, 1}}};
  std::array<double, 2> noise{0.001, 0.1};

  [[nodiscard]] double log_switch(const Sample& from, int mode) const {
    return std::log(switching(from.root, mode));
  }
  void predict(Sample& sample, const hs::Step& /*step*/) const {
    const Eigen::Matrix2d& f = dynamics[sample.root];
    auto& [mean, covariance] = sample.parts[0];
    mean = f * mean;
    covariance = f * covariance * f.transpose() + noise[sample.root] * Eigen::Matrix2d::Identity();
  }
};

struct PositionLikelihood {
  struct Scorer {
    double position = 0;
    [[nodiscard]] hs::LinearMeasurement<double, 1, 2> factor(int /*mode*/, int /*node*/) const {
      return {Eigen::RowVector2d(1, 0), Scalar1(position), Scalar1(0.01)};
    }
  };
  static Scorer bind(double position) { return {position}; }
};

TEST_CASE("a switching Kalman filter matches one written by hand") {
  const RestOrCoast model;
  hs::HyperSampleSet<RestOrCoast::Sample, hs::Mixing<double, 2>, hs::Conjugate, PositionLikelihood,
                     2>
      set({}, {}, {});
  set.reset(2, {0, hs::Storage<hs::Gaussian<Plane>, 1>(1)});
  set.samples()[1].root = 1;
  std::vector<laws::Dense> modes(2, laws::dense(hs::Gaussian<Plane>{}, std::log(0.5)));

  std::vector<int> likeliest;
  for (const double position : {0.0, 0.05, -0.03, 0.0, 0.8, 1.7, 2.5, 3.4, 3.4, 3.45, 3.4}) {
    std::vector<laws::Dense> next;
    for (int to = 0; to < 2; ++to) {
      std::vector<laws::Dense> sources = modes;
      for (int from = 0; from < 2; ++from)
        sources[from].log_weight += std::log(model.switching(from, to));
      laws::Dense state = laws::collapse(sources);
      const Eigen::MatrixXd f = model.dynamics[to];
      state.mean = f * state.mean;
      state.covariance =
          f * state.covariance * f.transpose() + model.noise[to] * Eigen::MatrixXd::Identity(2, 2);
      next.push_back(
          laws::kalman(state, Eigen::RowVector2d(1, 0), {Scalar1(position), Scalar1(0.01)}));
    }
    const double evidence = laws::collapse(next).log_weight;
    modes = next;

    CHECK(set.step(model, set.bind(position), {1, hs::Random()}) == Approx(evidence));
    for (int mode = 0; mode < 2; ++mode) {
      modes[mode].log_weight -= evidence;
      const auto& sample = set.samples()[mode];
      CHECK(sample.log_weight == Approx(modes[mode].log_weight).margin(1e-9));
      CHECK((sample.parts[0].mean - modes[mode].mean).norm() < 1e-9);
      CHECK((sample.parts[0].covariance - modes[mode].covariance).norm() < 1e-9);
      CHECK(set.transition().log_shares(mode)[set.ancestors()[mode]] >= std::log(0.5));
    }
    likeliest.push_back(set.best());
  }
  CHECK(likeliest[3] == 0);
  CHECK(likeliest[7] == 1);
  CHECK(likeliest[10] == 0);
}

}  // namespace filters_test
