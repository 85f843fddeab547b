// Methods for `make_tracker` that only score parts, and so work with any likelihood: the tracker of
// Daubney et al., section 5, and its two baselines. docs/options.md lists the settings.
#pragma once

#include <utility>

#include "hypersample/density/dirac.hpp"
#include "hypersample/density/gaussian_mixture.hpp"
#include "hypersample/pipeline/detail/tracker/sampling_engine.hpp"

namespace hypersample {

/// `Proposal` is `SigmaPoint` or `Stochastic`, and `Density` is `Gaussian`, `GaussianMixture` or
/// `Dirac`. `Capacity` bounds `samples`, to hold them in place.
template <template <class> class Proposal, template <class> class Density, int Capacity = dynamic>
struct SamplingMethod : SamplingSettings {
  template <class TheBody, class Likelihood, class TheExecutor>
  [[nodiscard]] auto build(Likelihood likelihood, TheExecutor executor) const {
    using Nodes = SkeletonNodes<Density<RotationSpace<typename TheBody::Scalar>>, TheBody::size>;
    return SamplingEngine<Proposal<Nodes>, TheBody::size, Likelihood, Capacity, TheExecutor>(
        *this, std::move(likelihood), std::move(executor));
  }
};

/// Section 5, with settings that track.
template <template <class> class Proposal = SigmaPoint, template <class> class Density = Gaussian,
          int Capacity = dynamic>
SamplingMethod<Proposal, Density, Capacity> paper_method() {
  return {
      {.samples = 114,
       .momentum = 0.85,
       .annealing = {.survival = 0.3},
       .diffusion =
           {.root_move = 2.2, .root_turn = 3, .part_turn = 2, .least_turn = 0.02, .growth = 0.7},
       .joints = {.conditional_weight = 1},
       .sampling = {.draws = 8, .kept_spread = 0.1}}};
}

/// Section 5 with the paper's own settings. Its likelihood is `printed_overlap`.
template <int Capacity = dynamic>
SamplingMethod<SigmaPoint, Gaussian, Capacity> printed_method() {
  return {{.samples = 114,
           .output = PointEstimate::best,
           .annealing = {.survival = 0.01, .period = 1, .greatest_exponent = 1000},
           .joints = {.conditional_weight = 1, .limit_softness = 0.01}}};
}

/// The sequential importance resampling filter.
template <int Capacity = dynamic>
SamplingMethod<Stochastic, Dirac, Capacity> sir_method() {
  return {
      {.samples = 800,
       .momentum = 0.9,
       .annealing = {.survival = 0.01},
       .diffusion =
           {.root_move = 2.2, .root_turn = 2, .part_turn = 1.3, .least_turn = 0.01, .growth = 0.8},
       .joints = {.conditional_weight = 1}}};
}

/// The annealed particle filter of Deutscher and Reid.
template <int Capacity = dynamic>
SamplingMethod<Stochastic, Dirac, Capacity> apf_method() {
  return {{.samples = 160,
           .layers = 5,
           .layer_spread = 0.75,
           .momentum = 0.85,
           .annealing = {.survival = 0.12},
           .diffusion = {.root_move = 1.8,
                         .root_turn = 1.5,
                         .part_turn = 1.6,
                         .least_turn = 0.012,
                         .growth = 0.7},
           .joints = {.conditional_weight = 0.5}}};
}

}  // namespace hypersample
