// Fits offsets of about a frame. A camera that is late by d frames sees a point of velocity v
// at -d v from where the others do, so its residuals are regressed on the velocity.
#pragma once

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <vector>

#include "hypersample/capture/detail/sync/paths.hpp"

namespace hypersample::detail {

/// The equations `slope * offsets = pull` of a stretch of time.
struct OffsetEquations {
  Eigen::MatrixXd slope;
  Eigen::VectorXd pull;

  explicit OffsetEquations(Eigen::Index views)
      : slope(Eigen::MatrixXd::Zero(views, views)), pull(Eigen::VectorXd::Zero(views)) {}

  /// The `instrument` is a second measure of the velocity, from other frames. Using the velocity
  /// for both would take its noise for motion, and shrink the offsets. `seen` is workspace.
  template <class S>
  void add(const Meeting<S>& meeting, std::span<const SightLine<S>> lines, const Vec3<S>& velocity,
           const Vec3<S>& instrument, std::vector<Vec3<S>>& seen) {
    S variance = 0;
    for (const SightLine<S>& line : lines) variance += 1 / line.precision;
    variance *= square(meeting.size) / static_cast<S>(lines.size());
    seen.clear();
    for (const SightLine<S>& line : lines) seen.push_back(line.offset(velocity));
    const Vec3<S> weighted = (1 / variance) * instrument;
    for (const SightLine<S>& line : lines) {
      const Vec3<S> across = line.offset(weighted);
      const Vec3<S> shared = meeting.covariance * across;
      pull[line.view] += static_cast<double>(dot(across, meeting.point - line.origin));
      slope(line.view, line.view) += static_cast<double>(dot(across, velocity));
      for (std::size_t other = 0; other < lines.size(); ++other) {
        slope(line.view, lines[other].view) -= static_cast<double>(dot(shared, seen[other]));
      }
    }
  }
};

/// One set per quarter of a second, over which a detector's errors last.
template <class S>
std::vector<OffsetEquations> offset_equations(const KeypointSample& sample,
                                              const SampledPaths<S>& paths, int landmarks) {
  const int step = static_cast<int>(std::clamp(sample.rate / 60 + 0.5, 1.0, 8.0));
  const int wide = std::max(static_cast<int>(std::min(sample.rate / 20, 40.0)), 2 * step);
  const int block = static_cast<int>(std::clamp(sample.rate / 4, 2.0, 120.0));
  const int span = std::max(6 * block, 30);
  std::vector blocks(sample.size() / block + 1, OffsetEquations(std::ssize(sample.frames[0])));

  struct Motion {
    int index;
    const Meeting<S>* meeting;
    Vec3<S> velocity, instrument;
  };
  std::vector<Motion> motions;
  std::vector<Vec3<S>> seen;
  for (int k = 0; k < landmarks; ++k) {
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
        const auto instrument = velocity(index, wide);
        if (!meeting || !near || !far || !instrument) continue;
        // An outlier, or another person, is in one of the two and not in the other.
        const S limit = S(0.1) * meeting->size / static_cast<S>(step) + norm(*near + *far) / 8;
        if (norm(*near - *far) > limit || norm(*instrument - *far) > 2 * limit) continue;
        motions.push_back({index, &*meeting, *near, *instrument});
        sum += *instrument;
      }
      // Steady motion says nothing: a bias of the calibration or the detector looks the same.
      for (const Motion& motion : motions) {
        blocks[motion.index / block].add(
            *motion.meeting, paths.lines(paths.at(motion.index, k)), motion.velocity,
            motion.instrument - (1 / static_cast<S>(motions.size())) * sum, seen);
      }
    }
  }
  std::erase_if(blocks, [](const OffsetEquations& own) { return own.slope.isZero(0); });
  return blocks;
}

/// What Student's t exceeds in size once in two thousand times.
inline double critical_t(double freedom) {
  namespace policies = boost::math::policies;
  using Policy = policies::policy<policies::promote_double<false>,
                                  policies::domain_error<policies::ignore_error>,
                                  policies::pole_error<policies::ignore_error>,
                                  policies::overflow_error<policies::ignore_error>,
                                  policies::rounding_error<policies::ignore_error>,
                                  policies::evaluation_error<policies::ignore_error>>;
  return quantile(boost::math::students_t_distribution<double, Policy>(freedom), 1 - 0.0005 / 2);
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

  /// Per view, relative to the majority; zero unless it stands out from its error.
  [[nodiscard]] std::vector<double> clear_offsets() const {
    std::vector<int> majority;  // the most views that share a clock; among equals, the first's
    for (const int view : known) {
      std::vector<int> same = known;
      std::erase_if(same, [&](int other) {
        return std::abs(offsets[other] - offsets[view]) >= least_offset;
      });
      if (same.size() > majority.size()) majority = same;
    }
    std::vector<double> result(offsets.size());
    for (const int view : known) result[view] = clear_offset(view, majority);
    return result;
  }

 private:
  [[nodiscard]] double clear_offset(int view, const std::vector<int>& majority) const {
    double offset = offsets[view];
    Eigen::RowVectorXd errors = jackknife.row(view);
    for (const int other : majority) {
      offset -= offsets[other] / static_cast<double>(majority.size());
      errors -= jackknife.row(other) / static_cast<double>(majority.size());
    }
    // Neighbouring stretches may err together.
    const Eigen::Index count = errors.size();
    const double lasting = errors.head(count - 1).dot(errors.tail(count - 1));
    const double deviation = std::sqrt(errors.squaredNorm() + std::max(2 * lasting, 0.0));
    const double critical = critical_t(static_cast<double>(count - 1));
    const bool clear = std::abs(offset) > std::max(least_offset, critical * deviation);
    return clear && std::ranges::count(majority, view) == 0 ? offset : 0;
  }

  static constexpr double least_offset = 0.25;
};

}  // namespace hypersample::detail
