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
/// that each new sample stems from, or -1 for none.
template <class Transition, class Model, class Sample>
concept TransitionFor =
    requires(Transition& transition, const Model& model, std::span<const Sample> previous,
             std::span<Sample> next, std::span<int> ancestors,
             const Step& step) { transition(model, previous, next, ancestors, step); };

}  // namespace hypersample
