// The pose filter's composition: mixing over the experts, under any method that suits it.
#pragma once

#include <type_traits>
#include <utility>

#include "hypersample/inference/mixing.hpp"
#include "hypersample/pipeline/detail/filter/policies.hpp"
#include "hypersample/pipeline/make_method.hpp"

namespace hypersample {

/// `Added` is a likelihood beside the experts, or `void`.
template <class S, int Outputs, Method TheMethod, class Added>
class ForwardFilter {
  using Density = typename TheMethod::template Density<EuclideanSpace<S, 2>>;
  using Likelihood = std::conditional_t<std::is_void_v<Added>, ExpertLikelihood<S, Outputs>,
                                        ExpertsAndLikelihood<S, Outputs, Added>>;

  static auto proposal_of([[maybe_unused]] TheMethod method) {
    if constexpr (MovesRoot<TheMethod> ||
                  requires { requires std::same_as<decltype(method.proposal), Conjugate>; }) {
      return Conjugate{.evidence_weight = 0};  // the switch has counted that evidence
    } else {
      method.sampling.draws *= 32;  // six samples stand where a tracker has a hundred
      return method.on_nodes(ValueNodes<Density>{});
    }
  }
  using Proposal = decltype(proposal_of(std::declval<TheMethod>()));
  static constexpr bool exact = std::same_as<Proposal, Conjugate>;

  static_assert(!MovesRoot<TheMethod>,
                "hs::GaussNewton solves a skeleton, and the pose filter has none: use "
                "hs::Conjugate, or a sampling proposal");
  static_assert(
      MovesRoot<TheMethod> || !PointMass<Density>,
      "the pose filter keeps one sample per expert, too few for points: use hs::Gaussian");
  static_assert(MovesRoot<TheMethod> ||
                    !std::same_as<Density, GpExpertMixture<EuclideanSpace<S, 2>>>,
                "the experts are the pose filter's likelihood already: use hs::GaussianMixture");

 public:
  using Sample = HyperSample<int, Density, Outputs>;
  using Prediction = GpPrediction<S, Outputs>;

  template <class... Own>
  explicit ForwardFilter(const TheMethod& method, Own... added)
      : set(Mixing<S, leading_experts>{}, proposal_of(method), Likelihood{std::move(added)...}) {}

  void reset(const PoseDynamics<S>& dynamics, int experts) {
    set.reset(experts);
    for (Sample& sample : set.samples()) {
      sample.parts.resize(dynamics.outputs());
      for (int p = 0; p < dynamics.outputs(); ++p)
        sample.parts[p] = Density::from(dynamics.start(p));
    }
  }

  /// `measured` becomes what the frame has told each expert's sample, for the smoother.
  template <class... Observation>
  void step(const PoseDynamics<S>& dynamics, const Prediction& prediction, S tempering,
            Prediction& measured, const Observation&... observation) {
    measured = prediction;
    const ExpertSwitching<S, Outputs> model{&dynamics, &prediction, tempering,
                                            exact ? nullptr : &measured};
    const auto scorer = set.likelihood().bind(prediction, observation...);
    constexpr bool proposes = ProposalFor<Proposal, decltype(model), decltype(scorer), Sample>;
    static_assert(proposes,
                  "a closed form needs the experts alone, and a density that can be multiplied by "
                  "a LinearMeasurement: pass hs::make_method<hs::Gaussian, hs::Stochastic>()");
    if constexpr (proposes) weigh(model, scorer, Random().fork(frame_++));
    for (int k = 0; !exact && k < set.size(); ++k) {
      for (int p = 0; p < dynamics.outputs(); ++p) {
        divide(set.samples()[k].parts[p].moments(), prediction.experts[k], p, measured.experts[k]);
      }
    }
  }

  HyperSampleSet<Sample, Mixing<S, leading_experts>, Proposal, Likelihood, leading_experts> set;

 private:
  /// A few points reach only so far, and a frame may lie many deviations off. So a proposal that
  /// picks such points gets the evidence in instalments.
  template <class Model, class Scorer>
  void weigh(const Model& model, const Scorer& scorer, Random random) {
    constexpr int instalments = 8;
    const auto share = [&](int expert, int output, const Eigen::Vector2<S>& state) {
      return scorer(expert, output, state) / instalments;
    };
    if constexpr (ProposalFor<Proposal, Model, decltype(share), Sample> &&
                  !std::same_as<Proposal, Stochastic<ValueNodes<Density>>>) {
      set.step(model, share, {0, random});
      for (int k = 1; k < instalments; ++k) set.update(model, share, {0, random.fork(k)});
    } else {
      set.step(model, scorer, {0, random});
    }
  }

  /// Turns a predicted output into the measurement that takes it to the posterior. That is no
  /// vaguer than the expert alone.
  static void divide(const typename PoseDynamics<S>::State& posterior,
                     const ExpertPose<S, Outputs>& expert, int p, ExpertPose<S, Outputs>& pose) {
    const S before = pose.variance[p];
    const S after = max(posterior.covariance(0, 0), S(1e-3) * min(before, expert.variance[p]));
    pose.variance[p] = expert.variance[p];
    if (!(after > 0)) {
      pose.mean[p] = expert.mean[p];
      return;
    }
    pose.variance[p] = 1 / max(1 / after - 1 / before, 1 / expert.variance[p]);
    pose.mean[p] += (posterior.mean[0] - pose.mean[p]) * (1 + pose.variance[p] / before);
  }

  std::uint64_t frame_ = 0;
};

}  // namespace hypersample
