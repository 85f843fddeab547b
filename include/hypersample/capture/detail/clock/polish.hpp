// Refines a path to a fraction of a frame, and tells what in it stands out from the noise.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/capture/detail/clock/path.hpp"
#include "hypersample/math/lanes.hpp"

namespace hypersample::detail {

/// A sum over a take, with its error from the scatter between stretches of a quarter of a second,
/// for which a detector's errors last.
class NoisySum {
 public:
  explicit NoisySum(const TimeCosts& costs) : block_(costs.frames_in(0.25)) {}

  /// With rising frames.
  void add(int frame, double value) {
    if (std::isnan(value)) return;
    if (blocks_.empty() || frame / block_ != last_) blocks_.emplace_back();
    last_ = frame / block_;
    blocks_.back() += value;
    sum += value;
  }

  /// What the sum's error exceeds once in five hundred times.
  [[nodiscard]] double margin() const {
    const auto count = static_cast<double>(blocks_.size());
    if (count < 4) return HUGE_VAL;
    double squares = 0;
    double lasting = 0;  // neighbours may err together
    double previous = 0;
    for (const double block : blocks_) {
      const double own = block - sum / count;
      squares += own * own;
      lasting += own * std::exchange(previous, own);
    }
    // Student's quantile, to 1%. Boost's is slow to compile, and does not build on bare metal.
    constexpr double normal = 3.0902;
    const double freedom = count - 1;
    return std::sqrt(freedom * std::expm1(square(normal) * (freedom - 1.5) / square(freedom - 1))) *
           std::sqrt((squares + std::clamp(2 * lasting, 0.0, squares)) * count / (count - 1));
  }

  double sum = 0;

 private:
  std::vector<double> blocks_;
  int block_, last_ = 0;
};

/// The levels at a frame's instant and a little to either side, as a parabola.
struct Valley {
  Valley(const TimeCosts& costs, double instant, int row)
      : frame(row), level(costs.level_between(instant, row)) {
    const int half = costs.half_width();
    const double early = costs.level_between(instant - half, row);
    const double late = costs.level_between(instant + half, row);
    slope = (late - early) / (2 * half);
    curvature = (late + early - 2 * level) / (half * half);
  }

  int frame;
  double level, slope, curvature;
};

inline std::vector<Valley> valleys(const TimeCosts& costs, const TimePath& path,
                                   std::span<const int> rows) {
  std::vector<Valley> result;
  for (const int row : rows) {
    if (const Valley own(costs, path(row), row); !std::isnan(own.curvature)) result.push_back(own);
  }
  return result;
}

/// Newton's step for a path's lags and pace, and the margins of a common lag and of the pace.
struct PathStep {
  PathStep(const TimeCosts& costs, const TimePath& path, std::span<const Valley> valleys)
      : lags(path.pieces.size()), middles(lags) {
    std::vector<KnownMean> curvatures(lags.size());
    for (const Valley& valley : valleys) {
      const int piece = path.piece_of(valley.frame);
      curvatures[piece].add(valley.curvature);
      lags[piece] -= valley.slope;
      middles[piece] += valley.frame;
    }
    const double longest = costs.half_width() / 2.0;
    for (std::size_t piece = 0; piece < lags.size(); ++piece) {
      const KnownMean& own = curvatures[piece];
      lags[piece] = own.sum > 0 ? std::clamp(lags[piece] / own.sum, -longest, longest) : 0;
      middles[piece] /= std::max(own.count, 1);
    }
    NoisySum shift(costs);
    NoisySum tilt(costs);
    double weight = 0;
    double moment = 0;
    for (const Valley& valley : valleys) {
      const int piece = path.piece_of(valley.frame);
      const double arm = valley.frame - middles[piece];
      const double rest = valley.slope + valley.curvature * lags[piece];
      shift.add(valley.frame, rest);
      tilt.add(valley.frame, rest * arm);
      weight += valley.curvature;
      moment += std::max(curvatures[piece](), 0.0) * arm * arm;
    }
    if (!(weight > 0 && moment > 0)) return;
    span = valleys.back().frame - valleys.front().frame;
    pace = std::clamp(-tilt.sum / moment, -2 * longest / span, 2 * longest / span);
    lag_margin = shift.margin() / weight;
    pace_margin = tilt.margin() / moment;
  }

  void apply(TimePath& path, double pace_change) const {
    path.pace += pace_change;
    for (std::size_t piece = 0; piece < lags.size(); ++piece)
      path.pieces[piece].lag += lags[piece] - pace_change * middles[piece];
  }

  std::vector<double> lags, middles;  ///< per piece
  double pace = 0, span = 0;
  double lag_margin = HUGE_VAL, pace_margin = HUGE_VAL;
};

/// Moves the path by a few frames at most. A pace within its margin of 1 becomes 1. Returns the
/// margin of the lags.
inline double polish(const TimeCosts& costs, TimePath& path, std::span<const int> rows) {
  double margin = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    const PathStep step(costs, path, valleys(costs, path, rows));
    margin = step.lag_margin;
    if (!(margin < 8 * costs.half_width())) break;
    const double drift = std::abs(path.pace + step.pace - 1);
    const bool slight = std::abs(path.pace - 1) * step.span < costs.stride();
    const bool steady = slight && (drift < step.pace_margin || drift * step.span < 1);
    step.apply(path, steady ? 1 - path.pace : step.pace);
    if (steady) path.pace = 1;
    if (steady && path.pieces.size() == 1 && std::abs(step.lags[0]) < 0.25) break;
  }
  return margin;
}

/// Removes the breaks that are well under a frame. True if there were any.
inline bool close_breaks(TimePath& path) {
  const auto same = [&](const TimePath::Piece& a, const TimePath::Piece& b) {
    return std::abs(a.lag - b.lag) < 0.75 * std::min(path.pace, 1.0);
  };
  const auto rest = std::ranges::unique(path.pieces, same);
  const bool any = !rest.empty();
  path.pieces.erase(rest.begin(), rest.end());
  return any;
}

/// Moves each break to the very frame. Where the lag falls, the frames between match nothing.
inline void sharpen_breaks(const TimeCosts& costs, TimePath& path) {
  std::vector<TimePath::Piece> pieces{path.pieces[0]};
  for (std::size_t i = 1; i < path.pieces.size(); ++i) {
    const TimeLine before{path.pace, pieces.back().lag};
    const TimeLine after{path.pace, path.pieces[i].lag};
    const auto unmatched =
        static_cast<int>(std::max((before.lag - after.lag) / path.pace + 0.99, 0.0));
    const int reach = 3 * costs.stride();
    const int end = i + 1 < path.pieces.size() ? path.pieces[i + 1].first : costs.frames;
    const int first = std::max(path.pieces[i].first - reach, pieces.back().first + unmatched + 1);
    int best = -1;
    double sum = 0;
    double least = HUGE_VAL;
    for (int frame = first; frame < std::min(path.pieces[i].first + reach + unmatched, end);
         ++frame) {
      if (sum < least) best = frame;
      least = std::min(sum, least);
      const double change = costs.level(before(frame - unmatched), frame - unmatched) -
                            costs.level(after(frame), frame);
      if (!std::isnan(change)) sum += change;
    }
    if (best >= 0) pieces.push_back({best, after.lag});
  }
  path.pieces = std::move(pieces);
}

}  // namespace hypersample::detail
