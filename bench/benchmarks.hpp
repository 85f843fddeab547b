// The groups of benchmarks. Each is a translation unit of its own, since trackers compile slowly.
#pragma once

#include <benchmark/benchmark.h>

#include <utility>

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

template <class Function>
benchmark::internal::Benchmark* add_benchmark(const char* name, Function function) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
  return benchmark::RegisterBenchmark(name, std::move(function))->Unit(benchmark::kMicrosecond);
}

inline void report_error(benchmark::State& state, const simulation::JointError& error) {
  state.counters["error_mm"] = error.millimetres();
  state.counters["lost"] = error.lost_frames();
}

}  // namespace bench
