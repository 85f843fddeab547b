// How tall the person is whom a rig has seen.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "hypersample/capture/detail/calibration/rig_fit.hpp"

namespace hypersample::detail::calibration {

/// Person 0's height over the preset's, by the path from the ankles to the head: a detector's own
/// idea of the joints between cancels along it. What is never seen is taken in proportion.
inline double measure_size(const RigFit& rig) {
  using Points = std::span<const Vec3<double>>;
  std::array<Vec3<double>, sketch_points> standing;
  for (int k = 0; k < sketch_points; ++k) standing[k] = cast<double>(standing_point(k));
  double measured = 0;
  double usual = 0;
  const auto add = [&](double share, auto length) {
    std::vector<double> lengths;
    for (int m = 0; const auto& points : rig.result.points) {
      if (rig.bundle.moments[m++].person == 0 && length(points) > 0)
        lengths.push_back(length(points));
    }
    if (lengths.empty()) return false;
    measured += quantile(lengths, share);
    usual += length(standing);
    return true;
  };
  const int hip = human_landmark("LHip");
  const int knee = human_landmark("LKnee");
  for (const int end : {hip, human_landmark("LAnkle")}) {
    add(0.5, [&](Points p) {
      return (norm(p[knee] - p[end]) + norm(p[other_side(knee)] - p[other_side(end)])) / 2;
    });
  }
  // Bending only shortens the trunk and the neck, so they count near their longest.
  const auto add_up_to = [&](std::string_view first, std::string_view second) {
    return add(0.7, [&, a = human_landmark(first), b = human_landmark(second)](Points p) {
      const auto both = [&](int k) { return p[k] + p[other_side(k)]; };
      return norm(both(a) + both(b) - 2.0 * both(hip)) / 4;
    });
  };
  if (!add_up_to("LEar", "Head") && !add_up_to("LEar", "LEar") && !add_up_to("Head", "Head")) {
    add_up_to("LShoulder", "LShoulder");
  }
  return usual > 0 ? measured / usual : rig.size();
}

}  // namespace hypersample::detail::calibration
