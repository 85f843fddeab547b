// A weighted median that needs no memory.
#pragma once

#include <limits>
#include <optional>
#include <vector>

namespace hypersample {

/// Of the finite values above `floor` that `each(visit)` passes to `visit(value, weight)`. Each
/// value inside a bracket narrows it, so `each` is called about 2 ln n times.
template <class S, class Each>
std::optional<S> weighted_median(Each each, S floor) {
  constexpr S none = std::numeric_limits<S>::infinity();
  S low = floor;
  S high = none;
  each([&](S candidate, S /*weight*/) {
    if (!(candidate > low && candidate < high)) return;
    S balance = 0;
    each([&](S value, S weight) {
      if (value > floor && value < none) balance += value <= candidate ? weight : -weight;
    });
    (balance > 0 ? high : low) = candidate;
  });
  return high < none ? std::optional(high) : std::nullopt;
}

/// The same, of the positive values: ratios of lengths, say.
template <class S, class Each>
std::optional<S> median_ratio(Each each) {
  return weighted_median(each, S(0));
}

/// Of finite values that count alike.
template <class S>
std::optional<S> median(const std::vector<S>& values) {
  const auto each = [&](auto visit) {
    for (const S value : values) visit(value, S(1));
  };
  return weighted_median(each, -std::numeric_limits<S>::infinity());
}

}  // namespace hypersample
