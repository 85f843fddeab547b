// SIFT-like descriptors on a dense grid: upright, and of one size.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "hypersample/image/detail/canvas.hpp"
#include "hypersample/image/detail/gradient_histogram.hpp"
#include "hypersample/math/detail/update_each.hpp"

namespace hypersample {

inline constexpr int patch_descriptor_size = 16 * orientation_bins;

/// A column per patch of 4 x 4 cells, normalised, clipped at 0.2 and normalised again, as Lowe's.
/// Flat patches are left out.
inline Eigen::MatrixXf patch_descriptors(const Canvas& canvas) {
  constexpr int cell = 6, step = 4;  // pixels
  std::vector<std::uint8_t> grey(canvas.size());
  for (Eigen::Index i = 0; i < canvas.size(); ++i)
    grey[i] = static_cast<std::uint8_t>(std::lround(255 * canvas(i)));
  const int width = static_cast<int>(canvas.rows());
  const int height = static_cast<int>(canvas.cols());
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
        store_lanes(&descriptor[k * orientation_bins], gradients.box(x, y, x + cell, y + cell));
      }
      if (descriptor.sum() < flat) continue;
      update_each(descriptor, [most = 0.2F * descriptor.norm()](auto x) { return min(x, most); });
      descriptor /= descriptor.norm();
      ++count;
    }
  }
  return descriptors.leftCols(count);
}

}  // namespace hypersample
