// Any density, for the policies that reckon in Gaussians.
#pragma once

#include <algorithm>

#include "hypersample/density/gaussian.hpp"

namespace hypersample {

/// A density that lists its `components` as `GaussianMixture` does.
template <class Density>
concept MixtureOfGaussians = MadeOfGaussians<Density> && requires(const Density& density) {
  Density::capacity;
  density.components[0].log_weight;
  density.components[0].gaussian;
};

/// A mixture's heaviest component, or any other density's moments.
template <class Density>
Gaussian<typename Density::Space> leading_gaussian(const Density& density) {
  if constexpr (MixtureOfGaussians<Density>) {
    return std::ranges::max_element(density.components, {}, &Density::Component::log_weight)
        ->gaussian;
  } else {
    return density.moments();
  }
}

/// Calls `edit(gaussian)` on each component, or on the moments of a density that has none.
template <class Density, class Edit>
void edit_gaussians(Density& density, Edit edit) {
  if constexpr (MadeOfGaussians<Density>) {
    for (int k = 0; k < density.component_count(); ++k) edit(density.component(k));
  } else {
    Gaussian<typename Density::Space> moments = density.moments();
    edit(moments);
    density = Density::from(moments);
  }
}

/// Brings a mixture to this many live components, and leaves any other density as it is.
template <class Density>
void renew_components(Density& density, int count, Random& random) {
  constexpr auto least_weight = static_cast<typename Density::Space::Scalar>(0.05);
  if constexpr (requires { density.renew(count, least_weight, random); }) {
    density.renew(count, least_weight, random);
  }
}

}  // namespace hypersample
