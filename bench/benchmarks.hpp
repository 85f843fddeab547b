// The groups of benchmarks. Each is a translation unit of its own, since trackers compile slowly.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>

#include "footage.hpp"
#include "simulation/joint_error.hpp"

namespace bench {

// `footage` must outlive the run.
void add_keypoint_benchmarks(const Footage& footage);
void add_mask_benchmarks(const Footage& footage);
void add_scalar_benchmarks(const Footage& footage);
void add_solver_benchmarks(const Footage& footage);
void add_paper_benchmarks(const Footage& footage);
void add_combination_benchmarks(const Footage& footage);

using Measurement = std::function<void(benchmark::State&)>;

// The static analyser takes the library's ownership of a benchmark for a leak.
#ifdef __clang_analyzer__
benchmark::internal::Benchmark* add_benchmark(const char* name, const Measurement& measure);
#else
inline benchmark::internal::Benchmark* add_benchmark(const char* name, const Measurement& measure) {
  return benchmark::RegisterBenchmark(name, measure)->Unit(benchmark::kMicrosecond);
}
#endif

inline void report_error(benchmark::State& state, const simulation::JointError& error) {
  state.counters["error_mm"] = error.millimetres();
  state.counters["lost"] = error.lost_frames();
}

}  // namespace bench
