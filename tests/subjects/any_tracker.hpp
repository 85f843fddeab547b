// The keypoint tracker of a body whose sizes are chosen at run time.
#pragma once

#include <vector>

#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace test {

using AnyCameras = std::vector<hs::Camera<float>>;

inline auto any_tracker(const hs::Body<float>& body, const AnyCameras& cameras,
                        const hs::KeypointLayout& layout) {
  return hs::make_tracker(body, hs::KeypointLikelihood{cameras, layout});
}

using AnyTracker = decltype(any_tracker(hs::Body<float>(), {}, {}));

}  // namespace test
