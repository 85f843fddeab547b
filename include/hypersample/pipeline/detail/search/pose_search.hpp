// The search for a pose in one frame, which starts the tracker and is the detector: a set whose
// transition is the round in hand, under any method's density and proposal.
#pragma once

#include <cmath>
#include <span>
#include <type_traits>

#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/pipeline/contracts.hpp"
#include "hypersample/pipeline/detail/search/annealed_rounds.hpp"
#include "hypersample/solver/pose_solver.hpp"

namespace hypersample {

/// `Prior` is a `PosePriorFor` its `Trial<Sample>`, which may add to the method's sample. The
/// scorers are bound by the caller, which changes them between rounds.
template <Method TheMethod, class Prior, int Count = dynamic, Executor TheExecutor = SerialExecutor>
class PoseSearch {
  using S = typename Prior::Scalar;
  static constexpr BodySize size = Prior::size;
  static constexpr int kept = Count == dynamic ? dynamic : 0;

 public:
  using Sample = typename Prior::template Trial<typename TheMethod::template Sample<S, size>>;

 private:
  using Rounds = std::conditional_t<MovesRoot<TheMethod>, SearchRounds<Sample, Prior>,
                                    AnnealedRounds<Sample, Prior, size>>;
  using Transition = TransitionUnder<Rounds, Sample, size, TheMethod>;
  using Proposal = decltype(std::declval<TheMethod>().template on_skeleton<S, size, kept>());

 public:
  explicit PoseSearch(const Prior& prior = {}, const TheMethod& method = {},
                      const TheExecutor& executor = {})
      : set(Transition::from(method, rounds(prior, method)),
            method.template on_skeleton<S, size, kept>(), executor) {}

  /// Runs a round. `solver` is for `GaussNewton`; any other proposal gets twice as many layers of
  /// annealing as it has iterations, from a spread of its widening.
  template <class Scorer>
  void operator()(const Skeleton<S>& skeleton, const Scorer& scorer, const Round<S>& round,
                  const GaussNewtonOptions& solver, Random random) {
    Rounds& rounds = set.transition();
    rounds.round = round;
    if constexpr (MovesRoot<TheMethod>) set.proposal().options = solver;
    const S evidence = set.step(skeleton, scorer, {0, random});
    rounds.log_evidence = evidence + (round.keeps ? rounds.log_evidence : 0);
    if constexpr (!MovesRoot<TheMethod>) {
      const int layers = 2 * solver.iterations;
      for (int layer = 0; layer < layers; ++layer) {
        const S left = 1 - static_cast<S>(layer + 1) / static_cast<S>(layers);
        rounds.spread = S(0.6) * std::pow(2 * max(static_cast<S>(solver.widening), S(4)), left);
        rounds.log_evidence = set.step(skeleton, scorer, {0, random.fork(2 + layer)});
      }
      rounds.spread = 0;
    }
  }

  /// The `best_evidence` that a round would end with. The samples stay as they are.
  template <class Scorer>
    requires MovesRoot<TheMethod>
  S probe(const Skeleton<S>& skeleton, const Scorer& scorer, const Round<S>& round,
          const GaussNewtonOptions& solver) {
    const S before = set.transition().log_evidence;
    (*this)(skeleton, scorer, round, solver, Random());
    const S evidence = best_evidence();
    set.undo();
    set.transition().log_evidence = before;
    return evidence;
  }

  Prior& prior() { return set.transition().prior; }
  [[nodiscard]] const Sample& best() const { return set.samples()[set.best()]; }
  /// The best sample's log weight, as it was before the weights were made to sum to one.
  [[nodiscard]] S best_evidence() const {
    return best().log_weight + set.transition().log_evidence;
  }

  HyperSampleSet<Sample, typename Transition::type, Proposal, void, Count, TheExecutor> set;

 private:
  static Rounds rounds(const Prior& prior, [[maybe_unused]] const TheMethod& method) {
    if constexpr (MovesRoot<TheMethod>) {
      return Rounds(prior);
    } else {
      return Rounds(prior, method);
    }
  }
};

}  // namespace hypersample
