// Measures any tracker on a take: its time per frame, and its error.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "benchmarks.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace bench {

template <class Tracker>
auto on_heap(Tracker tracker) {
  return std::make_unique<Tracker>(std::move(tracker));
}

/// A tracker on the generic body that has seen frame 0. One that cannot find the first pose by
/// itself is given the true joints.
template <class Likelihood, class Method, class Observation>
auto started_tracker(const Footage& footage, const Likelihood& likelihood, const Method& method,
                     const Observation& first) {
  auto tracker = on_heap(hs::make_tracker(hs::human_body(), likelihood, method));
  if constexpr (!hs::Locating<Likelihood>) tracker->start(footage.truth[0]);
  tracker->update(0, first);
  return tracker;
}

/// One iteration is one `update`. Each pass over the take has a new tracker, started untimed.
template <class Observation, class Likelihood, class Method>
auto* add_tracking(const std::string& name, const Footage& footage,
                   const std::vector<Observation>& frames, const Likelihood& likelihood,
                   const Method& method) {
  return hs::add_measurement(
      name, [&footage, &frames, likelihood, method](benchmark::State& state) {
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

}  // namespace bench
