// A likelihood from a user's function of one placed part.
#pragma once

#include <concepts>
#include <utility>

#include "hypersample/likelihood/likelihood.hpp"

namespace hypersample {

/// One lane of a placed part.
template <class L>
PlacedPart<ScalarOf<L>> extract_part(const PlacedPart<L>& part, int lane) {
  return {
      part.skeleton, part.index, {extract(part.frame.axes, lane), extract(part.frame.pivot, lane)}};
}

/// `function(const PlacedPart<S>&, const Observation&)` returns a log-likelihood. With a threaded
/// executor it is called from several threads at once.
template <class Function>
class LambdaLikelihood {
 public:
  template <class Observation>
  struct Scorer {
    const Function* function;
    const Observation* observation;

    template <class L>
      requires std::invocable<const Function&, const PlacedPart<ScalarOf<L>>&, const Observation&>
    L operator()(const PlacedPart<L>& part) const {
      return make_lanes<L>([&](int lane) {
        return static_cast<ScalarOf<L>>((*function)(extract_part(part, lane), *observation));
      });
    }
    /// For the pose filter, whose function takes an output's index and a value of it for the part.
    template <std::floating_point S>
      requires std::invocable<const Function&, int, S, const Observation&>
    S operator()(int output, S value) const {
      return static_cast<S>((*function)(output, value, *observation));
    }
  };

  explicit LambdaLikelihood(Function function) : function_(std::move(function)) {}

  template <class Observation>
  [[nodiscard]] Scorer<Observation> bind(const Observation& observation) const {
    return {&function_, &observation};
  }

 private:
  Function function_;
};

}  // namespace hypersample
