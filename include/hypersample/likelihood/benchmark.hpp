// Times a likelihood, or any kernel, in evaluations per second. Opt-in: this is the only header
// that needs Google Benchmark, so a program that includes it links `benchmark::benchmark` itself.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "hypersample/likelihood/detail/probe.hpp"

namespace hypersample {

using Measurement = std::function<void(benchmark::State&)>;

// The static analyser takes Google Benchmark's ownership of a row for a leak.
#ifdef __clang_analyzer__
benchmark::internal::Benchmark* add_measurement(const std::string& name,
                                                const Measurement& measure);
#else
inline auto* add_measurement(const std::string& name, const Measurement& measure) {
  return benchmark::RegisterBenchmark(name.c_str(), measure)->Unit(benchmark::kMicrosecond);
}
#endif

/// Adds a row whose `items_per_second` counts `evaluations` for each call of `work`. What `work`
/// returns is kept from the optimiser. Its first call, which may size buffers, is not timed.
template <class Work>
void benchmark_kernel(const std::string& name, std::int64_t evaluations, Work work) {
  add_measurement(name, [evaluations, work = std::move(work)](benchmark::State& state) mutable {
    const auto call = [&] {
      auto result = work();
      benchmark::DoNotOptimize(result);
      benchmark::ClobberMemory();
    };
    call();
    while (state.KeepRunning()) call();
    state.SetItemsProcessed(state.iterations() * evaluations);
  });
}

/// Such as "float_x8".
template <class L>
std::string lane_name() {
  return (sizeof(ScalarOf<L>) == 4 ? "float_x" : "double_x") + std::to_string(lane_count<L>);
}

namespace detail {

/// What the rows of one likelihood share. It stays in place, since scorers point into it.
template <class Likelihood, class Observation, class TheBody, class S, int Parts>
struct BenchedFrame {
  Likelihood likelihood;
  Observation observation;
  TheBody body;
  Pose<S, Parts> pose;
  Skeleton<S> skeleton = body.skeleton();
  Kinematics<S, BodySize{.parts = Parts}> kinematics{};
  PlacedPose<S> hint = kinematics.place(skeleton, pose);

  auto bind() { return bind_frame(likelihood, observation, hint); }
};

/// Times `evaluate(probe, scorer)` on the same poses whatever the lane type.
template <class L, class Frame, class Evaluate>
void benchmark_scorer(const std::string& name, const std::shared_ptr<Frame>& frame,
                      Evaluate evaluate) {
  constexpr int poses = 32;
  add_measurement(name + "/" + lane_name<L>(), [frame, evaluate](benchmark::State& state) {
    std::vector<Probe<L>> probes;
    for (int first = 0; first < poses; first += lane_count<L>) {
      probes.emplace_back(frame->skeleton, poses_near<L>(frame->skeleton, frame->pose, first));
    }
    const auto scorer = frame->bind();
    while (state.KeepRunningBatch(poses)) {
      L sum = 0;
      for (Probe<L>& probe : probes) sum += evaluate(probe, scorer);
      auto total = sum_lanes(sum);
      benchmark::DoNotOptimize(total);
      benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations());
  });
}

}  // namespace detail

/// Adds `name/bind`, in frames a second, and `name/parts` and `name/residuals` if the scorer has
/// them, in whole poses a second, on scalars and on native lanes. Its arguments are copied; what an
/// observation only views must live until the benchmarks have run.
template <class Likelihood, class Observation, class TheBody, class S, int Parts>
void benchmark_likelihood(const std::string& name, Likelihood likelihood, Observation observation,
                          const TheBody& body, const Pose<S, Parts>& pose) {
  using Frame = detail::BenchedFrame<OnScalar<S, Likelihood>, Observation, TheBody, S, Parts>;
  const std::shared_ptr<Frame> frame(
      new Frame{on_scalar<S>(std::move(likelihood)), std::move(observation), body, pose});
  require(!validate(frame->likelihood) && !check_frame(frame->likelihood, frame->observation),
          "the likelihood or its frame is not valid: check_likelihood_laws says why");
  using Scorer = decltype(frame->bind());
  using L = NativeLanes<S>;
  benchmark_kernel(name + "/bind/" + lane_name<S>(), 1, [frame] { return frame->bind(); });
  if constexpr (ScoresPartsOfPose<Scorer, S>) {
    const auto score = [](auto& probe, const Scorer& scorer) { return probe.score(scorer); };
    detail::benchmark_scorer<S>(name + "/parts", frame, score);
    if constexpr (lane_count<L> > 1) detail::benchmark_scorer<L>(name + "/parts", frame, score);
  }
  if constexpr (ResidualScorer<Scorer, S>) {
    const auto cost = [](auto& probe, const Scorer& scorer) { return probe.linearise(scorer); };
    detail::benchmark_scorer<S>(name + "/residuals", frame, cost);
    if constexpr (lane_count<L> > 1 && ResidualScorer<Scorer, L>) {
      detail::benchmark_scorer<L>(name + "/residuals", frame, cost);
    }
  }
}

/// Runs the rows added so far, under Google Benchmark's options. Returns `main`'s exit status.
inline int run_benchmarks(int count, char** words) {
  benchmark::Initialize(&count, words);
  if (benchmark::ReportUnrecognizedArguments(count, words)) return 2;
  const bool ran = benchmark::RunSpecifiedBenchmarks() > 0;
  benchmark::Shutdown();
  return ran ? 0 : 1;
}

}  // namespace hypersample
