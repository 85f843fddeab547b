// hypersample_bench [TAKE_FOLDER] [--benchmark_OPTION...]: see docs/results/benchmarks.md.
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "benchmarks.hpp"
#include "ratio_reporter.hpp"

int main(int count, char** given) try {
  std::string brief = "--benchmark_min_time=0.03";  // there are many rows
  std::vector<char*> words(given, given + count++);
  words.insert(words.begin() + 1, brief.data());
  benchmark::Initialize(&count, words.data());
  if (count > 2 || (count == 2 && std::string(words[1]).starts_with('-'))) {
    std::cerr << "usage: hypersample_bench [TAKE_FOLDER] [--benchmark_OPTION...]\n";
    return 2;
  }
  const bench::Footage footage =
      count == 2 ? bench::read_footage(words[1]) : bench::simulate_footage();
  benchmark::AddCustomContext("take", count == 2 ? words[1] : "simulated");
  benchmark::AddCustomContext("frames", std::to_string(footage.frames()));
  benchmark::AddCustomContext("cameras", std::to_string(footage.cameras.size()));
  benchmark::AddCustomContext("lanes", hs::lane_name<hs::NativeLanes<float>>());
  for (const bench::Group add_rows : bench::groups()) add_rows(footage);

  bench::RatioReporter reporter;
  const bool ran = benchmark::RunSpecifiedBenchmarks(&reporter) > 0;
  benchmark::Shutdown();
  return ran && !reporter.failed() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
