// Each camera's residuals at many probes, and what they add up to.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <span>
#include <vector>

#include "hypersample/capture/detail/bundle/residuals.hpp"
#include "hypersample/capture/detail/clock/costs.hpp"
#include "hypersample/capture/detail/diagnosis/survey.hpp"

namespace hypersample::detail {

/// By how much of the subject's spread a camera must be off to be changed: 5 cm on an adult. A
/// detector's own errors depend on the view, and explain up to that.
inline constexpr double least_error = 0.09;
inline constexpr double usual_spread = 0.55;  ///< metres, of a standing adult

inline std::vector<Camera<double>> cameras_of(const Scene& scene) {
  std::vector<Camera<double>> cameras(scene.size());
  for (int view = 0; view < scene.size(); ++view) cameras[view] = scene.camera(view);
  return cameras;
}

/// So many of the items, evenly.
inline std::vector<int> spaced(std::span<const int> items, std::size_t most) {
  std::vector<int> result(std::min(items.size(), most));
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = items[(2 * i + 1) * items.size() / (2 * result.size())];
  return result;
}

/// The mean of the lower half: in the other probes, a bystander may stand in for the subject.
inline double better_half(std::vector<double> values) {
  std::ranges::sort(values);
  values.resize((values.size() + 1) / 2);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// One camera's residuals at several probes.
struct Health {
  explicit Health(std::span<const ViewResidual> residuals) {
    std::vector<double> misfits;
    std::vector<double> all;
    std::array<std::vector<double>, 3> shifts;
    for (const ViewResidual& own : residuals) {
      if (std::isnan(own.misfit)) continue;
      all.push_back(std::min(own.misfit, stray_misfit));
      if (own.misfit == worst_misfit) continue;
      misfits.push_back(own.misfit);
      for (int axis = 0; axis < 3; ++axis) shifts[axis].push_back(to_eigen(own.shift)[axis]);
    }
    shown = static_cast<int>(all.size());
    matched = static_cast<int>(misfits.size());
    if (shown == 0) return;
    overall = better_half(all);
    // A camera that can seldom be compared says too little to be condemned.
    if (8 * matched < shown && 8 * shown >= std::min<std::ptrdiff_t>(std::ssize(residuals), 64))
      misfit = worst_misfit;
    if (8 * matched < shown) return;
    misfit = better_half(misfits);
    shift = {quantile(shifts[0]), quantile(shifts[1]), quantile(shifts[2])};
  }

  /// Whether it shows people, but hardly ever those of the others.
  [[nodiscard]] bool strays() const { return misfit == worst_misfit; }
  [[nodiscard]] bool doubtful() const {
    return misfit > clean_misfit || norm(shift) > 0.7 * least_error;
  }

  int shown = 0, matched = 0;
  double misfit = 0;
  double overall = 0;  ///< the same, with the probes in which it matches nobody
  Vec3<double> shift;
};

/// A row of residuals per camera.
struct Survey {
  explicit Survey(int views) : rows(views) {}
  Survey(std::span<const RigProbe> probes, std::span<const Camera<double>> cameras)
      : rows(cameras.size()) {
    for (const RigProbe& probe : probes) add(probe, cameras);
  }
  /// It holds no probe for longer than it takes to measure it.
  Survey(Scene& scene, std::span<const int> when) : rows(scene.size()) {
    const std::vector<Camera<double>> cameras = cameras_of(scene);
    for (int turn = 0; const int instant : when) add(RigProbe(scene, instant, turn++), cameras);
  }

  void add(const RigProbe& probe, std::span<const Camera<double>> cameras) {
    if (probe.compared.empty()) return;
    const ProbeFit fit(probe, cameras);
    instants.push_back(probe.instant);
    for (std::size_t view = 0; view < rows.size(); ++view) rows[view].push_back(fit.views[view]);
    if (fit.size > 0) sizes.push_back(fit.size);
  }

  [[nodiscard]] Health health(int view) const { return Health(rows[view]); }

  /// The mean over the views that can be compared, or NaN.
  [[nodiscard]] double overall() const {
    KnownMean mean;
    for (const std::vector<ViewResidual>& row : rows) {
      if (const Health own(row); own.shown > 0) mean.add(own.overall);
    }
    return mean();
  }

  /// Some of the instants at which a view can be compared.
  [[nodiscard]] std::vector<int> instants_of(int view, std::size_t most) const {
    std::vector<int> result;
    for (std::size_t i = 0; i < instants.size(); ++i) {
      if (!std::isnan(rows[view][i].misfit)) result.push_back(instants[i]);
    }
    return spaced(result, most);
  }

  /// The mean logarithm of the misfits of all views that matched, by which models are compared.
  [[nodiscard]] double level() const {
    KnownMean mean;
    for (const std::vector<ViewResidual>& row : rows) {
      for (const ViewResidual& own : row) {
        if (own.misfit < worst_misfit) mean.add(std::log(own.misfit + 0.003));
      }
    }
    return mean();
  }

  std::vector<int> instants;
  std::vector<std::vector<ViewResidual>> rows;
  std::vector<double> sizes;
};

inline std::vector<RigProbe> probes_at(Scene& scene, std::span<const int> instants,
                                       int doubted = -1) {
  std::vector<RigProbe> probes;
  probes.reserve(instants.size());
  for (int turn = 0; const int instant : instants)
    probes.emplace_back(scene, instant, turn++, doubted);
  return probes;
}

}  // namespace hypersample::detail
