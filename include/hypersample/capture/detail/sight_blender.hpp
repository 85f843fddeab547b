// What a network would have seen in an image between two that it was shown.
#pragma once

#include <vector>

#include "hypersample/capture/detail/keypoint_blender.hpp"
#include "hypersample/image/pose_network.hpp"

namespace hypersample::detail {

class SightBlender {
 public:
  SightBlender(const Skeleton<float>& skeleton, const KeypointLayout& layout)
      : layout_(layout), blender_(layout_points(skeleton, layout)) {}

  /// At `share` of the way from `first` to `second`, without its mask. Nobody, unless both show the
  /// same person.
  [[nodiscard]] std::vector<float> keypoints(const Sight& first, const Sight& second, float share) {
    if (!linked(first, second)) return {};
    std::vector<float> points = (share < 0.5F ? first : second).keypoints;
    blender_.blend(points, (share < 0.5F ? second : first).keypoints, min(share, 1 - share));
    return points;
  }

  /// Carries both masks along the keypoints' motion and averages them, so that an error in that
  /// motion cancels.
  [[nodiscard]] SoftMask mask(const Sight& first, const Sight& second, float share) {
    const SoftMask& a = first.mask;
    const SoftMask& b = second.mask;
    if (!linked(first, second) || a.empty() || b.empty()) return {};
    const Vec2<float> low = a.corner + share * (b.corner - a.corner);
    const Vec2<float> high = a.far_corner() + share * (b.far_corner() - a.far_corner());
    const float spacing = 6 * a.step;
    find_motion(first, second, share, low, high, spacing);
    return SoftMask::sample(low, high, a.step, [&](const Vec2<float>& pixel) {
      const Vec2<float> move =
          interpolate(motion_.view(), (1 / spacing) * (pixel - low), std::identity{});
      return (1 - share) * a.log_odds(pixel - share * move) +
             share * b.log_odds(pixel + (1 - share) * move);
    });
  }

 private:
  static bool linked(const Sight& first, const Sight& second) {
    return !first.empty() && !second.empty() && first.region.distance(second.region) < 0.25F;
  }

  /// On a grid, each place moves as the keypoints near it do.
  void find_motion(const Sight& first, const Sight& second, float share, const Vec2<float>& low,
                   const Vec2<float>& high, float spacing) {
    std::vector<float> moved = first.keypoints;
    blender_.blend(moved, second.keypoints, 1);
    motion_.width = static_cast<int>((high.x - low.x) / spacing) + 2;
    motion_.height = static_cast<int>((high.y - low.y) / spacing) + 2;
    motion_.pixels.clear();
    for (int cell = 0; cell < motion_.width * motion_.height; ++cell) {
      const Vec2<float> place = cast<float>(Vec2<int>{cell % motion_.width, cell / motion_.width});
      Vec2<float> sum;
      float total = 1e-12F;
      for (int k = 0; k < layout_.size(); ++k) {
        const float* from = &first.keypoints[3 * k];
        if (layout_.points[k].empty() || !(from[2] > 0)) continue;
        const Vec2<float> move{moved[3 * k] - from[0], moved[3 * k + 1] - from[1]};
        const Vec2<float> apart =
            (1 / spacing) * (Vec2<float>{from[0], from[1]} + share * move - low) - place;
        const float weight = 1 / square(1 + dot(apart, apart));
        sum = sum + weight * move;
        total += weight;
      }
      motion_.pixels.push_back((1 / total) * sum);
    }
  }

  KeypointLayout layout_;
  KeypointBlender blender_;
  BasicImage<Vec2<float>> motion_;
};

}  // namespace hypersample::detail
