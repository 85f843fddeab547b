// How tall the person is whom a rig has seen.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "hypersample/capture/detail/calibration/rig_fit.hpp"

namespace hypersample::detail::calibration {

/// Person 0's height over the preset's, by the path from the feet to the head: a detector's own
/// idea of the joints between cancels along it, and several points at each end share their errors.
/// What is never seen is taken in proportion.
inline double measure_size(const RigFit& rig) {
  using Points = std::span<const Vec3<double>>;
  using Names = std::vector<std::string_view>;
  std::array<Vec3<double>, sketch_points> standing;
  for (int k = 0; k < sketch_points; ++k) standing[k] = cast<double>(standing_point(k));
  double measured = 0;
  double usual = 0;
  // From a joint to the middle of the first of `ends` that is often seen, over both sides.
  const auto add = [&](std::string_view joint, const std::vector<Names>& ends, bool trunk) {
    for (const Names& names : ends) {
      const auto length = [&](Points p) {
        std::array<Vec3<double>, 2> sides;
        for (const std::string_view name : names) {
          const int from = human_landmark(joint);
          const int to = human_landmark(name);
          sides[0] += p[to] - p[from];
          sides[1] += p[other_side(to)] - p[other_side(from)];
        }
        return (trunk ? norm(sides[0] + sides[1]) : norm(sides[0]) + norm(sides[1])) /
               static_cast<double>(2 * names.size());
      };
      std::vector<double> lengths;
      for (int m = 0; const auto& points : rig.result.points) {
        if (rig.bundle.moments[m++].person == 0 && length(points) > 0)
          lengths.push_back(length(points));
      }
      if (lengths.size() < 8) continue;
      // Bending only shortens the trunk and the neck, so they count near their longest.
      measured += quantile(lengths, trunk ? 0.7 : 0.5);
      usual += length(standing);
      return;
    }
  };
  add("LKnee", {{"LAnkle", "LHeel"}, {"LAnkle"}}, false);
  add("LHip", {{"LKnee"}}, false);
  add("LHip", {{"LEar", "LEye", "Head"}, {"LEar", "LEye"}, {"Head"}, {"LShoulder"}}, true);
  return usual > 0 ? measured / usual : rig.size();
}

}  // namespace hypersample::detail::calibration
