// A weighted set of hyper-samples, and the one step function that every pipeline runs.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "hypersample/density/hyper_sample.hpp"
#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/inference/executor.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/likelihood/likelihood.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// `TheSample` is a `HyperSample`, which names the root type and the part density. `Count` is the
/// capacity for samples. Between steps the weights sum to one. A step takes any scorer, so a set
/// need not hold a likelihood of its own.
template <class TheSample, class Transition, class Proposal, class Likelihood = void,
          int Count = dynamic, Executor TheExecutor = SerialExecutor>
class HyperSampleSet {
 public:
  using Sample = TheSample;
  using Scalar = typename Sample::Scalar;
  using Held = std::conditional_t<std::is_void_v<Likelihood>, std::monostate, Likelihood>;

  /// Each policy is made in place from its argument: the policy itself, or its options.
  template <class T = Transition, class P = Proposal, class L = Held>
    requires(!std::is_void_v<Likelihood>)
  HyperSampleSet(T&& transition, P&& proposal, L&& likelihood, TheExecutor executor = {})
      : transition_(std::forward<T>(transition)),
        proposal_(std::forward<P>(proposal)),
        likelihood_(std::forward<L>(likelihood)),
        executor_(std::move(executor)) {}
  template <class T = Transition, class P = Proposal>
    requires std::is_void_v<Likelihood>
  HyperSampleSet(T&& transition, P&& proposal, TheExecutor executor = {})
      : transition_(std::forward<T>(transition)),
        proposal_(std::forward<P>(proposal)),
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

  /// Makes room for steps of up to `count` samples, whose transition plans its own.
  template <class Model>
  void reserve(const Model& model, int count) {
    for (auto& generation : generations_) generation.resize(count);
    ancestors_.resize(count);
    proposal_.prepare(model, groups_for(count, Proposal::batch_size), executor_.workers());
  }

  /// The scorer of one frame; see `bind_frame` for `hint`.
  template <class Observation, class Hint = std::nullptr_t>
    requires LikelihoodOf<Held, Observation, Hint>
  auto bind(const Observation& observation, const Hint& hint = {}) {
    return bind_frame(likelihood_, observation, hint);
  }

  /// Transition, propose, weigh. Returns the log of the total weight before it is normalised.
  template <class Model, class Scorer>
    requires TransitionFor<Transition, Model, Sample> &&
             ProposalFor<Proposal, Model, Scorer, Sample>
  Scalar step(const Model& model, const Scorer& scorer, const Step& step) {
    if constexpr (requires { transition_.look(model, scorer); }) transition_.look(model, scorer);
    current_ = 1 - current_;
    const auto [count, settled] = plan_of(transition_, previous());
    require(count > 0, "reset the set before its first step");
    generations_[current_].resize(count);
    ancestors_.resize(count);
    transition_(model, previous(), samples(), std::span<int>(ancestors_),
                Step{step.interval, step.random.fork(0)});
    return update(model, scorer, step, settled);
  }

  /// A step without its transition: more evidence on the samples from `first` on.
  template <class Model, class Scorer>
    requires ProposalFor<Proposal, Model, Scorer, Sample>
  Scalar update(const Model& model, const Scorer& scorer, const Step& step, int first = 0) {
    constexpr int width = Proposal::batch_size;
    const int batches = groups_for(size() - first, width);
    proposal_.prepare(model, batches, executor_.workers());
    executor_(batches, [&](int batch, int worker) {
      const int from = first + batch * width;
      proposal_(model, scorer, samples().subspan(from, std::min(width, size() - from)),
                Task{batch, worker, step.random.fork(1)});
    });
    return normalise_log_weights(samples(), &Sample::log_weight);
  }

  /// Takes back the last step. `previous()` and `ancestors()` are void until the next one.
  void undo() {
    current_ = 1 - current_;
    if constexpr (requires { transition_.undo(); }) transition_.undo();
  }

  [[nodiscard]] int size() const { return generations_[current_].size(); }
  [[nodiscard]] std::span<const Sample> samples() const { return generations_[current_]; }
  [[nodiscard]] std::span<Sample> samples() { return generations_[current_]; }
  [[nodiscard]] int best() const { return heaviest(samples()); }
  /// The samples before the last step, and for each current sample its index among them.
  [[nodiscard]] std::span<const Sample> previous() const { return generations_[1 - current_]; }
  [[nodiscard]] std::span<const int> ancestors() const { return ancestors_; }

  Transition& transition() { return transition_; }
  Proposal& proposal() { return proposal_; }
  Held& likelihood() { return likelihood_; }
  [[nodiscard]] const Transition& transition() const { return transition_; }
  [[nodiscard]] const Proposal& proposal() const { return proposal_; }
  [[nodiscard]] const Held& likelihood() const { return likelihood_; }

 private:
  Transition transition_;
  Proposal proposal_;
  [[no_unique_address]] Held likelihood_;
  [[no_unique_address]] TheExecutor executor_;
  std::array<Storage<Sample, Count>, 2> generations_;
  Storage<int, Count> ancestors_;
  int current_ = 0;
};

}  // namespace hypersample
