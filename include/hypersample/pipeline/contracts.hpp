// What the tracker, the detector and the pose filter ask of a method. make_method.hpp makes them.
#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include "hypersample/inference/regressed.hpp"
#include "hypersample/likelihood/detail/lane_association.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/proposal/conjugate.hpp"

namespace hypersample {

/// A part density and a proposal, with their settings.
///   Density<Space>                 the part density
///   Sample<S, Size>                a hyper-sample of a skeleton
///   on_skeleton<S, Size, Kept>()   the proposal for those; see `GaussNewton` for `Kept`
///   Engine<Self, Body, Likelihood, Executor>
///                                  the tracker's composition, made from (method, likelihood,
///                                  executor)
template <class M>
concept Method =
    PartDensity<typename M::template Density<RotationSpace<float>>> && requires(const M& method) {
      typename M::template Sample<float, BodySize{}>;
      method.template on_skeleton<float, BodySize{}, dynamic>();
    };

/// Whether a method's proposal moves the root with the parts. Else that is left to the transition.
template <class M>
concept MovesRoot = HasFreeRoot<typename M::template Sample<float, BodySize{}>>;

/// A method whose densities are bound to each frame by its `experts`: see `ExpertsFor`.
template <class M>
concept HasExperts = requires(const M& method) { method.experts; };

/// A method's composition around its `HyperSampleSet`, which is its member `set`.
///   seed(skeleton, pose)                 puts every hyper-sample at a pose
///   advance(skeleton, scorer, step)      runs the set's step, or several, on one frame
///   summarise(skeleton, estimate)        fills in the pose and the joints' covariances
///   adapt(subject, scorer, step)         optional: refines the body on a tracked frame
///   coast(skeleton, step)                optional: repeats the last step without its evidence
///   validate(), reach                    optional: see `reach_of`
template <class Engine, class TheBody, class S = typename TheBody::Scalar>
concept EngineFor =
    requires(Engine& engine, const Skeleton<S>& skeleton, Estimate<S, TheBody::size>& estimate) {
      engine.set.samples();
      engine.set.likelihood();
      engine.seed(skeleton, estimate.pose);
      engine.summarise(skeleton, estimate);
    };

/// Says why a proposal cannot take a scorer of a skeleton.
template <class Proposal, class Scorer, class S>
void refuse() {
  constexpr bool closed = std::same_as<Proposal, Conjugate>;
  constexpr bool solves = requires(Proposal& proposal) { proposal.batch_of(0); };
  constexpr bool scores_parts = ScoresPartsOfPose<Scorer, S>;
  static_assert(!closed,
                "hs::Conjugate needs evidence that is Gaussian in a part's rotation, which this "
                "likelihood's is not: use hs::GaussNewton or hs::Stochastic");
  static_assert(closed || !solves || !scores_parts,
                "this likelihood only scores parts, and the default method needs residuals: "
                "pass hs::paper_method() as the method, or give the scorer `linearise`");
  static_assert(closed || scores_parts,
                "the scorer must take a PlacedPart for a sampling method, or have `linearise` "
                "for the default one, on the body's scalar: see likelihood/likelihood.hpp");
  static_assert(closed || solves || !scores_parts,
                "the proposal cannot be called with this scorer: see proposal/proposal.hpp");
}

/// `Transition` for a skeleton's samples under a method, and what to make it from.
template <class Transition, class Sample, BodySize Size, class TheMethod>
struct TransitionUnder {
  static_assert(!std::same_as<typename Sample::Density, RotationExperts<typename Sample::Scalar>>,
                "a GpExpertMixture needs a regressor to bind it to each frame: pass one to "
                "hs::make_method, such as hs::ViewExperts");
  using type = Transition;

  template <class Argument>
  static Argument&& from(const TheMethod& /*method*/, Argument&& argument) {
    return std::forward<Argument>(argument);
  }
};

template <class Transition, class Sample, BodySize Size, HasExperts TheMethod>
struct TransitionUnder<Transition, Sample, Size, TheMethod> {
  using type = Regressed<Transition, decltype(TheMethod::experts), Sample, Size>;

  template <class Argument>
  static type from(const TheMethod& method, Argument&& argument) {
    return {Transition(std::forward<Argument>(argument)), method.experts};
  }
};

}  // namespace hypersample
