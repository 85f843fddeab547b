// Estimates the cameras' time offsets. A camera that is late by d frames sees a point of velocity v
// at -d v from where the others do, so its residuals are regressed on the velocity.
#pragma once

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <vector>

#include "hypersample/capture/synchronisation_paths.hpp"

namespace hypersample::detail {

/// The equations `slope * offsets = pull` of a stretch of time.
struct OffsetEquations {
  Eigen::MatrixXd slope;
  Eigen::VectorXd pull;

  explicit OffsetEquations(Eigen::Index views)
      : slope(Eigen::MatrixXd::Zero(views, views)), pull(Eigen::VectorXd::Zero(views)) {}

  /// The `instrument` is a second measure of the velocity, from other frames. Using the velocity
  /// for both would take its noise for motion, and shrink the offsets.
  template <class S>
  void add(const Meeting<S>& meeting, std::span<const SightLine<S>> lines, const Vec3<S>& velocity,
           const Vec3<S>& instrument) {
    const Vec3<S> weighted = (1 / square(meeting.size)) * instrument;
    for (const SightLine<S>& line : lines) {
      const Vec3<S> across = line.across(weighted);
      const Vec3<S> shared = meeting.covariance * across;
      pull[line.view] += static_cast<double>(dot(across, meeting.point - line.origin));
      slope(line.view, line.view) += static_cast<double>(dot(across, velocity));
      for (const SightLine<S>& other : lines) {
        slope(line.view, other.view) -= static_cast<double>(dot(shared, other.across(velocity)));
      }
    }
  }
};

/// One set per quarter of a second, over which a detector's errors last.
template <class S>
std::vector<OffsetEquations> offset_equations(std::vector<SampledView<S>>& views,
                                              std::span<const int> members,
                                              std::span<const Landmark> landmarks) {
  const KeypointSample& sample = views[0].sample();
  const SampledPaths<S> paths(views, members, landmarks);
  const int step = static_cast<int>(std::clamp(sample.rate / 60 + 0.5, 1.0, 8.0));
  const int block = static_cast<int>(std::clamp(sample.rate / 4, 2.0, 120.0));
  const int span = std::max(6 * block, 30);
  std::vector blocks(sample.size() / block + 1, OffsetEquations(std::ssize(views)));

  struct Motion {
    int index;
    Vec3<S> velocity, instrument;
  };
  std::vector<Motion> motions;
  for (int k = 0; k < std::ssize(landmarks); ++k) {
    const auto velocity = [&](int index, int reach) -> std::optional<Vec3<S>> {
      if (sample.shifted(index, -reach) < 0 || sample.shifted(index, reach) < 0) return {};
      const auto& before = paths.at(index - reach, k).meeting;
      const auto& after = paths.at(index + reach, k).meeting;
      if (!before || !after) return {};
      return (S(0.5) / static_cast<S>(reach)) * (after->point - before->point);
    };
    for (int start = 0; start < sample.size(); start += span) {
      motions.clear();
      Vec3<S> sum;
      for (int index = start; index < std::min(start + span, sample.size()); ++index) {
        const auto& meeting = paths.at(index, k).meeting;
        const auto near = velocity(index, step);
        const auto far = velocity(index, 2 * step);
        if (!meeting || !near || !far) continue;
        // An outlier, or another person, is in one of the two and not in the other.
        const S limit = S(0.1) * meeting->size / static_cast<S>(step) + norm(*near + *far) / 8;
        if (norm(*near - *far) > limit) continue;
        motions.push_back({index, *near, *far});
        sum += *far;
      }
      // Steady motion says nothing: a bias of the calibration or the detector looks the same.
      for (const Motion& motion : motions) {
        const auto& point = paths.at(motion.index, k);
        blocks[motion.index / block].add(
            *point.meeting, paths.lines(point), motion.velocity,
            motion.instrument - (1 / static_cast<S>(motions.size())) * sum);
      }
    }
  }
  std::erase_if(blocks, [](const OffsetEquations& own) { return own.slope.isZero(0); });
  return blocks;
}

/// Offsets in frames, up to a common shift.
struct OffsetFit {
  Eigen::VectorXd offsets;
  Eigen::MatrixXd jackknife;  ///< per stretch of time, how leaving it out moves the offsets
  std::vector<int> known;     ///< the views that see enough motion

  OffsetFit(const std::vector<OffsetEquations>& blocks, Eigen::Index views) {
    OffsetEquations all(views);
    for (const OffsetEquations& block : blocks) {
      all.slope += block.slope;
      all.pull += block.pull;
    }
    const double scale = all.slope.diagonal().maxCoeff();
    for (int view = 0; view < views; ++view) {
      if (blocks.size() >= 4 && all.slope(view, view) > std::abs(scale) / 100)
        known.push_back(view);
    }
    all.slope.diagonal().array() += 1e-4 * scale;
    const Eigen::MatrixXd inverse = all.slope.inverse();
    offsets = inverse.lazyProduct(all.pull);
    jackknife.resize(views, std::ssize(blocks));
    for (int b = 0; b < std::ssize(blocks); ++b) {
      const Eigen::VectorXd rest = blocks[b].pull - blocks[b].slope.lazyProduct(offsets);
      const double share = std::clamp(blocks[b].slope.trace() / all.slope.trace(), 0.0, 0.9);
      jackknife.col(b) = inverse.lazyProduct(rest) / (1 - share);
    }
    if (!offsets.allFinite() || known.size() < 2) known.clear();
  }

  /// The largest set of views that share a clock; among equals, the first camera's.
  [[nodiscard]] std::vector<int> majority() const {
    std::vector<int> best;
    for (const int view : known) {
      std::vector<int> same;
      for (const int other : known) {
        if (std::abs(offsets[other] - offsets[view]) < least_offset) same.push_back(other);
      }
      if (same.size() > best.size()) best = same;
    }
    return best;
  }

  static constexpr double least_offset = 0.25;
};

/// Gives views the whole lags that clearly improve their groups, the best one first.
template <class S>
void search_lags(std::vector<SampledView<S>>& views, std::span<const int> members) {
  const int reach = static_cast<int>(std::clamp(views[0].sample().rate / 3, 8.0, 80.0));
  const auto groups = ring_groups(members);
  Referee<S> referee;
  for (int round = 0; round < 3; ++round) {
    double best = 0.85;
    std::pair<int, int> move{-1, 0};
    for (std::size_t i = 0; i < members.size(); ++i) {
      const ViewGroup<S> group = group_of(views, groups[i % groups.size()]);
      const auto given = referee.judge(group);
      if (given.mean < 0.6 * clean_misfit) continue;
      int& lag = views[members[i]].lag;
      const int own = lag;
      for (lag = -reach; lag <= reach; lag += 1 + std::abs(lag) / 8) {
        const auto tried = referee.judge(group);
        if (!tried.known || tried.mean >= best * given.mean) continue;
        best = tried.mean / given.mean;
        move = {members[i], lag};
      }
      lag = own;
    }
    if (move.first < 0) return;
    views[move.first].lag = move.second;
  }
}

/// Per view, by how many frames it is late; zero unless that is clear. It leaves each view's `lag`
/// at the nearest whole number. The first two of `members` should see the subject well.
template <class S>
std::vector<double> find_offsets(std::vector<SampledView<S>>& views, std::span<const int> members,
                                 std::span<const Landmark> landmarks) {
  std::vector<double> result(views.size());
  for (SampledView<S>& view : views) view.lag = 0;
  search_lags(views, members);
  for (int round = 0; round < 4; ++round) {
    OffsetFit fit(offset_equations(views, members, landmarks), std::ssize(views));
    if (fit.known.empty()) break;
    const Eigen::VectorXd remainders = fit.offsets.array() - fit.offsets[fit.known[0]];
    bool settled = true;
    for (const int view : fit.known) {
      fit.offsets[view] = views[view].lag + remainders[view];
      if (std::abs(remainders[view]) < 0.8) continue;
      views[view].lag += static_cast<int>(std::lround(std::clamp(remainders[view], -4.0, 4.0)));
      settled = false;
    }
    if (!settled) continue;

    const std::vector<int> majority = fit.majority();
    // Student's t at one in some thousands, for the few stretches that the deviation rests on.
    const double critical = 3.5 + 14 / static_cast<double>(fit.jackknife.cols() - 2);
    for (const int view : fit.known) {
      double offset = fit.offsets[view];
      Eigen::RowVectorXd errors = fit.jackknife.row(view);
      for (const int other : majority) {
        offset -= fit.offsets[other] / static_cast<double>(majority.size());
        errors -= fit.jackknife.row(other) / static_cast<double>(majority.size());
      }
      const double least = std::max(OffsetFit::least_offset, critical * errors.norm());
      if (std::abs(offset) > least && std::ranges::count(majority, view) == 0)
        result[view] = offset;
    }
    break;
  }
  for (std::size_t v = 0; v < views.size(); ++v) {
    views[v].lag = static_cast<int>(std::lround(result[v]));
  }
  return result;
}

}  // namespace hypersample::detail
