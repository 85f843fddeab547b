// Tells the outline of a shadow on the floor from the outline of a body.
#pragma once

#include <cmath>

#include "hypersample/camera/camera.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/image/image_view.hpp"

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

}  // namespace hypersample
