// A weighted set of hyper-samples, and the one step function that every pipeline runs.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "hypersample/density/hyper_sample.hpp"
#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/inference/executor.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// The likelihood of a set that is handed its scorers ready bound.
struct BoundElsewhere {};

/// `TheSample` is a `HyperSample`, which names the root type and the part density. `Count` is the
/// capacity for samples. Between steps the weights sum to one.
template <class TheSample, class Transition, class Proposal, class Likelihood, int Count = dynamic,
          Executor TheExecutor = SerialExecutor>
class HyperSampleSet {
 public:
  using Sample = TheSample;
  using Scalar = typename Sample::Scalar;

  /// Each policy is made in place from its argument: the policy itself, or its options.
  template <class T = Transition, class P = Proposal, class L = Likelihood>
  HyperSampleSet(T&& transition, P&& proposal, L&& likelihood, TheExecutor executor = {})
      : transition_(std::forward<T>(transition)),
        proposal_(std::forward<P>(proposal)),
        likelihood_(std::forward<L>(likelihood)),
        executor_(std::move(executor)) {}

  /// Starts again from `count` copies of `sample`.
  void reset(int count, const Sample& sample = {}) {
    require(count > 0, "a set needs at least one sample");
    for (auto& generation : generations_) {
      generation.assign(count, sample);
      for (Sample& copy : generation) copy.log_weight = -std::log(static_cast<Scalar>(count));
    }
    ancestors_.assign(count, -1);
  }

  /// The scorer of one frame; see `bind_frame` for `hint`.
  template <class Observation, class Hint = std::nullptr_t>
    requires LikelihoodOf<Likelihood, Observation, Hint>
  auto bind(const Observation& observation, const Hint& hint = {}) {
    return bind_frame(likelihood_, observation, hint);
  }

  /// Transition, propose, weigh. Returns the log of the total weight before it is normalised.
  template <class Model, class Scorer>
    requires TransitionFor<Transition, Model, Sample> &&
             ProposalFor<Proposal, Model, Scorer, Sample>
  Scalar step(const Model& model, const Scorer& scorer, const Step& step) {
    require(!ancestors_.empty(), "reset the set before its first step");
    current_ = 1 - current_;
    const std::span<Sample> next = generations_[current_];
    transition_(model, previous(), next, std::span<int>(ancestors_),
                Step{step.interval, step.random.fork(0)});

    constexpr int width = Proposal::batch_size;
    const int batches = groups_for(size(), width);
    proposal_.prepare(model, batches, executor_.workers());
    executor_(batches, [&](int batch, int worker) {
      const auto samples = next.subspan(batch * width, std::min(width, size() - batch * width));
      proposal_(model, scorer, samples, Task{batch, worker, step.random.fork(1)});
    });

    return normalise_log_weights(next, &Sample::log_weight);
  }

  /// Takes back the last step, if the transition can. `previous()` is void until the next one.
  void undo()
    requires requires(Transition& transition) { transition.undo(); }
  {
    current_ = 1 - current_;
    transition_.undo();
  }

  [[nodiscard]] int size() const { return ancestors_.size(); }
  [[nodiscard]] std::span<const Sample> samples() const { return generations_[current_]; }
  [[nodiscard]] std::span<Sample> samples() { return generations_[current_]; }
  [[nodiscard]] int best() const { return heaviest(samples()); }
  /// The samples before the last step, and for each current sample its index among them.
  [[nodiscard]] std::span<const Sample> previous() const { return generations_[1 - current_]; }
  [[nodiscard]] std::span<const int> ancestors() const { return ancestors_; }

  Transition& transition() { return transition_; }
  Proposal& proposal() { return proposal_; }
  Likelihood& likelihood() { return likelihood_; }
  [[nodiscard]] const Transition& transition() const { return transition_; }
  [[nodiscard]] const Proposal& proposal() const { return proposal_; }
  [[nodiscard]] const Likelihood& likelihood() const { return likelihood_; }

 private:
  Transition transition_;
  Proposal proposal_;
  Likelihood likelihood_;
  [[no_unique_address]] TheExecutor executor_;
  std::array<Storage<Sample, Count>, 2> generations_;
  Storage<int, Count> ancestors_;
  int current_ = 0;
};

}  // namespace hypersample
