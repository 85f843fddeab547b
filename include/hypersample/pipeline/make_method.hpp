// One spelling of a density and a proposal, for the tracker, the detector and the pose filter.
#pragma once

#include <concepts>
#include <utility>

#include "hypersample/pipeline/joint_method.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/proposal/conjugate.hpp"
#include "hypersample/proposal/value_nodes.hpp"

namespace hypersample {

template <Method Base, class Experts>
struct RegressedMethod : Base {
  Experts experts;
};

namespace detail {

template <Method Base>
Base with_experts(const Base& method) {
  return method;
}

template <Method Base, class Experts>
auto with_experts(const Base& method, Experts experts) {
  constexpr bool binds =
      std::same_as<typename Base::template Density<RotationSpace<float>>, RotationExperts<float>>;
  static_assert(binds, "experts give a mixture: name hs::GpExpertMixture as the density");
  if constexpr (binds) {
    return RegressedMethod<Base, Experts>{method, std::move(experts)};
  } else {
    return method;
  }
}

/// Points need an annealed filter's layers; densities with a spread do without.
template <template <class> class Density>
SamplingSettings sampling_settings() {
  return PointMass<Density<RotationSpace<float>>> ? annealed_settings : paper_settings;
}

}  // namespace detail

/// `Proposal` is `GaussNewton`, `SigmaPoint` or `Stochastic`. A `GpExpertMixture` takes its experts
/// as the argument: see `ExpertsFor`. docs/extending.md has the table of what goes with what.
template <template <class> class Density, template <class> class Proposal, class... Experts>
auto make_method(Experts... experts) {
  if constexpr (requires { requires std::same_as<Proposal<float>, GaussNewton<float>>; }) {
    return detail::with_experts(JointMethod<8, NativeLanes, Density>{}, std::move(experts)...);
  } else if constexpr (requires { typename Proposal<ValueNodes<Density<RotationSpace<float>>>>; }) {
    return detail::with_experts(
        SamplingMethod<Proposal, Density>{detail::sampling_settings<Density>()},
        std::move(experts)...);
  } else {
    static_assert(MadeOfGaussians<Density<RotationSpace<float>>>,
                  "sigma points need a density that is made of Gaussians: use hs::Stochastic");
    return make_method<Density, Stochastic>(std::move(experts)...);
  }
}

/// `Proposal` is a plain type: `Conjugate`, or yours, as a `RuleFor` or a `ProposalFor`. Its
/// settings are in the method's `proposal`.
template <template <class> class Density, class Proposal, class... Experts>
auto make_method(Experts... experts) {
  return detail::with_experts(MethodOf<Proposal, Density>{detail::sampling_settings<Density>()},
                              std::move(experts)...);
}

}  // namespace hypersample
