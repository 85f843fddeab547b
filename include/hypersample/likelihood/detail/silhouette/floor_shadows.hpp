// Tells the outline of a shadow on the floor from the outline of a body.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/likelihood/detail/silhouette/containment.hpp"

namespace hypersample {

/// Whether the floor along a ray of camera `view` is foreground in every other view that shows it.
/// That holds all over a shadow; behind a body, the other views mostly see bare floor.
template <class S, int Views, class Masks>
bool is_shadow(const Ground& ground, const Rig<S, Views>& rig, const Masks& masks, int view,
               const Vec3<S>& origin, const Vec3<S>& direction) {
  const S distance = -ground.height_of(origin) / dot(cast<S>(ground.up), direction);
  if (!(distance > 0)) return false;
  bool seen = false;
  for (int other = 0; other < rig.size(); ++other) {
    const MaskView mask = masks[other];
    const Vec3<S> point = rig[other].to_camera(origin + distance * direction);
    if (other == view || mask.empty() || !rig[other].faces(point)) continue;
    const Vec2<S> pixel = rig[other].to_pixel(point) + Vec2<S>{S(0.5), S(0.5)};
    const auto whole = [](S x) { return static_cast<int>(clamp(x, S(-1), S(1e6))); };
    if (!mask.contains(whole(pixel.x), whole(pixel.y))) continue;
    if (mask(whole(pixel.x), whole(pixel.y)) == 0) return false;
    seen = true;
  }
  return seen;
}

/// Soles lie on the floor too. Up to these percentages of an outline or an area are no shadow.
inline constexpr int soles_of_outline = 12, soles_of_area = 15;

/// Moves the points of an outline that are on shadows to its end. Returns the number before them.
template <class S, int Views, class Masks>
int shadows_last(const Ground& ground, const Rig<S, Views>& rig, const Masks& masks, int view,
                 const SubjectPlane<S>& plane, std::span<ContourPoint<S>> points) {
  constexpr S inward = S(0.015);  // metres, so that a ragged edge is inside in every view
  const auto lit = [&](const ContourPoint<S>& point) {
    const Vec2<S> p = point.position - inward * point.normal;
    return !is_shadow(ground, rig, masks, view, plane.origin,
                      p.x * plane.right + p.y * plane.down + plane.distance * plane.forward);
  };
  const auto count = static_cast<int>(points.size());
  const auto shaded =
      static_cast<int>(points.end() - std::partition(points.begin(), points.end(), lit));
  return 100 * shaded > soles_of_outline * count ? count - shaded : count;
}

/// Copies of masks without their floor shadows, for searches that look at whole silhouettes.
class ShadowEraser {
 public:
  /// The views hold until the next call.
  template <class Masks>
  const std::vector<MaskView>& operator()(const Ground& ground, const Rig<float>& rig,
                                          const Masks& masks) {
    views_.assign(std::ranges::begin(masks), std::ranges::end(masks));
    pixels_.resize(views_.size());
    for (int view = 0; view < rig.size() && ground.level; ++view) {
      const MaskView mask = masks[view];
      if (mask.empty()) continue;
      std::vector<std::uint8_t>& own = pixels_[view];
      own.clear();
      for (int y = 0; y < mask.height; ++y)
        own.insert(own.end(), mask.row(y), mask.row(y) + mask.width);
      const int pitch = std::max(mask.height / 160, 2);
      int filled = 0;
      int shaded = 0;
      for (int y = 0; y < mask.height; y += pitch) {
        for (int x = 0; x < mask.width; x += pitch) {
          if (mask(x, y) == 0) continue;
          ++filled;
          const PixelRay<float> ray = rig[view].ray(cast<float>(Vec2<int>{x, y}));
          if (!is_shadow(ground, rig, masks, view, rig[view].position(), ray.direction)) continue;
          ++shaded;
          erase_around(own, mask, x, y, pitch);  // with a margin, for the ragged edge
        }
      }
      if (100 * shaded > soles_of_area * filled)
        views_[view] = {own.data(), mask.width, mask.height};
    }
    return views_;
  }

 private:
  static void erase_around(std::vector<std::uint8_t>& pixels, const MaskView& size, int x, int y,
                           int reach) {
    for (int row = std::max(y - reach, 0); row <= std::min(y + reach, size.height - 1); ++row) {
      std::uint8_t* start = &pixels[static_cast<std::size_t>(row) * size.width];
      std::fill(start + std::max(x - 2 * reach, 0), start + std::min(x + 2 * reach + 1, size.width),
                0);
    }
  }

  std::vector<std::vector<std::uint8_t>> pixels_;
  std::vector<MaskView> views_;
};

}  // namespace hypersample
