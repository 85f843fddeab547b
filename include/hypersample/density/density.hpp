// The part-density concept.
#pragma once

#include "hypersample/density/spaces.hpp"

namespace hypersample {

template <class Density>
concept PartDensity = StateSpace<typename Density::Space>;

}  // namespace hypersample
