// hypersample_bench [TAKE_FOLDER] [--benchmark_OPTION...]: see docs/benchmarks.md.
#include <exception>
#include <iostream>
#include <string>

#include "benchmarks.hpp"
#include "hypersample/math/lanes.hpp"
#include "ratio_reporter.hpp"

int main(int count, char** words) try {
  benchmark::Initialize(&count, words);
  if (count > 2 || (count == 2 && std::string(words[1]).starts_with('-'))) {
    std::cerr << "usage: hypersample_bench [TAKE_FOLDER] [--benchmark_OPTION...]\n";
    return 2;
  }
  const bench::Footage footage =
      count == 2 ? bench::read_footage(words[1]) : bench::simulate_footage();
  benchmark::AddCustomContext("take", count == 2 ? words[1] : "simulated");
  benchmark::AddCustomContext("frames", std::to_string(footage.frames()));
  benchmark::AddCustomContext("cameras", std::to_string(footage.cameras.size()));
  benchmark::AddCustomContext("lanes", std::to_string(hs::lane_count<hs::NativeLanes<float>>));

  bench::add_keypoint_benchmarks(footage);
  bench::add_solver_benchmarks(footage);
  bench::add_mask_benchmarks(footage);
  bench::add_scalar_benchmarks(footage);
  bench::add_paper_benchmarks(footage);
  bench::add_combination_benchmarks(footage);

  bench::RatioReporter reporter;
  const bool ran = benchmark::RunSpecifiedBenchmarks(&reporter) > 0;
  benchmark::Shutdown();
  return ran && !reporter.failed() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
