// Order statistics.
#pragma once

#include <algorithm>
#include <vector>

namespace hypersample {

/// The value that `share` of them, less than all, lie below. It reorders them; none may be NaN.
template <class S>
S quantile(std::vector<S>& values, double share) {
  const auto at = values.begin() + static_cast<int>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace hypersample
