// What a search for a clock is given, and the terms in which it works.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

namespace hypersample {

struct ClockSearch {
  /// How unlike the camera's `frame` is to what the others show at `instant`, as a mean squared
  /// misfit in any unit. Positive, bounded for unrelated frames, and NaN if there is no telling.
  std::function<float(int instant, int frame)> cost;
  /// Whether the camera shows anybody in a frame.
  std::function<bool(int frame)> shows = [](int /*frame*/) { return true; };
  int instants = 0, frames = 0;
  double rate = 0;    ///< instants per second
  double reach = 60;  ///< seconds by which the camera may start early or late
  /// A take whose frames cost less than this as they are, and no less when shifted, is not
  /// searched.
  double good_cost = 0;
};

namespace detail {

/// A camera's frame `f` shows the instant `pace * f + lag`.
struct TimeLine {
  double pace = 1, lag = 0;

  [[nodiscard]] double operator()(double frame) const { return pace * frame + lag; }
};

/// The mean of the values that are numbers.
struct KnownMean {
  double sum = 0;
  int count = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    sum += value;
    ++count;
  }
  /// NaN of fewer than `least`.
  [[nodiscard]] double operator()(double least = 1) const {
    return count >= least ? sum / count : std::nan("");
  }
};

/// A level is a cost's logarithm. Up to a factor it is the likelihood with the noise unknown, so
/// the same margins serve any detector.
struct TimeCosts : ClockSearch {
  /// The frames in so many seconds, one at least.
  [[nodiscard]] int frames_in(double seconds) const {
    return static_cast<int>(std::clamp(seconds * rate + 0.5, 1.0, 1e8));
  }
  /// Closer frames say little more, and a match is no narrower.
  [[nodiscard]] int stride() const { return frames_in(1.0 / 15); }

  /// To either side of an instant, for the slope of the levels there.
  [[nodiscard]] int half_width() const { return frames_in(0.05); }

  [[nodiscard]] double level(double instant, int frame) const {
    const double nearest = std::floor(instant + 0.5);
    if (!(nearest >= 0 && nearest < instants)) return std::nan("");
    return double{std::log(cost(static_cast<int>(nearest), frame))};
  }
  /// Interpolated. Blending the observations instead would smooth their noise, and so favour
  /// halves.
  [[nodiscard]] double level_between(double instant, int frame) const {
    const double before = std::floor(instant);
    const double own = level(before, frame);
    return instant == before ? own : own + (instant - before) * (level(before + 1, frame) - own);
  }
  /// NaN unless half of the frames can tell.
  [[nodiscard]] double level(const TimeLine& line, std::span<const int> rows) const {
    KnownMean mean;
    for (const int frame : rows) mean.add(level(line(frame), frame));
    return mean(static_cast<double>(rows.size()) / 2);
  }

  /// Every `step`th frame that shows somebody.
  [[nodiscard]] std::vector<int> rows(int step) const {
    std::vector<int> result;
    for (int frame = step / 2; frame < frames; frame += step) {
      if (shows(frame)) result.push_back(frame);
    }
    return result;
  }
};

/// Runs of at most `size` rows, none of which spans more than `span` frames.
inline std::vector<std::span<const int>> row_runs(std::span<const int> rows, int size, int span) {
  std::vector<std::span<const int>> runs;
  for (int first = 0, end = 0; first < std::ssize(rows); first = end) {
    while (end < std::ssize(rows) && end - first < size && rows[end] - rows[first] <= span) ++end;
    runs.push_back(rows.subspan(first, end - first));
  }
  return runs;
}

}  // namespace detail
}  // namespace hypersample
