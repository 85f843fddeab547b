// The proposal concept: how one frame updates the densities of hyper-samples.
#pragma once

#include <concepts>
#include <span>

#include "hypersample/math/random.hpp"

namespace hypersample {

/// One call of a proposal. Calls with different `worker`s may run at the same time.
struct Task {
  int batch = 0;   ///< covers the samples from `batch * Proposal::batch_size` on
  int worker = 0;  ///< below the count that `prepare` was given
  Random random;   ///< this step's stream, to be forked by the sample's index
};

/// `prepare(model, batches, workers)` sizes any workspace. The call then updates up to
/// `batch_size` samples in place and adds each one's log evidence to its log weight. `model` is
/// whatever the policies of a pipeline share, such as a `Skeleton`.
template <class Proposal, class Model, class Scorer, class Sample>
concept ProposalFor = requires(Proposal& proposal, const Model& model, const Scorer& scorer,
                               std::span<Sample> batch, const Task& task) {
  { Proposal::batch_size } -> std::convertible_to<int>;
  proposal.prepare(model, 1, 1);
  proposal(model, scorer, batch, task);
};

}  // namespace hypersample
