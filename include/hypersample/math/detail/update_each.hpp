// Runs a kernel that is written on lanes over whole arrays.
#pragma once

#include <cstddef>
#include <type_traits>

#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// `values[i] = function(values[i], others[i]...)`, for contiguous arrays of one size. `function`
/// is given lanes, and scalars for the rest. Unlike with Eigen's arrays, which of the two a value
/// gets, and so its last digit, does not depend on its address.
template <class Values, class Function, class... Others>
void update_each(Values&& values, Function function, const Others&... others) {
  auto* const own = values.data();
  using S = std::remove_cvref_t<decltype(*own)>;
#ifdef __AVX512F__
  using L = Lanes<S, 64 / sizeof(S)>;
#else
  using L = NativeLanes<S>;
#endif
  const auto size = static_cast<std::ptrdiff_t>(values.size());
  const std::ptrdiff_t whole = size - size % lane_count<L>;
  for (std::ptrdiff_t i = 0; i < whole; i += lane_count<L>) {
    store_lanes<L>(own + i, function(load_lanes<L>(own + i), load_lanes<L>(others.data() + i)...));
  }
  for (std::ptrdiff_t i = whole; i < size; ++i) own[i] = function(own[i], others.data()[i]...);
}

}  // namespace hypersample
