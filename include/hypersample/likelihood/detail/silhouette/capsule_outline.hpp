// A capsule as a camera sees it, and a grid of points that covers it.
#pragma once

#include <array>

#include "hypersample/camera/camera.hpp"

namespace hypersample {

/// Two discs and the band between them, in pixels.
template <class L>
struct CapsuleOutline {
  Vec2<L> start, axis;  ///< `axis` is a unit vector
  L length{}, start_radius{}, end_radius{};
  MaskOf<L> visible{};  ///< both ends are on the side that the lens sees

  /// Radii shrink with distance as at the image's centre.
  template <class S>
  static CapsuleOutline project(const Camera<S>& camera, const Vec3<L>& from, S from_radius,
                                const Vec3<L>& to, S to_radius) {
    const Vec3<L> a = camera.to_camera(from);
    const Vec3<L> b = camera.to_camera(to);
    const auto pixels = [&](const Vec3<L>& point, S radius) {
      const L depth = camera.lens.model != LensModel::fisheye ? point.z : norm(point);
      return L(radius * (camera.focal.x + camera.focal.y) / 2) / max(depth, L(max(radius, tiny)));
    };
    const MaskOf<L> visible = camera.faces(a) && camera.faces(b);
    const auto or_zero = [&](const L& x) { return select(visible, x, L(0)); };
    const Vec2<L> start = map(camera.to_pixel(a), or_zero);
    const Vec2<L> span = map(camera.to_pixel(b), or_zero) - start;
    const L length = max(sqrt(dot(span, span)), L(tiny));
    const MaskOf<L> end_on = length < L(2 * tiny);
    const Vec2<L> axis{select(end_on, L(1), span.x / length),
                       select(end_on, L(0), span.y / length)};
    return {start, axis, length, pixels(a, from_radius), pixels(b, to_radius), visible};
  }

  /// The extent along the axis, measured from `start`.
  [[nodiscard]] L first() const { return min(-start_radius, length - end_radius); }
  [[nodiscard]] L last() const { return max(length + end_radius, start_radius); }

  /// The squared half width at `along`; negative beyond the ends.
  [[nodiscard]] L squared_half_width(const L& along) const {
    const L discs =
        max(square(start_radius) - square(along), square(end_radius) - square(along - length));
    const L band = start_radius + along * ((end_radius - start_radius) / length);
    return select(along > L(0) && along < length, max(discs, square(band)), discs);
  }

  [[nodiscard]] MaskOf<L> contains(const Vec2<L>& pixel) const {
    const Vec2<L> offset = pixel - start;
    return visible &&
           square(axis.x * offset.y - axis.y * offset.x) < squared_half_width(dot(axis, offset));
  }

  /// False only if the two share no pixel.
  [[nodiscard]] MaskOf<L> may_touch(const CapsuleOutline& other) const {
    const Vec2<L> a = other.start - start;
    const Vec2<L> b = a + other.length * other.axis;
    const Vec2<L> normal{-axis.y, axis.x};
    const L reach = max(start_radius, end_radius) + max(other.start_radius, other.end_radius);
    return min(dot(normal, a), dot(normal, b)) < reach &&
           max(dot(normal, a), dot(normal, b)) > -reach;
  }

 private:
  static constexpr auto tiny = ScalarOf<L>(1e-4);
};

/// The midpoint rule on an outline: `rows` along it, of `columns` points each.
template <class L>
struct CapsuleGrid {
  static constexpr int max_points = 256;

  int size = 0;
  std::array<L, max_points> x, y;
  std::array<L, max_points> area;  ///< the pixels that a point stands for

  // NOLINTNEXTLINE(*-member-init): only the first `size` entries are read
  CapsuleGrid(const CapsuleOutline<L>& outline, int rows, int columns) {
    using S = ScalarOf<L>;
    const L row_step = (outline.last() - outline.first()) * (1 / static_cast<S>(rows));
    for (int row = 0; row < rows; ++row) {
      const L along = outline.first() + (static_cast<S>(row) + S(0.5)) * row_step;
      const L step =
          sqrt(max(outline.squared_half_width(along), L(0))) * (2 / static_cast<S>(columns));
      const Vec2<L> across = step * Vec2<L>{-outline.axis.y, outline.axis.x};
      Vec2<L> point =
          outline.start + along * outline.axis - L(static_cast<S>(columns - 1) / 2) * across;
      for (int column = 0; column < columns; ++column, ++size) {
        x[size] = point.x;
        y[size] = point.y;
        area[size] = row_step * step;
        point = point + across;
      }
    }
  }
};

}  // namespace hypersample
