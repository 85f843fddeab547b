// One view's silhouette as a grid of signed distances, on the plane through the subject.
#pragma once

#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/distance_transform.hpp"
#include "hypersample/image/detail/mask_lookup.hpp"
#include "hypersample/likelihood/detail/silhouette/containment.hpp"

namespace hypersample {

class SilhouetteField {
 public:
  static constexpr int side = 160;  ///< cells

  /// Around `centre`, for a body of this scale. The mask must not be empty.
  void compute(const Camera<float>& camera, const MaskView& mask, const Vec3<float>& centre,
               float scale) {
    using L = NativeLanes<float>;
    plane_ = SubjectPlane<float>::facing(camera.position(), centre);
    pitch_ = 0.016F * scale;
    inside_.resize(static_cast<std::size_t>(side) * side);
    const Vec3<float> right = pitch_ * (camera.rotation * plane_.right);
    const Vec3<float> down = pitch_ * (camera.rotation * plane_.down);
    const Vec3<float> corner = camera.to_camera(centre) - middle * (right + down);
    const Vec2<L> last{static_cast<float>(mask.width - 1), static_cast<float>(mask.height - 1)};
    const L ramp = make_lanes<L>([](int lane) { return static_cast<float>(lane); });
    for (int cell = 0; cell < side * side; cell += lane_count<L>) {
      const Vec2<float> at = cast<float>(Vec2<int>{cell % side, cell / side});
      const Vec3<L> point = cast<L>(corner + at.y * down) + (ramp + at.x) * cast<L>(right);
      const Vec2<L> pixel = camera.to_pixel(point);
      const L x = clamp(pixel.x, L(0), last.x);
      const L y = clamp(pixel.y, L(0), last.y);
      const MaskOf<L> seen =
          camera.faces(point) && max(abs(x - pixel.x), abs(y - pixel.y)) < L(0.5F);
      // What the camera does not see may be part of the person.
      const unsigned bits = to_bits(!seen || nearest_pixel(mask, x, y) > L(0));
      std::uint8_t* cells = &inside_[cell];
      for (int lane = 0; lane < lane_count<L>; ++lane) cells[lane] = bits >> lane & 1U;
    }
    distances_.compute({inside_.data(), side, side});
  }

  [[nodiscard]] const SubjectPlane<float>& plane() const { return plane_; }

  template <class L>
  Overshoot<L> operator()(const Vec2<L>& point) const {
    const L x = clamp(point.x * (1 / pitch_) + middle, L(1), L(side - 3));
    const L y = clamp(point.y * (1 / pitch_) + middle, L(1), L(side - 3));
    const ImageView<float> cells = distances_.view();
    const auto whole = [](const L& value) {
      return make_lanes<L>(
          [&](int lane) { return static_cast<float>(static_cast<int>(get_lane(value, lane))); });
    };
    const Vec2<L> corner{whole(x), whole(y)};
    // The outline lies half a cell short of the nearest cell beyond it.
    const auto read = [&](int right, int down) {
      const L value = make_lanes<L>([&](int lane) {
        return cells(static_cast<int>(get_lane(x, lane)) + right,
                     static_cast<int>(get_lane(y, lane)) + down);
      });
      return value + select(value < L(0), L(0.5F), L(-0.5F));
    };
    const L first = read(0, 0);
    const L falling = read(1, 1) - first;
    const L rising = read(1, 0) - read(0, 1);
    const Vec2<L> slope{0.5F * (falling + rising), 0.5F * (falling - rising)};
    return {pitch_ * (first + dot(slope, Vec2<L>{x, y} - corner)), slope};
  }

 private:
  static constexpr float middle = (side - 1) / 2.0F;

  SubjectPlane<float> plane_;
  float pitch_ = 1;  // metres between cells
  std::vector<std::uint8_t> inside_;
  SignedDistances distances_;
};

}  // namespace hypersample
