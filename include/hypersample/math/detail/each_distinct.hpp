// Lanes that choose different items of a list take turns.
#pragma once

#include <bit>

#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// Calls `visit(index, the lanes that hold it)` for each value among the lanes.
template <class L, class Visit>
void each_distinct(const L& indices, Visit visit) {
  for (unsigned left = (1U << lane_count<L>)-1; left != 0;) {
    const ScalarOf<L> index = get_lane(indices, std::countr_zero(left));
    const MaskOf<L> holders = indices == L(index);
    left &= ~to_bits(holders);
    visit(static_cast<int>(index), holders);
  }
}

}  // namespace hypersample
