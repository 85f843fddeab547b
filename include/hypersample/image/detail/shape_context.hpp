// Shape contexts (Belongie, Malik and Puzicha) along the outline of a silhouette.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <memory>

#include "hypersample/image/detail/contour_tracer.hpp"

namespace hypersample {

/// Up to `count` evenly spaced points, one per column, without the specks and small holes.
inline Eigen::MatrixXf outline_points(const MaskView& mask, int count = 160) {
  PixelBox box{mask.width, mask.height, 0, 0};
  int area = 0;
  for (int y = 0; y < mask.height; ++y) {
    const std::uint8_t* row = mask.row(y);
    const auto blank = static_cast<int>(std::count(row, row + mask.width, 0));
    if (blank == mask.width) continue;
    area += mask.width - blank;
    int left = 0;
    int right = mask.width;
    while (row[left] == 0) ++left;
    while (row[right - 1] == 0) --right;
    box = {std::min(box.left, left - 2), std::min(box.top, y - 2), std::max(box.right, right + 2),
           y + 3};
  }
  Eigen::MatrixXf points(2, count);
  int found = 0;
  const auto size = static_cast<float>(area);
  (*std::make_unique<ContourTracer>())(mask, box, {0.03F * size, 0.005F * size}, count,
                                       [&](const auto& point, const auto& /*normal*/) {
                                         points(0, found) = point.x;
                                         points(1, found++) = point.y;
                                       });
  return points.leftCols(found);
}

inline constexpr int shape_context_size = 60;

/// For each point, the share of the others in each of 12 directions and 5 rings, the rings doubling
/// in radius up to the shape's own. So it ignores position and size, but not rotation.
inline Eigen::MatrixXf shape_contexts(const Eigen::MatrixXf& points) {
  const Eigen::Index count = points.cols();
  Eigen::MatrixXf contexts = Eigen::MatrixXf::Zero(shape_context_size, count);
  if (count < 2) return contexts;
  const auto at = [&](Eigen::Index i) { return Vec2<float>{points(0, i), points(1, i)}; };
  const float each = 1 / static_cast<float>(count);
  Vec2<float> centre;
  for (Eigen::Index i = 0; i < count; ++i) centre = centre + each * at(i);
  float reach = 0;  // squared
  for (Eigen::Index i = 0; i < count; ++i) reach += 4 * each * dot(at(i) - centre, at(i) - centre);
  const float share = 1 / static_cast<float>(count - 1);
  for (Eigen::Index i = 0; i < count; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      const auto [x, y] = at(j) - at(i);
      const float distance = x * x + y * y;
      if (distance >= reach) continue;
      int ring = 0;
      for (const float edge : {256.0F, 64.0F, 16.0F, 4.0F})
        ring += distance * edge >= reach ? 1 : 0;
      int sector = (3 * y * y > x * x ? 1 : 0) + (y * y > 3 * x * x ? 1 : 0);  // of 30 degrees
      if (x < 0) sector = 5 - sector;
      if (y < 0) sector = 11 - sector;
      contexts(12 * ring + sector, i) += share;
      contexts(12 * ring + (sector + 6) % 12, j) += share;
    }
  }
  return contexts;
}

}  // namespace hypersample
