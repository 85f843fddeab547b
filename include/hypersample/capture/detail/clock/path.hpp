// Follows a camera's lag through a whole take, across the frames that it loses.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/clock/lines.hpp"

namespace hypersample::detail {

/// Lines of one pace, each from its first frame to the next one's.
struct TimePath {
  struct Piece {
    int first = 0;
    double lag = 0;
  };

  double pace = 1;
  std::vector<Piece> pieces{{}};
  double total = 0;  ///< of its levels and penalties, in seconds times levels

  [[nodiscard]] int piece_of(int frame) const {
    return static_cast<int>(std::ranges::upper_bound(pieces, frame, {}, &Piece::first) -
                            pieces.begin() - 1);
  }
  [[nodiscard]] double operator()(int frame) const {
    return pace * frame + pieces[piece_of(frame)].lag;
  }
};

class PathFinder {
 public:
  static constexpr double jump_penalty = 0.2;  ///< and as much again for each second jumped
  static constexpr double poor = 0.4;          ///< above the usual level, a match is doubtful

  /// `usual` is the level of a true match.
  PathFinder(const TimeCosts& costs, std::span<const int> rows, double usual)
      : costs_(&costs), runs_(row_runs(rows, 24, costs.frames_in(3))), usual_(usual) {}

  /// The path of least total near `line`, which holds at `frame`.
  [[nodiscard]] TimePath follow(const TimeLine& line, int frame) const {
    const std::vector<double> centres = centres_from(line, frame);
    std::vector<State> states;
    std::vector<State> bests;  // after each row
    std::vector<int> rows;
    for (int run = 0; run < std::ssize(runs_); ++run) {
      std::vector<double> lags = lags_near(centres, run);
      if (!bests.empty()) lags.push_back(bests.back().lag);
      states = carried(states, lags);
      for (const int row : runs_[run]) {
        bests.push_back(advance(states, bests, line.pace, row));
        rows.push_back(row);
      }
    }
    TimePath path{line.pace, {}, bests.back().total + (line.pace == 1 ? 0 : jump_penalty)};
    for (int end = static_cast<int>(bests.size()); end > 0; end = bests[end - 1].start) {
      const State& state = bests[end - 1];
      path.pieces.push_back({state.start == 0 ? 0 : rows[state.start], state.lag});
    }
    std::ranges::reverse(path.pieces);
    return path;
  }

 private:
  struct State {
    double lag = 0, total = HUGE_VAL;
    int start = 0;  ///< the row at which it took this lag
  };

  /// A run's best lag anywhere. That search is most of the work, and holds for any similar pace.
  [[nodiscard]] LineMatch far_match(int run, std::span<const int> rows,
                                    const TimeLine& nearby) const {
    const int middle = rows[rows.size() / 2];
    const std::pair key(run, std::lround(40 * std::log(nearby.pace)));
    const auto [found, fresh] = far_instants_.try_emplace(key);
    if (fresh)
      found->second = farthest_match(*costs_, rows, {&nearby.pace, 1}, nearby.lag).line(middle);
    return nearest_match(*costs_, rows,
                         {nearby.pace, std::round(found->second - nearby.pace * middle)},
                         costs_->stride());
  }

  /// Each run's best lag: near its neighbour's, or anywhere if that is poor.
  [[nodiscard]] std::vector<double> centres_from(const TimeLine& line, int frame) const {
    const auto last = [](std::span<const int> run) { return run.back(); };
    const auto start = std::ranges::lower_bound(runs_, frame, {}, last) - runs_.begin();
    std::vector<double> centres(runs_.size());
    for (const int step : {1, -1}) {
      TimeLine own = line;
      for (auto run = start + std::min(step, 0); run >= 0 && run < std::ssize(runs_); run += step) {
        std::vector<int> some;
        for (std::size_t i = 0; i < runs_[run].size(); i += 2) some.push_back(runs_[run][i]);
        LineMatch match = nearest_match(*costs_, some, own, costs_->frames_in(0.4));
        if (match.level > usual_ + poor / 2 && some.size() > 2) {
          const LineMatch distant = far_match(static_cast<int>(run), some, own);
          if (distant.level < match.level - poor / 3) match = distant;
        }
        centres[run] = match.line.lag;
        if (match.level < usual_ + 2 * poor) own = match.line;
      }
    }
    return centres;
  }

  [[nodiscard]] std::vector<double> lags_near(std::span<const double> centres, int run) const {
    std::vector<double> lags;
    const int reach = costs_->stride() + 1;
    for (int nearby = std::max(run - 2, 0); nearby <= run + 2 && nearby < std::ssize(centres);
         ++nearby) {
      for (int shift = -reach; shift <= reach; ++shift) lags.push_back(centres[nearby] + shift);
    }
    return lags;
  }

  static std::vector<State> carried(std::span<const State> states, std::vector<double> lags) {
    std::ranges::sort(lags);
    std::vector<State> next;
    for (const double lag : lags) {
      if (!next.empty() && next.back().lag == lag) continue;
      const auto same = std::ranges::lower_bound(states, lag, {}, &State::lag);
      next.push_back(same != states.end() && same->lag == lag ? *same : State{lag});
    }
    return next;
  }

  /// Each state keeps its lag or takes over from the best. Returns the new best.
  State advance(std::span<State> states, std::span<const State> bests, double pace, int row) const {
    const double seconds = costs_->stride() / costs_->rate;
    // Leaving the frames that can be compared must never pay.
    double unknown = usual_ + poor;
    if (!bests.empty())
      unknown = std::fmax(costs_->level(pace * row + bests.back().lag, row), unknown);
    for (State& state : states) {
      const double jump = bests.empty() ? 0 : (state.lag - bests.back().lag) / costs_->rate;
      // Going back lets other frames match the same instants again, which must not pay.
      const double before =
          bests.empty() ? 0 : bests.back().total + jump_penalty * (1 + std::max(jump, -3 * jump));
      if (before < state.total) state = {state.lag, before, static_cast<int>(bests.size())};
      const double level = costs_->level(pace * row + state.lag, row);
      state.total += seconds * (std::isnan(level) ? unknown : level);
    }
    return *std::ranges::min_element(states, {}, &State::total);
  }

  const TimeCosts* costs_;
  std::vector<std::span<const int>> runs_;
  double usual_;
  mutable std::map<std::pair<int, long>, double> far_instants_;  // by run and pace
};

}  // namespace hypersample::detail
