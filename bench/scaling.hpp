// How a tracker's time and memory grow with one size. Rows are `scale/TRACKER/AXIS/SIZE`.
#pragma once

#include <malloc.h>

#include <cstdlib>
#include <string>

#include "tracking.hpp"

namespace bench {

/// As glibc counts them, so that Eigen's allocations are included.
inline double live_heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Plays `frames` forwards and backwards, an `update` an iteration, to a tracker on the heap that
/// `start()` makes and shows the first. `assess(estimate, frame)` sees every result.
template <class Observation, class Start, class Assess>
void measure_growth(benchmark::State& state, const std::vector<Observation>& frames, Start start,
                    Assess assess) {
  const double before = live_heap_bytes();
  const auto tracker = start();
  const auto last = static_cast<int>(frames.size()) - 1;
  for (int step = 1; state.KeepRunning(); ++step) {
    const int frame = last - std::abs(last - step % (2 * last));
    assess(tracker->update(step / 60.0, frames[frame]), frame);
  }
  const double held = live_heap_bytes() - before;
  state.counters["bytes"] = held;
  state.counters["frames"] = static_cast<double>(state.iterations());
}

inline auto* add_growth(const std::string& axis, int size, int updates,
                        const hs::Measurement& measure) {
  return hs::add_measurement("scale/" + axis + "/" + std::to_string(size), measure)
      ->Iterations(updates);
}

/// The human preset on a simulated clip, which is made when its row runs. `likelihood_of(footage)`
/// suits the footage's member `frames`.
template <class Observation, class LikelihoodOf, class Method>
auto human_growth(const simulation::TakeOptions& options, int clip,
                  std::vector<Observation> Footage::* frames, LikelihoodOf likelihood_of,
                  const Method& method) {
  return [=](benchmark::State& state) {
    const Footage footage = simulate_footage(options, clip);
    simulation::JointError error;
    measure_growth(
        state, footage.*frames,
        [&] {
          return started_tracker(footage, likelihood_of(footage), method, (footage.*frames)[0]);
        },
        [&](const auto& estimate, int frame) { error.add(estimate, footage.truth[frame]); });
    report_error(state, error);
  };
}

/// The default method over cameras and frames.
template <class Observation, class LikelihoodOf>
void add_default_growth(const std::string& name, std::vector<Observation> Footage::* frames,
                        LikelihoodOf likelihood_of, int updates) {
  for (const int cameras : {2, 4, 8, 16, 20}) {
    add_growth(name + "/cameras", cameras, updates,
               human_growth({.cameras = cameras}, 30, frames, likelihood_of, hs::JointMethod<>{}));
  }
  for (const int count : {100, 1000, 10000}) {
    auto* row = add_growth(name + "/frames", count, count,
                           human_growth({}, 100, frames, likelihood_of, hs::JointMethod<>{}));
    if (count > 1000) row->Repetitions(1);
  }
}

inline constexpr std::array sample_counts{1, 10, 100, 1000, 1024};

}  // namespace bench
