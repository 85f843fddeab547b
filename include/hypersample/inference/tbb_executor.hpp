// An executor on oneTBB's threads. Nothing else includes it: link with TBB to use it.
#pragma once

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "hypersample/inference/executor.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

/// Runs in the caller's arena. A worker is a task and not a thread, so that a body may itself use
/// TBB without meeting its own workspace.
class TbbExecutor {
 public:
  TbbExecutor() = default;
  explicit TbbExecutor(int workers) : workers_(workers) {
    require(workers > 0, "an executor needs at least one worker");
  }

  [[nodiscard]] int workers() const { return workers_; }

  template <class Body>
  void operator()(int count, const Body& body) const {
    tbb::parallel_for(0, std::min(count, workers_), [&](int worker) {
      for (int index = worker; index < count; index += workers_) body(index, worker);
    });
  }

 private:
  int workers_ = tbb::this_task_arena::max_concurrency();
};

}  // namespace hypersample
