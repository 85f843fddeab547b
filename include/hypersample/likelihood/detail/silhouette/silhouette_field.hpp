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
    pack();
  }

  [[nodiscard]] const SubjectPlane<float>& plane() const { return plane_; }

  template <class L>
  Overshoot<L> operator()(const Vec2<L>& point) const {
    const L x = clamp(point.x * (1 / pitch_) + middle, L(1), L(side - 3));
    const L y = clamp(point.y * (1 / pitch_) + middle, L(1), L(side - 3));
    const Vec2<L> corner{truncated(x), truncated(y)};
    const L code = look_up(codes_.data(), corner.y * static_cast<float>(side) + corner.x);
    const L upper = truncated(code * (1 / radix));
    const L distance = truncated(code * (1 / square(radix)));
    const auto slope_of = [](const L& digit) { return (digit - radix / 2) * (1 / slope_steps); };
    const Vec2<L> slope{slope_of(upper - radix * distance), slope_of(code - radix * upper)};
    return {
        pitch_ * (distance * (1 / distance_steps) - deepest + dot(slope, Vec2<L>{x, y} - corner)),
        slope};
  }

 private:
  static constexpr float middle = (side - 1) / 2.0F;
  // A cell's distance and its two slopes are the digits of a whole number below 2^24, so that a
  // query reads one float.
  static constexpr float radix = 64, slope_steps = 20, distance_steps = 16;
  static constexpr float deepest = 64, farthest = 191;  // cells

  void pack() {
    using L = NativeLanes<float>;
    const ImageView<float> cells = distances_.view();
    codes_.resize(inside_.size());
    for (int cell = 0; cell < side * (side - 1); cell += lane_count<L>) {
      // The outline lies half a cell short of the nearest cell beyond it.
      const auto read = [&](int right, int down) {
        const L value = load_lanes<L>(cells.row(cell / side + down) + cell % side + right);
        return value + select(value < L(0), L(0.5F), L(-0.5F));
      };
      const L first = read(0, 0);
      const L falling = read(1, 1) - first;
      const L rising = read(1, 0) - read(0, 1);
      const auto digit = [](const L& twice) {
        return truncated(clamp(twice * (slope_steps / 2) + (radix + 1) / 2, L(0), L(radix - 1)));
      };
      const L distance =
          truncated((clamp(first, L(-deepest), L(farthest)) + deepest) * distance_steps + 0.5F);
      store_lanes(&codes_[cell],
                  (distance * radix + digit(falling + rising)) * radix + digit(falling - rising));
    }
  }

  SubjectPlane<float> plane_;
  float pitch_ = 1;  // metres between cells
  std::vector<std::uint8_t> inside_;
  SignedDistances distances_;
  std::vector<float> codes_;
};

}  // namespace hypersample
