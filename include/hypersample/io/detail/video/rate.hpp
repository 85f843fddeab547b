// The frame rate of a video whose timestamps are rounded, jitter, or have holes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace hypersample::io::detail {

/// The rate at which the frames would fill the span of `times` if none were missing. One of
/// `stated`, or else a whole or an NTSC rate, is taken if a clock with that `tick` cannot tell it
/// from that, or if no time passes.
inline std::optional<double> usual_rate(std::span<const double> times, double tick,
                                        std::span<const double> stated) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (times[i] > times[i - 1]) steps.push_back(times[i] - times[i - 1]);
  }
  if (steps.empty()) {
    const auto known = std::ranges::find_if(stated, [](double rate) { return rate > 0; });
    return known == stated.end() ? std::nullopt : std::optional(*known);
  }
  std::ranges::sort(steps);
  const double median = steps[(steps.size() - 1) / 2];
  double sum = 0;
  int plain = 0;
  for (const double step : steps) {
    if (std::abs(step / median - 1) < 0.5) sum += step, ++plain;
  }
  double count = 0;
  for (const double step : steps) count += std::round(step * plain / sum);
  const double span = times.back() - times.front();
  std::vector<double> likely(stated.begin(), stated.end());
  likely.push_back(std::round(count / span));
  likely.push_back(1000 * std::round(1.001 * count / span) / 1001);
  for (const double rate : likely) {
    if (std::abs(count / rate - span) < 0.99 * tick) return rate;
  }
  return count / span;
}

}  // namespace hypersample::io::detail
