// Finds a camera's clock from any measure of how alike two instants are.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/clock.hpp"
#include "hypersample/capture/detail/clock/polish.hpp"
#include "hypersample/math/detail/sort_by.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

struct ClockFit {
  Clock clock;
  double cost = std::nan("");  ///< the lower quartile under that clock; NaN if nothing overlaps
};

namespace detail {

/// Whether the frames match as they are all through the take, and better than when shifted.
inline bool in_step(const TimeCosts& costs, std::span<const int> rows) {
  const std::vector<Valley> all = valleys(costs, {}, rows);
  constexpr std::size_t size = 16;
  if (all.size() < 4 * size || 2 * all.size() < rows.size()) return false;
  const double half = costs.half_width();
  Vec2<double> levels{HUGE_VAL, -HUGE_VAL};
  double rises = 0;
  for (std::size_t first = 0; first < all.size(); first += size) {
    double level = 0;
    double slope = 0;
    double rise = 0;
    for (const Valley& own : std::span(all).subspan(std::min(first, all.size() - size), size)) {
      level += own.level / size;
      slope += own.slope / size;
      rise += own.curvature * half * half / 2 / size;
    }
    if (std::abs(slope) * half - rise > 0.08) return false;
    levels = {std::min(level, levels.x), std::max(level, levels.y)};
    rises += rise;
  }
  return rises > 0 &&
         levels.y < std::min(std::log(costs.good_cost), levels.x + 2 * PathFinder::poor);
}

/// By how much the levels rise when a path is shifted by about a second.
inline double depth(const TimeCosts& costs, std::span<const int> rows, const TimePath& path) {
  KnownMean rise;
  for (const int row : rows) {
    const double level = costs.level(path(row), row);
    for (const double shift : {-1.3, -0.7, 0.7, 1.3})
      rise.add(costs.level(path(row) + shift * costs.rate, row) - level);
  }
  return rise();
}

/// Whether `path` matches clearly better than `other`. Among so many lines one fits a still subject
/// by chance, most easily on little of the timeline, but never far better than its own shifts.
inline bool outdoes(const TimeCosts& costs, std::span<const int> rows, const TimePath& path,
                    const TimePath& other) {
  if (!(other.total - path.total > 2 * PathFinder::jump_penalty)) return false;
  NoisySum gain(costs);
  KnownMean own;
  KnownMean others;
  std::vector<int> differing;
  for (const int row : rows) {
    if (std::abs(path(row) - other(row)) < 0.5) continue;
    const double level = costs.level(path(row), row);
    const double rival = costs.level(other(row), row);
    gain.add(row, rival - level);
    own.add(level);
    others.add(rival);
    differing.push_back(row);
  }
  if (others() - own() > 0.7) return true;
  const bool deep = depth(costs, differing, path) > PathFinder::poor;
  if (others.count * costs.stride() < costs.rate / 2) return deep;
  if (!(own.count * path.pace > 0.6 * others.count * other.pace)) return false;
  // Slow motion has no depth, so it must show a steady gain.
  return deep ? gain.sum > 0.7 * gain.margin()
              : gain.sum > gain.margin() && others() - own() > 0.75 * PathFinder::poor;
}

/// The line through `frame` that a path's jumps of up to so many seconds add up to.
inline TimeLine straightened(const TimeCosts& costs, const TimePath& path,
                             std::span<const int> rows, int frame, double seconds) {
  const auto& pieces = path.pieces;
  const auto middle = [&](std::size_t i) {
    return (std::max(pieces[i].first, rows.front()) +
            (i + 1 < pieces.size() ? pieces[i + 1].first : rows.back())) /
           2.0;
  };
  double rise = 0;
  double run = 0;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const double jump = pieces[i].lag - pieces[i - 1].lag;
    if (std::abs(jump) > costs.frames_in(seconds)) continue;
    rise += jump;
    run += middle(i) - middle(i - 1);
  }
  const double pace = path.pace + (run > 0 ? rise / run : 0);
  return {pace, std::round(path(frame) - pace * frame)};
}

class ClockFinder {
 public:
  explicit ClockFinder(const TimeCosts& costs)
      : costs_(&costs), rows_(costs.rows(costs.stride())) {}

  /// Nothing, unless it is clearly better than any lag of a few frames.
  std::optional<TimePath> run() {
    const std::vector<Anchor> anchors = find_anchors();
    if (anchors.empty()) return std::nullopt;
    const double usual = anchors[(anchors.size() - 1) / 3].match.level;
    const PathFinder finder(*costs_, rows_, usual);
    TimePath best = follow(finder, {}, 0);
    for (const auto& [rows, match] : anchors) {
      KnownMean level;
      for (const int row : rows) level.add(costs_->level(best(row), row));
      if (best.pieces.size() == 1 && level() < match.level + PathFinder::poor / 4) continue;
      const TimePath path = follow(finder, match.line, rows[rows.size() / 2]);
      const bool simpler = path.total < best.total && path.pieces.size() < best.pieces.size();
      if (simpler || outdoes(*costs_, rows_, path, best)) best = path;
    }
    TimePath plain = slight_lag();
    for (const int row : rows_) {
      const double level = costs_->level(plain(row), row);
      plain.total +=
          (std::isnan(level) ? usual + PathFinder::poor : level) * costs_->stride() / costs_->rate;
    }
    return outdoes(*costs_, rows_, best, plain) ? std::optional(best) : std::nullopt;
  }

  [[nodiscard]] TimePath slight_lag() const {
    return {1, {{0, nearest_match(*costs_, rows_, {}, 2 * costs_->stride()).line.lag}}};
  }

 private:
  /// A few seconds, and where they match best.
  struct Anchor {
    std::vector<int> rows;
    LineMatch match;
  };

  /// Jumps that all go one way may be a wrong pace.
  [[nodiscard]] TimePath follow(const PathFinder& finder, const TimeLine& start, int frame) const {
    TimePath path = finder.follow(start, frame);
    for (const double seconds : {1.0, 0.15, 0.15}) {
      const TimeLine line = straightened(*costs_, path, rows_, frame, seconds);
      if (line.pace == path.pace || line.pace < 0.1) continue;
      if (TimePath straight = finder.follow(line, frame); straight.total < path.total)
        path = straight;
    }
    return path;
  }

  /// From all over the take, for the cameras may share only a part of it. The best come first.
  [[nodiscard]] std::vector<Anchor> find_anchors() const {
    constexpr std::size_t most = 8;
    const auto runs = row_runs(rows_, 48, costs_->frames_in(4));
    const std::size_t count = std::min(runs.size(), most);
    std::vector<Anchor> anchors;
    for (std::size_t i = 0; i < count; ++i) {
      const auto run = runs[(2 * i + 1) * runs.size() / (2 * count)];
      if (run.size() < (runs.size() > 1 ? 12 : 6)) continue;
      Anchor anchor;
      for (std::size_t k = 0; k < run.size(); k += run.size() > 24 ? 2 : 1)
        anchor.rows.push_back(run[k]);
      anchor.match = farthest_match(*costs_, anchor.rows, trial_paces(), 0);
      if (!std::isnan(anchor.match.level)) anchors.push_back(anchor);
    }
    sort_by(anchors, [](const Anchor& anchor) { return anchor.match.level; });
    return anchors;
  }

  const TimeCosts* costs_;
  std::vector<int> rows_;
};

}  // namespace detail

/// The offset, the rate, from a quarter to four, and the lost frames. What does not stand out from
/// the noise stays as in the identity. The time is linear in the frames, and a long take that is in
/// step has only a few frames of each second looked at.
inline ClockFit find_clock(const ClockSearch& search) {
  const detail::TimeCosts costs{search};
  const auto spaced = [&](int count, double seconds) {
    return costs.rows(std::clamp(costs.frames / count, 1, costs.frames_in(seconds)));
  };
  std::vector<int> rows = spaced(128, 0.5);
  detail::TimePath path;
  bool proved = false;
  if (costs.frames < 20 * costs.rate || !detail::in_step(costs, rows)) {
    detail::ClockFinder finder(costs);
    const std::optional<detail::TimePath> distant = finder.run();
    proved = distant.has_value();
    path = distant ? *distant : finder.slight_lag();
    rows = spaced(400, path.pieces.size() > 1 ? 1.0 / 15 : 0.5);
  }
  double margin = polish(costs, path, rows);
  for (int round = 0; round < 2 && close_breaks(path); ++round) margin = polish(costs, path, rows);
  const bool lone = path.pace == 1 && path.pieces.size() == 1;
  if (lone && std::abs(path.pieces[0].lag) < (proved ? 0.25 : std::max(margin, 0.25))) path = {};
  // The best of a few lags has a valley even in a still subject's noise, but a shallow one.
  if (!proved && std::abs(path.pieces[0].lag) > 0 &&
      depth(costs, rows, path) < detail::PathFinder::poor / 2)
    path = {};
  sharpen_breaks(costs, path);

  const double lag = path.pieces[0].lag;
  ClockFit fit{{-lag / path.pace, 1 / path.pace}};
  for (const auto& piece : std::span(path.pieces).subspan(1))
    fit.clock.skips.push_back({piece.first, (piece.lag - lag) / path.pace});
  std::vector<double> levels;
  for (const int row : rows) {
    if (const double level = costs.level(path(row), row); !std::isnan(level))
      levels.push_back(level);
  }
  std::ranges::sort(levels);
  if (!levels.empty()) fit.cost = std::exp(levels[levels.size() / 4]);
  return fit;
}

}  // namespace hypersample
