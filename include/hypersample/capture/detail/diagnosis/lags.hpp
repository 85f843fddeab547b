// Sets all clocks at once, to a fraction of a frame. A camera that is late by d frames sees a point
// of velocity v at -d v from where the others do. Three cameras show that in any direction, and a
// pair only across its epipolar lines.
#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/detail/clock/polish.hpp"
#include "hypersample/capture/detail/diagnosis/health.hpp"

namespace hypersample::detail {

/// The regression of each camera's residuals on the subject's velocity.
class LagFit {
 public:
  /// It looks at a few runs of probes, around instants of `whole`.
  LagFit(Scene& scene, const Survey& whole)
      : rate_(scene.rate()), step_(std::max(static_cast<int>(rate_ / 20 + 0.25), 1)) {
    constexpr int length = 24;
    constexpr std::size_t most_runs = 6;
    int end = 0;
    for (const int middle : spaced(whole.instants, most_runs)) {
      const int first = std::max(middle - length / 2 * step_, end);
      end = std::max(std::min(middle + length / 2 * step_, scene.instants()), end);
      if (end - first >= length / 2 * step_) {
        add_run(scene, first, end);
      } else {
        end = first;
      }
    }
    Equations all(0, scene.size());
    for (const Equations& own : probes_) all.slope += own.slope, all.pull += own.pull;
    const double scale = all.slope.diagonal().maxCoeff();
    if (!(scale > 0)) return;
    for (int view = 0; view < scene.size(); ++view) {
      if (all.slope(view, view) > scale / 100) known.push_back(view);
    }
    all.slope.diagonal().array() += 1e-4 * scale;
    inverse_.setIdentity(scene.size(), scene.size());
    all.slope.llt().solveInPlace(inverse_);
    lags = inverse_.lazyProduct(all.pull);
  }

  /// What the error of a view's lag, less the mean of the `others`', seldom exceeds.
  [[nodiscard]] double margin(int view, std::span<const int> others) const {
    Eigen::VectorXd weights = inverse_.col(view);
    for (const int other : others) weights -= inverse_.col(other) / others.size();
    NoisySum error(TimeCosts{{.cost = {}, .rate = rate_}});
    for (const Equations& own : probes_)
      error.add(own.instant, weights.dot(own.pull - own.slope.lazyProduct(lags)));
    // A few stretches hold most of the motion, and the fit takes up part of their errors.
    return 1.3 * error.margin();
  }

  Eigen::VectorXd lags;    ///< instants, up to a common shift
  std::vector<int> known;  ///< the views that see enough motion

 private:
  using Point = std::optional<Meeting<double>>;

  /// `slope * lags = pull`, of one probe.
  struct Equations {
    Equations(int when, int views)
        : instant(when),
          slope(Eigen::MatrixXd::Zero(views, views)),
          pull(Eigen::VectorXd::Zero(views)) {}

    void add(const Meeting<double>& meeting, std::span<const SightLine<double>> lines,
             const Vec3<double>& velocity) {
      double variance = 0;
      for (const SightLine<double>& line : lines) variance += 1 / line.precision;
      variance *= square(meeting.size) / static_cast<double>(lines.size());
      for (const SightLine<double>& line : lines) {
        const Vec3<double> across = (1 / variance) * line.offset(velocity);
        const Vec3<double> shared = meeting.covariance * across;
        pull[line.view] += dot(across, meeting.point - line.origin);
        slope(line.view, line.view) += dot(across, velocity);
        for (const SightLine<double>& other : lines)
          slope(line.view, other.view) -= dot(shared, other.offset(velocity));
      }
    }

    int instant;
    Eigen::MatrixXd slope;
    Eigen::VectorXd pull;
  };

  /// Nothing where the point jumps, as an outlier or another person makes it.
  [[nodiscard]] std::optional<Vec3<double>> velocity(const Point& before, const Point& now,
                                                     const Point& after) const {
    if (!before || !now || !after) return std::nullopt;
    const Vec3<double> way = 0.5 * (after->point - before->point);
    const double bend = norm(before->point + way - now->point);
    if (bend > 0.08 * now->size + norm(way) / 4) return std::nullopt;
    return (1.0 / step_) * way;
  }

  void add_run(Scene& scene, int first, int end) {
    const std::vector<Camera<double>> cameras = cameras_of(scene);
    const std::size_t start = probes_.size();
    std::vector<RigProbe> probes;
    for (int instant = first; instant < end; instant += step_) {
      probes.emplace_back(scene, instant, static_cast<int>(start));
      probes_.emplace_back(instant, scene.size());
    }
    std::vector<std::vector<SightLine<double>>> lines(probes.size());
    std::vector<Point> points(probes.size());
    std::vector<std::optional<Vec3<double>>> velocities(probes.size());
    for (int k = 0; k < 2 * Outline::slots; ++k) {
      for (std::size_t i = 0; i < probes.size(); ++i) {
        probes[i].find_lines(k, cameras, lines[i]);
        std::span meeting = lines[i];
        points[i] = triangulate(meeting);
        lines[i].resize(meeting.size());
      }
      Vec3<double> sum;
      double count = 0;
      for (std::size_t i = 1; i + 1 < probes.size(); ++i) {
        velocities[i] = velocity(points[i - 1], points[i], points[i + 1]);
        if (const auto& own = velocities[i]) sum += *own, ++count;
      }
      // Steady motion says nothing: a bias of the calibration or the detector looks the same.
      for (std::size_t i = 0; i < probes.size(); ++i) {
        const Point& point = points[i];
        const auto& own = velocities[i];
        if (point && own) probes_[start + i].add(*point, lines[i], *own - (1 / count) * sum);
      }
    }
  }

  double rate_;
  int step_;
  std::vector<Equations> probes_;
  Eigen::MatrixXd inverse_;
};

/// One step of the fit. The most cameras that are in step define the timeline, and another leaves
/// it only by what stands out from its error. Returns the largest change, in frames.
inline double refine_clocks(Scene& scene, const Survey& whole) {
  constexpr double least_lag = 0.25;
  const LagFit fit(scene, whole);
  const auto total = [&](int view) {
    return scene.clock(view).offset + scene.clock(view).rate * fit.lags[view];
  };
  const auto nearly_in_step = [&](int view) {
    const Clock& own = scene.clock(view);
    return own.rate == 1 && own.skips.empty() && std::abs(own.offset) < 1;
  };
  std::vector<int> majority;
  for (const int view : fit.known) {
    std::vector<int> same = fit.known;
    std::erase_if(same, [&](int other) {
      return !nearly_in_step(other) || std::abs(total(other) - total(view)) >= least_lag;
    });
    if (nearly_in_step(view) && same.size() > majority.size()) majority = same;
  }
  if (majority.empty()) return 0;
  KnownMean base;
  for (const int view : majority) base.add(total(view));
  double largest = 0;
  for (const int view : fit.known) {
    const double margin = fit.margin(view, majority);
    const double given = scene.clock(view).offset;
    double offset = total(view) - scene.clock(view).rate * base();
    if (nearly_in_step(view)) {
      const bool clear = std::abs(offset) > std::max(least_lag, margin);
      if (!clear || std::ranges::count(majority, view) > 0) offset = 0;
    } else if (!(margin < 1)) {
      continue;
    }
    largest = std::max(std::abs(offset - given), largest);
    scene.change(view, [&](CameraCorrection& own) { own.offset = offset; });
  }
  return largest;
}

}  // namespace hypersample::detail
