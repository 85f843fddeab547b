// The transition concept: where the next set of hyper-samples comes from.
#pragma once

#include <span>

#include "hypersample/math/random.hpp"

namespace hypersample {

/// What one step of a set is given beside the observation.
struct Step {
  double interval = 0;  ///< seconds since the last observation
  Random random;        ///< keyed by the seed and the frame
};

/// The call fills `next`, with prior log weights, and `ancestors`, with the index in `previous`
/// that each new sample stems from, or -1 for none. A transition may add:
///   plan(previous)       a `Plan`, to change the set's size
///   look(model, scorer)  called first, for one that the frame drives
///   undo()               forgets the last call, if it remembers any
template <class Transition, class Model, class Sample>
concept TransitionFor =
    requires(Transition& transition, const Model& model, std::span<const Sample> previous,
             std::span<Sample> next, std::span<int> ancestors,
             const Step& step) { transition(model, previous, next, ancestors, step); };

struct Plan {
  int size = 0;     ///< of the next set
  int settled = 0;  ///< so many, from the first on, have their evidence and skip the proposal
};

template <class Transition, class Sample>
Plan plan_of(const Transition& transition, std::span<const Sample> previous) {
  if constexpr (requires { transition.plan(previous); }) {
    return transition.plan(previous);
  } else {
    return {static_cast<int>(previous.size())};
  }
}

}  // namespace hypersample
