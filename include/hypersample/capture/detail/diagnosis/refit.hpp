// One camera as the estimator places it among the others, which are held.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/capture/adjustment.hpp"
#include "hypersample/capture/detail/diagnosis/health.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::detail {

/// The probes that a view is in, with a few other views, so that the cost stays linear in cameras.
inline Bundle bundle_about(int view, std::span<const RigProbe> probes,
                           std::span<const Camera<double>> cameras, double metres, double rate) {
  constexpr std::size_t most_views = 6;
  std::vector<int> shared(cameras.size());
  Bundle bundle;
  for (const RigProbe& probe : probes) {
    if (!probe.has(view)) continue;
    for (const RigProbe::Member& member : probe.members) ++shared[member.view];
    bundle.landmarks = std::max(static_cast<int>(probe.members[0].rays.size()), bundle.landmarks);
  }
  std::vector<int> views(cameras.size());
  std::iota(views.begin(), views.end(), 0);
  sort_by(views, [&](int other) { return other == view ? INT_MIN : -shared[other]; });
  views.resize(std::min(views.size(), most_views));
  for (const int other : views) bundle.cameras.push_back({cameras[other].cast<double>(metres), {}});
  for (const RigProbe& probe : probes) {
    if (!probe.has(view)) continue;
    Moment& moment = bundle.moments.emplace_back(
        Moment{probe.instant / rate, 0, std::vector<Glimpse>(views.size() * bundle.landmarks)});
    for (const RigProbe::Member& member : probe.members) {
      const auto place = std::ranges::find(views, member.view);
      if (place == views.end()) continue;
      for (auto k = (place - views.begin()) * bundle.landmarks; const auto& ray : member.rays) {
        if (ray.precision > 0)
          moment.glimpses[k] = {cameras[member.view].to_pixel(ray.direction), {}, ray.precision};
        ++k;
      }
    }
  }
  return bundle;
}

struct Refit {
  /// The camera turns about its centre and, if `shifting`, moves too.
  Refit(const Scene& scene, int which, std::span<const RigProbe> probes, bool shifting)
      : view(which), cameras(cameras_of(scene)), survey(probes, cameras) {
    // The estimator's constants are for a person, in metres.
    const double size = quantile(survey.sizes);
    const Bundle bundle = bundle_about(view, probes, cameras, usual_spread / size, scene.rate());
    if (bundle.moments.empty() || !(size > 0)) return;
    Bundle freed = bundle;
    freed.cameras[0].freedom = {.turn = 0.3, .shift = shifting ? 0.5 : 0};
    const Adjustment result = adjust(freed, {.iterations = 8});
    cameras[view] = result.cameras[0].camera.cast<double>(size / usual_spread);
    survey = Survey(probes, cameras);

    std::vector<double> shares;
    for (const std::vector<Vec3<double>>& points : result.points) {
      for (const Vec3<double>& point : points) {
        if (!is_known(point)) continue;
        const Vec3<double> before = bundle.cameras[0].camera.to_camera(point);
        const Vec3<double> after = result.cameras[0].camera.to_camera(point);
        shares.push_back(norm(normalised(after) - normalised(before)) * norm(after) / usual_spread);
      }
    }
    if (!shares.empty()) error = quantile(shares);
  }

  /// Whether the error is beyond a detector's. Those depend on the view, and pass for a camera's up
  /// to about three times the misfit that remains.
  [[nodiscard]] bool stands_out() const {
    return error > std::max(least_error, 3.5 * survey.health(view).misfit);
  }

  int view;
  std::vector<Camera<double>> cameras;
  Survey survey;     ///< of the same probes, afterwards
  double error = 0;  ///< by how much of their spread the given camera misplaced the subject
};

/// The least mean misfit of the views, with any one of the likeliest few refitted. A mistake
/// is believed only if it does better than this would have.
inline double misfit_after_refit(Scene& scene, std::span<const int> instants, bool shifting) {
  constexpr double modest_error = 1.5;
  const Survey given(scene, instants);
  std::vector<int> views = scene.views();
  sort_by(views,
          [&](int view) { return -given.health(view).misfit - norm(given.health(view).shift); });
  double least = given.overall();
  for (const int view : std::span(views).first(std::min<std::size_t>(views.size(), 3))) {
    const Refit refit(scene, view, probes_at(scene, instants, view), shifting);
    if (refit.error < modest_error) least = std::min(refit.survey.overall(), least);
  }
  return least;
}

}  // namespace hypersample::detail
