// Finds where on the timeline a few seconds of a camera belong, and at what pace.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/capture/detail/clock/costs.hpp"

namespace hypersample::detail {

struct LineMatch {
  TimeLine line;
  double level = std::nan("");
};

/// The best whole shift of `line`, up to `reach` instants either way.
inline LineMatch nearest_match(const TimeCosts& costs, std::span<const int> rows,
                               const TimeLine& line, int reach) {
  LineMatch best{line, costs.level(line, rows)};
  for (int step = costs.stride(); step > 0; reach = step /= 2) {
    const double centre = best.line.lag;
    for (int shift = -reach / step * step; shift <= reach; shift += step) {
      if (shift == 0) continue;
      const TimeLine tried{line.pace, centre + shift};
      const double level = costs.level(tried, rows);
      if (!std::isnan(level) && !(level >= best.level)) best = {tried, level};
    }
  }
  return best;
}

/// From a quarter to four, so close that over two seconds the true pace strays by under a stride.
inline std::vector<double> trial_paces() {
  std::vector<double> paces;
  for (int step = -34; step <= 34; ++step) paces.push_back(std::exp2(step / 17.0));
  return paces;
}

/// A Hough transform over every lag within the search's reach of `centre`, at each of the rising
/// `paces`. Of equal matches, as on a treadmill, it takes the one that is nearest to the usual.
inline LineMatch farthest_match(const TimeCosts& costs, std::span<const int> rows,
                                std::span<const double> paces, double centre) {
  const double stride = costs.stride();
  const double reach = costs.reach * costs.rate;
  const auto column = [&](double instant) {
    return static_cast<int>(std::clamp(instant, 0.0, 1.0 * costs.instants) / stride);
  };
  const int first = column(paces.front() * rows.front() + centre - reach);
  const int count = column(paces.back() * rows.back() + centre + reach) + 1 - first;
  std::vector<float> gains(rows.size() * count);  // over chance, which is the row's mean
  std::vector<KnownMean> chance(rows.size());
  for (int c = 0; c < count; ++c) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const double level = costs.level((first + c) * stride, rows[r]);
      gains[r * count + c] = static_cast<float>(level);
      chance[r].add(level);
    }
  }
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const auto usual = static_cast<float>(chance[r]());
    for (float& gain : std::span(gains).subspan(r * count, count))
      gain = std::isnan(gain) ? 0 : usual - gain;
  }

  TimeLine best{paces.front(), centre};
  double most = -HUGE_VAL;
  std::vector<float> sums;
  const int middle = rows[rows.size() / 2];
  for (const double pace : paces) {
    const int low = column(pace * middle + centre - reach);
    sums.assign(column(pace * middle + centre + reach) + 1 - low, 0);
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const auto shift =
          low - first + static_cast<int>(std::lround(pace * (rows[r] - middle) / stride));
      const int end = std::min(static_cast<int>(sums.size()), count - shift);
      const float* own = &gains[r * count];
      for (int c = std::max(-shift, 0); c < end; ++c) sums[c] += own[c + shift];
    }
    for (int c = 0; c < std::ssize(sums); ++c) {
      double gain = double{sums[c]} / static_cast<double>(rows.size()) - (pace == 1 ? 0 : 0.05);
      if (gain <= most) continue;
      const double lag = (low + c) * stride - pace * middle;
      gain -= 0.03 * std::log1p(std::abs(lag - centre) / costs.rate);
      if (gain > most) best = {pace, std::round(lag)};
      most = std::max(gain, most);
    }
  }
  return nearest_match(costs, rows, best, costs.stride());
}

}  // namespace hypersample::detail
