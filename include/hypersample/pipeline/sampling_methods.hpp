// Methods that only score parts, and so work with any likelihood: the tracker of
// Daubney et al., section 5, and its two baselines. docs/options.md lists the settings.
#pragma once

#include <utility>

#include "hypersample/density/dirac.hpp"
#include "hypersample/density/gaussian_mixture.hpp"
#include "hypersample/pipeline/detail/tracker/sampling_engine.hpp"
#include "hypersample/proposal/node_by_node.hpp"

namespace hypersample {

/// What the `Method`s share whose proposal updates one node at a time. `Capacity` bounds a
/// tracker's `samples`, to hold them in place.
template <template <class> class TheDensity, int Capacity>
struct NodeMethod {
  static constexpr int capacity = Capacity;
  template <class Space>
  using Density = TheDensity<Space>;
  template <class S, BodySize Size>
  using Sample = RootedSample<S, Size, Density<RotationSpace<S>>>;
  template <class Self, class TheBody, class Likelihood, class TheExecutor>
  using Engine = SamplingEngine<Self, TheBody, Likelihood, TheExecutor>;
};

/// `Proposal` is `SigmaPoint` or `Stochastic`.
template <template <class> class Proposal, template <class> class TheDensity,
          int Capacity = dynamic>
struct SamplingMethod : SamplingSettings, NodeMethod<TheDensity, Capacity> {
  // NOLINTNEXTLINE(*-explicit-*)
  SamplingMethod(const SamplingSettings& settings = {}) : SamplingSettings(settings) {}

  template <class Nodes>
  [[nodiscard]] Proposal<Nodes> on_nodes(const Nodes& nodes) const {
    return Proposal<Nodes>(sampling, nodes);
  }
  template <class S, BodySize Size, int /*Kept*/>
  [[nodiscard]] auto on_skeleton() const {
    return on_nodes(SkeletonNodes<TheDensity<RotationSpace<S>>, Size>(joints));
  }
};

/// `Proposal` is a `RuleFor` the density, or a whole proposal as `Conjugate` is.
template <class Proposal, template <class> class TheDensity>
struct MethodOf : SamplingSettings, NodeMethod<TheDensity, dynamic> {
  explicit MethodOf(const SamplingSettings& settings = {}) : SamplingSettings(settings) {}

  Proposal proposal{};

  template <class Nodes>
  [[nodiscard]] auto on_nodes([[maybe_unused]] const Nodes& nodes) const {
    constexpr bool whole = requires { Proposal::batch_size; };
    static_assert(whole || RuleFor<Proposal, typename Nodes::Density>,
                  "a proposal needs a const `update(density, log_likelihood, random)` that takes "
                  "this density and returns its log evidence: see proposal/node_by_node.hpp");
    if constexpr (RuleFor<Proposal, typename Nodes::Density>) {
      return NodeByNode<Proposal, Nodes>(proposal, nodes);
    } else {
      return proposal;
    }
  }
  template <class S, BodySize Size, int /*Kept*/>
  [[nodiscard]] auto on_skeleton() const {
    return on_nodes(SkeletonNodes<TheDensity<RotationSpace<S>>, Size, S>(joints));
  }
};

inline constexpr SamplingSettings paper_settings{.samples = 114,
                                                 .momentum = 0.85,
                                                 .annealing = {.survival = 0.3},
                                                 .diffusion = {.root_move = 2.2,
                                                               .root_turn = 3,
                                                               .part_turn = 2,
                                                               .least_turn = 0.02,
                                                               .growth = 0.7},
                                                 .joints = {.conditional_weight = 1},
                                                 .sampling = {.draws = 8, .kept_spread = 0.1}};

inline constexpr SamplingSettings annealed_settings{.samples = 160,
                                                    .layers = 5,
                                                    .layer_spread = 0.75,
                                                    .momentum = 0.85,
                                                    .annealing = {.survival = 0.12},
                                                    .diffusion = {.root_move = 1.8,
                                                                  .root_turn = 1.5,
                                                                  .part_turn = 1.6,
                                                                  .least_turn = 0.012,
                                                                  .growth = 0.7},
                                                    .joints = {.conditional_weight = 0.5}};

/// Section 5, with settings that track.
template <template <class> class Proposal = SigmaPoint, template <class> class Density = Gaussian,
          int Capacity = dynamic>
SamplingMethod<Proposal, Density, Capacity> paper_method() {
  return {paper_settings};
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
  return {annealed_settings};
}

}  // namespace hypersample
