// Measures any tracker on a take: its time per frame, and the memory that it holds.
#pragma once

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "benchmarks.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace bench {

/// A tracker on the generic body that has seen frame 0. One that cannot find the first pose by
/// itself is given the true joints.
template <class Likelihood, class Method, class Observation>
auto started_tracker(const Footage& footage, const Likelihood& likelihood, const Method& method,
                     const Observation& first) {
  using Tracker = decltype(hs::make_tracker(hs::human_body(), likelihood, method));
  auto tracker = std::make_unique<Tracker>(hs::make_tracker(hs::human_body(), likelihood, method));
  if constexpr (!hs::Locating<Likelihood>) tracker->start(footage.truth[0]);
  tracker->update(0, first);
  return tracker;
}

/// One iteration is one `update`. Each pass over the take has a new tracker, started untimed.
template <class Observation, class Likelihood, class Method>
void add_tracking(const char* name, const Footage& footage, const std::vector<Observation>& frames,
                  const Likelihood& likelihood, const Method& method) {
  add_benchmark(name, [&footage, &frames, likelihood, method](benchmark::State& state) {
    while (state.KeepRunningBatch(footage.frames() - 1)) {
      state.PauseTiming();
      const auto tracker = started_tracker(footage, likelihood, method, frames[0]);
      simulation::JointError error;
      state.ResumeTiming();
      for (int frame = 1; frame < footage.frames(); ++frame) {
        error.add(tracker->update(frame / footage.rate, frames[frame]), footage.truth[frame]);
      }
      report_error(state, error);
    }
  });
}

/// As glibc counts them, so that Eigen's allocations are included.
inline double live_heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Plays the take forwards and backwards, and reports the most that the tracker held between
/// frames, itself included: in a short run, and in one a hundred times as long.
template <class Observation, class Likelihood>
void add_memory(const char* name, const Footage& footage, const std::vector<Observation>& frames,
                const Likelihood& likelihood) {
  constexpr int short_run = 100;
  constexpr int long_run = 100 * short_run;
  add_benchmark(name, [&footage, &frames, likelihood](benchmark::State& state) {
    simulation::JointError error;
    const double before = live_heap_bytes();
    const auto tracker = started_tracker(footage, likelihood, hs::JointMethod<>{}, frames[0]);
    const int last = footage.frames() - 1;
    double short_peak = 0;
    double long_peak = 0;
    for (int step = 1; state.KeepRunning(); ++step) {
      const int frame = last - std::abs(last - step % (2 * last));
      error.add(tracker->update(step / footage.rate, frames[frame]), footage.truth[frame]);
      state.PauseTiming();
      long_peak = std::max(long_peak, live_heap_bytes() - before);
      if (step <= short_run) short_peak = long_peak;
      state.ResumeTiming();
    }
    report_error(state, error);
    state.counters["short_bytes"] = short_peak;
    state.counters["long_bytes"] = long_peak;
  })->Iterations(long_run);
}

}  // namespace bench
