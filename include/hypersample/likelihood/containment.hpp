// Keeps a body inside a silhouette. Contour points draw limbs to themselves, but say nothing
// against a limb where there is no contour at all.
#pragma once

#include <algorithm>
#include <numbers>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/likelihood/flat_body.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

/// The signed distance from one view's silhouette, on the plane through the subject.
class Containment {
 public:
  Containment(const Camera<float>& camera, const MaskView& mask, const Vec3<float>& centre,
              float scale)
      : plane_(SubjectPlane<float>::facing(camera.position(), centre)),
        pitch_(0.016F * scale),
        distances_(static_cast<std::size_t>(side) * side) {
    std::vector<float> depths(distances_.size());
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const Vec2<float> at =
            pitch_ * (cast<float>(Vec2<int>{x, y}) - Vec2<float>{middle, middle});
        const Vec3<float> point =
            camera.to_camera(centre + at.x * plane_.right + at.y * plane_.down);
        const Vec2<float> pixel =
            map(camera.to_pixel(point), [](float p) { return clamp(p + 0.5F, -1.0F, 1e6F); });
        const Vec2<int> whole{static_cast<int>(pixel.x), static_cast<int>(pixel.y)};
        // What the camera does not see may be part of the person.
        const bool inside =
            !camera.faces(point) || !mask.contains(whole.x, whole.y) || mask(whole.x, whole.y) != 0;
        distances_[y * side + x] = inside ? 0 : side;
        depths[y * side + x] = inside ? side : 0;
      }
    }
    spread(distances_);
    spread(depths);
    for (std::size_t i = 0; i < depths.size(); ++i) {
      distances_[i] = pitch_ * (depths[i] > 0 ? 0.5F - depths[i] : distances_[i] - 0.5F);
    }
  }

  /// Two points on each capsule's axis should lie inside by some of its radius.
  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
    const float precision = 1 / square(deviation * pose.skeleton->scale);
    LogSum<L> sum;
    for (int index = 0; const Capsule& capsule : pose.skeleton->capsules) {
      const Vec3<L> start = pose.sites[capsule.start] - cast<L>(plane_.origin);
      const Vec3<L> axis = pose.sites[capsule.end] - pose.sites[capsule.start];
      const float margin = 0.6F * min(pose.skeleton->sites[capsule.start].radius,
                                      pose.skeleton->sites[capsule.end].radius);
      for (const float along : {0.5F, 1.0F}) {
        const Vec3<L> point = start + L(along) * axis;
        const Vec3<L> field = read(plane_.project(point, plane_.magnification(point)));
        const L excess = max(field.z + margin, L(0));
        if (!any(excess > L(0))) continue;
        const L squared = precision / square(stage.widening) * excess * excess;
        const L weight = select(excess > L(0), precision * loss.weight(squared), L(0));
        sink(SurfaceTerm<L>{index, L(along),
                            field.x * cast<L>(plane_.right) + field.y * cast<L>(plane_.down),
                            -excess, weight});
        sum.add(loss.base(squared));
      }
      ++index;
    }
    return loss.gain() * sum.total();
  }

 private:
  static constexpr int side = 160;  // cells
  static constexpr float middle = (side - 1) / 2.0F;
  static constexpr float deviation = 0.014F;  // metres
  static constexpr StudentLoss<float, 1> loss{3};

  /// The chamfer distance in cells, by one pass down and one up.
  static void spread(std::vector<float>& cells) {
    for (int pass = 0; pass < 2; ++pass) {
      for (int y = 1; y < side; ++y) {
        float* row = &cells[static_cast<std::size_t>(y) * side];
        const float* above = row - side;
        for (int x = 1; x + 1 < side; ++x) {
          const float diagonal = min(above[x - 1], above[x + 1]) + std::numbers::sqrt2_v<float>;
          row[x] = min(row[x], min(above[x] + 1, diagonal));
        }
        for (int x = 1; x < side; ++x) row[x] = min(row[x], row[x - 1] + 1);
      }
      std::ranges::reverse(cells);
    }
  }

  /// The distance's gradient in x and y, and the distance in z.
  template <class L>
  [[nodiscard]] Vec3<L> read(const Vec2<L>& point) const {
    const L x = clamp(point.x * (1 / pitch_) + middle, L(1), L(side - 3));
    const L y = clamp(point.y * (1 / pitch_) + middle, L(1), L(side - 3));
    Vec3<L> field;
    for (int lane = 0; lane < lane_count<L>; ++lane) {
      const auto column = static_cast<int>(get_lane(x, lane));
      const auto row = static_cast<int>(get_lane(y, lane));
      const float* cell = &distances_[row * side + column];
      const float across = (cell[1] - cell[0] + cell[side + 1] - cell[side]) / 2;
      const float down = (cell[side] - cell[0] + cell[side + 1] - cell[1]) / 2;
      insert(field, lane,
             {across / pitch_, down / pitch_,
              cell[0] + across * (get_lane(x, lane) - static_cast<float>(column)) +
                  down * (get_lane(y, lane) - static_cast<float>(row))});
    }
    return field;
  }

  SubjectPlane<float> plane_;
  float pitch_;  // metres between cells
  std::vector<float> distances_;
};

}  // namespace hypersample
