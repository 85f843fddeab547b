// SIFT-like descriptors on a dense grid: upright, and of one size.
#pragma once

#include <Eigen/Core>
#include <cstdint>

#include "hypersample/image/detail/canvas.hpp"
#include "hypersample/image/detail/gradient_histogram.hpp"

namespace hypersample {

inline constexpr int patch_descriptor_size = 16 * orientation_bins;

/// A column per patch of 4 x 4 cells, normalised, clipped at 0.2 and normalised again, as Lowe's.
/// Flat patches are left out.
inline Eigen::MatrixXf patch_descriptors(const Canvas& canvas, int cell = 6, int step = 4) {
  const Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic> grey =
      (255 * canvas + 0.5F).cast<std::uint8_t>();
  const int width = static_cast<int>(grey.rows());
  const int height = static_cast<int>(grey.cols());
  GradientHistograms gradients;
  gradients.compute({grey.data(), width, height}, Orientations::full_turn);

  const auto flat = static_cast<float>(16 * cell * cell * 3);  // 3 grey levels a pixel
  Eigen::MatrixXf descriptors(patch_descriptor_size, (width / step + 1) * (height / step + 1));
  int count = 0;
  for (int top = 0; top + 4 * cell <= height; top += step) {
    for (int left = 0; left + 4 * cell <= width; left += step) {
      auto descriptor = descriptors.col(count);
      for (int k = 0; k < 16; ++k) {
        const int x = left + k % 4 * cell;
        const int y = top + k / 4 * cell;
        const OrientationHistogram bins = gradients.box(x, y, x + cell, y + cell);
        for (int bin = 0; bin < orientation_bins; ++bin)
          descriptor[k * orientation_bins + bin] = get_lane(bins, bin);
      }
      if (descriptor.sum() < flat) continue;
      descriptor = descriptor.cwiseMin(0.2F * descriptor.norm());
      descriptor.normalize();
      ++count;
    }
  }
  return descriptors.leftCols(count);
}

}  // namespace hypersample
