// One camera cannot tell a larger body from a nearer one, but only one size puts it on the floor.
#pragma once

#include <cmath>
#include <limits>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/camera/ground.hpp"

namespace hypersample {

/// A running estimate of the subject's scale, in which frames above the floor, as in a jump, count
/// for less than frames below it.
template <class S>
class FloorScale {
 public:
  /// The factor by which to grow the body and its distance from the camera; 1 where the floor
  /// would give it an unlikely size, since the subject is then not on that floor. The lowest of
  /// several uncertain points is likely too low: by `slack`, in metres.
  S correction(const Ground& ground, const Vec3<S>& camera, const PlacedPose<S>& pose, S interval,
               S slack = 0) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    S lowest = std::numeric_limits<S>::max();
    for (int i = 0; i < skeleton.site_count(); ++i) {
      lowest = min(ground.height_of(pose.sites[i]) - skeleton.sites[i].radius, lowest);
    }
    const S above = ground.height_of(camera);
    const S change = std::log(above / (above - lowest - slack));
    const bool likely = above > skeleton.scale / 2 &&
                        abs(std::log(skeleton.scale) + change) < 2 * skeleton.shape[0].deviation;
    if (!likely) return 1;
    const bool first = seconds_ == 0;
    // Nobody sinks into the floor, so the frames so far were above it, until it is regained.
    sunk_ = change < -S(misled() ? 0.01 : 0.05) ? sunk_ + interval : 0;
    if (misled()) seconds_ = min(seconds_, S(0.05));
    seconds_ = min(seconds_ + max(interval, S(1e-3)), memory);
    return std::exp(first ? change : interval / seconds_ * clamp(change, S(-0.04), S(0.02)));
  }

  /// Whether the floor has had a say.
  [[nodiscard]] bool used() const { return seconds_ > 0; }
  /// Whether the last frame showed that the earlier ones were above it.
  [[nodiscard]] bool misled() const { return sunk_ > S(0.1); }

 private:
  static constexpr S memory = 5;  // seconds
  S seconds_ = 0, sunk_ = 0;
};

}  // namespace hypersample
