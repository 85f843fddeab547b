// A likelihood from a user's function of one placed part.
#pragma once

#include <concepts>
#include <utility>

#include "hypersample/likelihood/likelihood.hpp"

namespace hypersample {

/// Runs `function`, which takes a `PlacedPart` of scalars, on each lane of `part`.
template <class L, class Function>
L score_each_lane(const PlacedPart<L>& part, const Function& function) {
  return make_lanes<L>([&](int lane) {
    const Frame<ScalarOf<L>> frame{extract(part.frame.axes, lane), extract(part.frame.pivot, lane)};
    return static_cast<ScalarOf<L>>(
        function(PlacedPart<ScalarOf<L>>{part.skeleton, part.index, frame}));
  });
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
      return score_each_lane(part,
                             [this](const auto& one) { return (*function)(one, *observation); });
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
