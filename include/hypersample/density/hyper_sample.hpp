// One slice of a posterior: a fixed root, and a density for every part given that root.
#pragma once

#include "hypersample/density/density.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// Equations 2 to 5 of Daubney et al. On a skeleton, whose part 0 is the root, `parts[k]` is the
/// density of part k + 1, unless the densities are over whole limbs.
template <class TheRoot, PartDensity TheDensity, int Parts = dynamic>
struct HyperSample {
  using Root = TheRoot;
  using Density = TheDensity;
  using Scalar = typename Density::Space::Scalar;

  Root root{};
  Storage<Density, Parts> parts;
  Scalar log_weight = 0;
};

}  // namespace hypersample
