// The laws of a proposal, for testing a type of your own.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/density/laws.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// Checks what `HyperSampleSet` relies on, and names the first law that is broken. `sample` must
/// have a positive likelihood, and `other` is any different sample.
template <class Proposal, class Model, class Scorer, class Sample>
  requires ProposalFor<Proposal, Model, Scorer, Sample>
Error check_proposal_laws(Proposal proposal, const Model& model, const Scorer& scorer,
                          const Sample& sample, const Sample& other) {
  using S = typename Sample::Scalar;
  using Space = typename Sample::Density::Space;
  constexpr int width = Proposal::batch_size;
  proposal.prepare(model, 1, 2);
  const auto run = [&](const Sample& first, const Sample& rest, int count, int worker) {
    std::vector<Sample> batch(count, rest);
    batch[0] = first;
    proposal(model, scorer, std::span<Sample>(batch), Task{0, worker, Random(1)});
    return batch[0];
  };
  const Sample expected = run(sample, sample, width, 0);
  const auto matches = [&](const Sample& result, S shift) {
    const auto same = [](const auto& a, const auto& b) {
      const Covariance<Space> scale = a.moments().covariance + Covariance<Space>::Identity();
      return moments_agree<Space>(a.moments(), b.moments(), scale, 1e-5);
    };
    const S gap = abs(result.log_weight - shift - expected.log_weight);
    return gap <= S(1e-4) * (1 + abs(expected.log_weight)) &&
           std::ranges::equal(result.parts, expected.parts, same);
  };

  if (!std::isfinite(expected.log_weight)) return {"the log weight is not finite"};
  if (expected.parts.size() != sample.parts.size()) return {"the number of nodes changes"};
  run(other, other, width, 0);
  if (!matches(run(sample, sample, width, 0), 0)) return {"a result depends on earlier calls"};
  if (!matches(run(sample, sample, width, 1), 0)) return {"a result depends on the worker"};
  if (!matches(run(sample, other, width, 0), 0)) return {"a result depends on other samples"};
  if (!matches(run(sample, other, 1, 0), 0)) return {"a result depends on the batch's size"};
  Sample heavier = sample;
  heavier.log_weight += 2;
  if (!matches(run(heavier, sample, width, 0), 2)) return {"evidence is not added to the weight"};
  return {};
}

}  // namespace hypersample
