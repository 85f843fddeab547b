// What a user compiles to track keypoints.
#include "hypersample/pipeline/tracker.hpp"

#include "hypersample/body/human.hpp"
#include "hypersample/likelihood/keypoints.hpp"

using Frame = std::array<std::span<const float>, 3>;

Eigen::Vector3f track(const std::array<hs::Camera<float>, 3>& cameras, double time,
                      const Frame& frame) {
  static auto tracker =
      hs::make_tracker(hs::human_body(), hs::KeypointLikelihood{cameras, hs::halpe26});
  return tracker.update(time, frame).joints[0];
}
