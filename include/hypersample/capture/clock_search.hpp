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

namespace hypersample {

struct ClockFit {
  Clock clock;
  double cost = std::nan("");  ///< the lower quartile under that clock; NaN if nothing overlaps
};

namespace detail {

/// Whether the frames match as they are all through the take, and better than when shifted.
inline bool in_step(const TimeCosts& costs, std::span<const int> rows) {
  const std::vector<Valley> all = valleys(costs, {}, rows);
  constexpr std::size_t size = 8;
  if (all.size() < size || 2 * all.size() < rows.size()) return false;
  const double half = costs.frames_in(0.04);
  for (std::size_t first = 0; first < all.size(); first += size) {
    double level = 0;
    double slope = 0;
    double curvature = 0;
    for (const Valley& own : std::span(all).subspan(std::min(first, all.size() - size), size)) {
      level += own.level / size;
      slope += own.slope / size;
      curvature += own.curvature / size;
    }
    const double gain = std::abs(slope) * half - curvature * half * half / 2;  // of a shift
    if (level > std::log(costs.good_cost) || gain > 0.08) return false;
  }
  return true;
}

/// Whether `path` matches clearly better than `other`, over the frames that both can compare. Among
/// so many lines one fits a still subject's noise by chance, but never far better than its shifts.
inline bool outdoes(const TimeCosts& costs, std::span<const int> rows, const TimePath& path,
                    const TimePath& other) {
  if (!(path.total < other.total)) return false;
  NoisySum gain(costs);
  KnownMean mean;
  KnownMean depth;
  for (const int row : rows) {
    if (std::abs(path(row) - other(row)) < 0.5) continue;
    const double level = costs.level(path(row), row);
    const double own = costs.level(other(row), row) - level;
    gain.add(row, own);
    mean.add(own);
    for (const double shift : {-1.3, -0.7, 0.7, 1.3})
      depth.add(costs.level(path(row) + shift * costs.rate, row) - level);
  }
  if (!(std::fmax(depth(), mean()) > 2 * PathFinder::poor)) return false;
  const double seconds = costs.stride() / costs.rate;
  if (mean.count * seconds < 0.5) return other.total - path.total > PathFinder::jump_penalty;
  return gain.sum * seconds > PathFinder::jump_penalty &&
         (gain.sum > gain.margin() || mean() > PathFinder::poor);
}

/// The line that a path's small jumps add up to, through the frame given.
inline TimeLine straightened(const TimeCosts& costs, const TimePath& path,
                             std::span<const int> rows, int frame) {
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
    if (std::abs(jump) > costs.frames_in(0.15)) continue;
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

  TimePath run() {
    const std::vector<Anchor> anchors = find_anchors();
    if (anchors.empty()) return {};
    const PathFinder finder(*costs_, rows_, anchors[(anchors.size() - 1) / 3].match.level);
    TimePath best;
    const double unknown = anchors[(anchors.size() - 1) / 3].match.level + PathFinder::poor;
    for (const int row : rows_) {
      const double level = costs_->level(row, row);
      best.total += (std::isnan(level) ? unknown : level) * costs_->stride() / costs_->rate;
    }
    const auto consider = [&](TimeLine line, int frame) {
      TimePath path = finder.follow(line, frame);
      for (int round = 0; round < 2; ++round) {
        line = straightened(*costs_, path, rows_, frame);
        if (line.pace == path.pace || line.pace < 0.1) break;
        const TimePath straight = finder.follow(line, frame);
        if (straight.total >= path.total) break;
        path = straight;
      }
      if (outdoes(*costs_, rows_, path, best)) best = path;
    };
    consider({}, 0);
    for (const auto& [rows, match] : anchors) {
      KnownMean level;
      for (const int row : rows) level.add(costs_->level(best(row), row));
      if (!(level() < match.level + PathFinder::poor / 3))
        consider(match.line, rows[rows.size() / 2]);
    }
    return best;
  }

 private:
  /// A few seconds, and where they match best.
  struct Anchor {
    std::vector<int> rows;
    LineMatch match;
  };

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
/// the noise stays as in the identity. The time is linear in the frames, and a take that is in step
/// has only a few frames of each second looked at.
inline ClockFit find_clock(const ClockSearch& search) {
  const detail::TimeCosts costs{search};
  const auto spaced = [&](int count, double seconds) {
    return costs.rows(std::clamp(costs.frames / count, 1, costs.frames_in(seconds)));
  };
  std::vector<int> rows = spaced(128, 0.5);
  detail::TimePath path;
  if (!detail::in_step(costs, rows)) {
    path = detail::ClockFinder(costs).run();
    if (path.pieces.size() > 1) rows = spaced(512, 1.0 / 15);
  }
  polish(costs, path, rows);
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
