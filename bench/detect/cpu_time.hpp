// The time that the process spends on some work.
#pragma once

#include <ctime>

namespace bench {

/// Milliseconds of CPU time.
template <class Work>
double time_of(Work work) {
  const std::clock_t start = std::clock();
  work();
  return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace bench
