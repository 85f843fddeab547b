#include "examples.hpp"
#include "hypersample/density/hyper_sample.hpp"
#include "hypersample/proposal/conjugate.hpp"
#include "hypersample/proposal/laws.hpp"
#include "hypersample/proposal/node_by_node.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/value_nodes.hpp"

namespace proposal_test {

template <class Nodes>
concept TakesSigmaPoints = requires { typename hs::SigmaPoint<Nodes>; };
static_assert(TakesSigmaPoints<hs::ValueNodes<hs::Gaussian<hs::RotationSpace<float>>>>);
static_assert(!TakesSigmaPoints<hs::ValueNodes<hs::Dirac<hs::RotationSpace<float>>>>);

template <class Space>
struct GaussianScorer {
  hs::Gaussian<Space> measured;

  auto operator()(int /*root*/, int /*node*/, const typename Space::Point& value) const {
    return measured.log_density(value);
  }
  [[nodiscard]] const hs::Gaussian<Space>& factor(int /*root*/, int /*node*/) const {
    return measured;
  }
};

template <class Density>
auto some_sample(int seed) {
  hs::HyperSample<int, Density, 2> sample;
  sample.parts.assign(2, laws::some_density<Density>(seed));
  return sample;
}

template <class Density>
laws::Dense exact_posterior(const Density& prior, const laws::Dense& measured) {
  const Eigen::MatrixXd h = Eigen::MatrixXd::Identity(2, 2);
  if constexpr (requires { prior.components; }) {
    std::vector<laws::Dense> terms;
    for (const auto& [log_weight, gaussian] : prior.components) {
      terms.push_back(laws::kalman(laws::dense(gaussian, log_weight), h, measured));
    }
    return laws::collapse(terms);
  } else {
    return laws::kalman(laws::dense(prior.moments()), h, measured);
  }
}

/// Errors are held to `tolerance` of the change that the exact update makes.
template <class Density, class Proposal>
void check_against_kalman(Proposal proposal, double noise, double tolerance) {
  using Space = typename Density::Space;
  using S = typename Space::Scalar;
  GaussianScorer<Space> scorer{laws::some_gaussian<Space>(7, noise)};
  scorer.measured.mean[0] += static_cast<S>(noise);
  auto sample = some_sample<Density>(1);
  CHECK(hs::check_proposal_laws(proposal, 0, scorer, sample, some_sample<Density>(2)).message ==
        "");

  const laws::Dense prior = laws::dense(sample.parts[0].moments());
  const laws::Dense exact = exact_posterior(sample.parts[0], laws::dense(scorer.measured));
  proposal.prepare(0, 1, 1);
  proposal(0, scorer, std::span(&sample, 1), hs::Task{0, 0, hs::Random(3)});
  CHECK(sample.log_weight == Approx(2 * exact.log_weight).margin(tolerance / 5));
  for (const Density& part : sample.parts) {
    const laws::Dense result = laws::dense(part.moments());
    CHECK((result.mean - exact.mean).norm() <= tolerance * (prior.mean - exact.mean).norm());
    CHECK((result.covariance - exact.covariance).norm() <= tolerance * exact.covariance.norm());
  }
}

template <class Density>
void check_every_proposal() {
  using Nodes = hs::ValueNodes<Density>;
  check_against_kalman<Density>(hs::Conjugate{}, 0.05, 1e-4);
  check_against_kalman<Density>(hs::Stochastic<Nodes>({.draws = 100000}), 0.05, 0.03);
  if constexpr (hs::NodesWithSpread<Nodes>) {
    // Five points integrate only a likelihood that is wide beside the prior.
    check_against_kalman<Density>(hs::SigmaPoint<Nodes>(), 0.25, 0.03);
  }
}

TEMPLATE_TEST_CASE("every proposal on every density is Bayes' rule", "", float, double) {
  using Space = hs::EuclideanSpace<TestType, 2>;
  check_every_proposal<hs::Gaussian<Space>>();
  check_every_proposal<hs::GaussianMixture<Space, 2>>();
  check_every_proposal<hs::Dirac<Space>>();
}

/// Has only what a `PartDensity` must, so that no proposal can reach a Gaussian in it.
struct Opaque : hs::Gaussian<hs::EuclideanSpace<double, 2>> {
  static Opaque from(const Gaussian& gaussian) { return {gaussian}; }
  void component() = delete;
};

struct ExactRule {
  static double update(Opaque& density, const auto& log_likelihood, hs::Random& random) {
    std::vector<hs::WeightedPoint<Opaque::Space>> points(100000);
    for (auto& [point, log_weight] : points)
      log_weight = log_likelihood(point = density.draw(random));
    density.refit(points);
    return hs::log_sum_exp(points, &hs::WeightedPoint<Opaque::Space>::log_weight) - std::log(1e5);
  }
};

TEST_CASE("a density that only draws and refits is updated by Bayes' rule too") {
  using Nodes = hs::ValueNodes<Opaque>;
  static_assert(!hs::MadeOfGaussians<Opaque>);
  // These draws are not in opposite pairs, and their mean errs by 0.03 of the update.
  check_against_kalman<Opaque>(hs::Stochastic<Nodes>({.draws = 100000}), 0.05, 0.1);
  check_against_kalman<Opaque>(hs::NodeByNode<ExactRule, Nodes>(), 0.05, 0.1);
}

TEST_CASE("sigma points leave a density as it is under a flat or an impossible likelihood") {
  using Density = hs::Gaussian<hs::RotationSpace<double>>;
  const double score = GENERATE(-3.0, hs::log_zero<double>, std::nan(""));
  auto sample = some_sample<Density>(1);
  const Density before = sample.parts[0];
  int calls = 0;
  const auto scorer = [&](int /*root*/, int /*node*/, const hs::Quat<double>& /*value*/) {
    ++calls;
    return score;
  };
  hs::SigmaPoint<hs::ValueNodes<Density>>()(0, scorer, std::span(&sample, 1), {0, 0, hs::Random()});
  CHECK(calls == 2 * 7);
  CHECK(hs::moments_agree(sample.parts[0], before, before.covariance, 1e-12));
  CHECK(std::exp(sample.log_weight) == Approx(score == -3 ? std::exp(-6.0) : 0));
}

}  // namespace proposal_test
