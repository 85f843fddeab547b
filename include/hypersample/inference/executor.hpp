// Executors run the loop over batches of hyper-samples.
#pragma once

#include <concepts>

namespace hypersample {

/// `executor(count, body)` calls `body(index, worker)` once per index below `count` and returns
/// when all are done. Calls that overlap in time get different workers, all below `workers()`.
template <class E>
concept Executor = requires(const E& executor, void (*body)(int, int)) {
  { executor.workers() } -> std::convertible_to<int>;
  executor(1, body);
};

struct SerialExecutor {
  static constexpr int workers() { return 1; }

  template <class Body>
  void operator()(int count, const Body& body) const {
    for (int index = 0; index < count; ++index) body(index, 0);
  }
};

}  // namespace hypersample
