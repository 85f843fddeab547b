// Arithmetic on weights kept as logarithms. A NaN counts as a weight of zero.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ranges>
#include <type_traits>

namespace hypersample {

template <class S>
inline constexpr S log_zero = -std::numeric_limits<S>::infinity();

/// The logarithm of the sum of the weights; `of` gives an item's log weight.
template <std::ranges::range Items, class Of = std::identity>
auto log_sum_exp(const Items& items, Of of = {}) {
  using S = std::remove_cvref_t<decltype(std::invoke(of, *std::ranges::begin(items)))>;
  S top = log_zero<S>;
  for (const auto& item : items) top = std::max(top, std::invoke(of, item));
  if (!std::isfinite(top)) return top;
  S sum = 0;
  for (const auto& item : items) {
    if (std::invoke(of, item) > log_zero<S>) sum += std::exp(std::invoke(of, item) - top);
  }
  return top + std::log(sum);
}

/// Makes the weights sum to one, or equal if they have no finite sum. Returns the log of that sum.
template <std::ranges::range Items, class Of = std::identity>
auto normalise_log_weights(Items&& items, Of of = {}) {
  const auto total = log_sum_exp(items, of);
  using S = std::remove_const_t<decltype(total)>;
  for (auto& item : items) {
    S& weight = std::invoke(of, item);
    if (std::isfinite(total)) {
      weight = std::isnan(weight) ? log_zero<S> : weight - total;
    } else {
      weight = -std::log(static_cast<S>(std::ranges::size(items)));
    }
  }
  return total;
}

}  // namespace hypersample
