// A bundle's first points, and how far its glimpses miss them.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "hypersample/capture/detail/bundle/moment_system.hpp"
#include "hypersample/multiview/triangulation.hpp"

namespace hypersample::detail {

/// The value below which `share` of them lie, or NaN of nothing. It reorders the values.
inline double quantile(std::vector<double>& values, double share = 0.5) {
  if (values.empty()) return NAN;
  const auto place = values.begin() + static_cast<long>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// Where each landmark's rays come nearest, if that is ahead of all their cameras.
inline std::vector<Vec3<double>> meet_rays(const Bundle& bundle, const Moment& moment) {
  std::vector<Vec3<double>> points(bundle.landmarks, {NAN, NAN, NAN});
  std::vector<SightLine<double>> lines;
  for (int k = 0; k < bundle.landmarks; ++k) {
    lines.clear();
    for (int view = 0; view < std::ssize(bundle.cameras); ++view) {
      const Glimpse& glimpse = moment.glimpses[view * bundle.landmarks + k];
      if (!(glimpse.weight > 0)) continue;
      const Camera<double>& camera = bundle.cameras[view].camera;
      const PixelRay<double> ray = camera.ray(glimpse.pixel);
      if (ray.valid) lines.push_back({{ray.direction, 1}, camera.position()});
    }
    if (lines.size() < 2) continue;
    const Vec3<double> point = Meeting<double>(lines).point;
    const auto ahead = [&](const auto& line) {
      return dot(point - line.origin, line.direction) > 0;
    };
    if (std::ranges::all_of(lines, ahead)) points[k] = point;
  }
  return points;
}

/// Per camera and moment, the metres that a pixel spans at the person.
inline Eigen::MatrixXd pixel_sizes(const BundleState& state) {
  Eigen::MatrixXd sizes(state.cameras.size(), state.points.size());
  std::vector<double> distances;
  for (int view = 0; view < sizes.rows(); ++view) {
    const Camera<double>& camera = state.cameras[view].camera;
    for (int moment = 0; moment < sizes.cols(); ++moment) {
      distances.clear();
      for (const Vec3<double>& point : state.points[moment]) {
        if (!is_known(point)) continue;
        const Vec3<double> own = camera.to_camera(point);
        distances.push_back(camera.lens.model != LensModel::fisheye ? abs(own.z) : norm(own));
      }
      sizes(view, moment) = quantile(distances) / camera.focal.x;
    }
  }
  return sizes;
}

/// Calls `visit(moment, view, metres, deviation)` for each glimpse of a known point. The median of
/// `deviation` estimates a sure keypoint's, allowing for what the point's own fit has absorbed.
void each_miss(const Bundle& bundle, const BundleState& state, const Eigen::MatrixXd& sizes,
               auto visit) {
  const auto views = static_cast<int>(bundle.cameras.size());
  for (int m = 0; m < std::ssize(bundle.moments); ++m) {
    const Moment& moment = bundle.moments[m];
    for (int k = 0; k < bundle.landmarks; ++k) {
      if (!is_known(state.points[m][k])) continue;
      const auto glimpse = [&](int view) -> const Glimpse& {
        return moment.glimpses[view * bundle.landmarks + k];
      };
      double seen = 0;
      for (int view = 0; view < views; ++view) seen += glimpse(view).weight > 0 ? 1 : 0;
      const double usual = seen > 2 ? 1.15 * std::sqrt(1 - 1.5 / seen) : 0.477;
      for (int view = 0; view < views; ++view) {
        if (!(glimpse(view).weight > 0)) continue;
        const AdjustedCamera& own = state.cameras[view];
        const Vec2<double> miss =
            pixel_miss(own, own.camera.project(state.points[m][k]), glimpse(view), moment.time);
        const double metres = sizes(view, m) * std::sqrt(dot(miss, miss));
        if (std::isfinite(metres))
          visit(m, view, metres, metres * std::sqrt(glimpse(view).weight) / usual);
      }
    }
  }
}

inline double estimate_noise(const Bundle& bundle, const BundleState& state,
                             const Eigen::MatrixXd& sizes) {
  std::vector<double> all;
  each_miss(bundle, state, sizes, [&](int, int, double, double scaled) { all.push_back(scaled); });
  return quantile(all);
}

/// Fills in the misses of an adjustment that has its cameras.
inline void report_misses(const Bundle& bundle, const BundleState& state, Adjustment& result) {
  const auto views = static_cast<int>(bundle.cameras.size());
  std::vector<std::vector<double>> cells(bundle.moments.size() * views);
  each_miss(bundle, state, pixel_sizes(state), [&](int moment, int view, double metres, double) {
    cells[moment * views + view].push_back(metres);
  });
  result.misses.resize(std::ssize(bundle.moments), views);
  for (int view = 0; view < views; ++view) {
    std::vector<double> all;
    for (int moment = 0; moment < result.misses.rows(); ++moment) {
      std::vector<double>& cell = cells[moment * views + view];
      result.misses(moment, view) = quantile(cell);
      all.insert(all.end(), cell.begin(), cell.end());
    }
    result.cameras[view].miss = quantile(all);
    result.cameras[view].glimpses = static_cast<int>(all.size());
  }
}

}  // namespace hypersample::detail
