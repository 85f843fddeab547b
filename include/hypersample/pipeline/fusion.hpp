// A tracker on keypoints and masks together.
#pragma once

#include <ranges>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace hypersample {

/// How far each is trusted. The defaults suit a good detector beside background subtraction.
struct Fusion {
  KeypointOptions keypoints{};
  float contour_weight = contour_weight_beside_keypoints;
  bool shadows = true;  ///< whether masks may hold the shadows on the floor
  Tuning tuning{};
};

/// For a light pose network, whose masks are far more exact than its points. More weight on them
/// gains only where the calibration is exact.
inline Fusion network_fusion() {
  Fusion fusion{{.deviation = 0.04F, .freedom = 4}, 0.7F, false};
  fusion.tuning.solver.iterations = 6;
  fusion.tuning.solver.widening = 3;
  return fusion;
}

/// Its observation is `std::tie(detections, masks)`.
template <class TheBody, std::ranges::range Cameras>
auto make_fused_tracker(const TheBody& body, const Cameras& cameras, const KeypointLayout& layout,
                        const Fusion& fusion = {}, const TrackerOptions& options = {}) {
  ContourOptions contours;
  if (fusion.shadows) contours.ground = options.ground;
  const SumLikelihood likelihood{
      Weighted{KeypointLikelihood{cameras, layout, fusion.keypoints}},
      Weighted{ContourLikelihood{cameras, contours}, fusion.contour_weight}};
  return make_tracker(body, likelihood, JointMethod<>{.tuning = fusion.tuning}, options);
}

}  // namespace hypersample
