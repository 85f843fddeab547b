// An executor on OpenMP's threads. Nothing else includes it: compile and link with OpenMP to use
// it.
#pragma once

#include <omp.h>

#include "hypersample/inference/executor.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

class OpenMpExecutor {
 public:
  OpenMpExecutor() = default;
  explicit OpenMpExecutor(int threads) : threads_(threads) {
    require(threads > 0, "an executor needs at least one thread");
  }

  [[nodiscard]] int workers() const { return threads_; }

  template <class Body>
  void operator()(int count, const Body& body) const {
#pragma omp parallel for num_threads(threads_) schedule(static)
    for (int index = 0; index < count; ++index) body(index, omp_get_thread_num());
  }

 private:
  int threads_ = omp_get_max_threads();
};

}  // namespace hypersample
