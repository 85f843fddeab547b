// The first two layers of HMAX (Serre, Wolf and Poggio), and the patches that its third compares.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "hypersample/image/detail/canvas.hpp"
#include "hypersample/math/detail/update_each.hpp"

namespace hypersample {

inline constexpr int hmax_orientations = 4;
inline constexpr int hmax_patch_side = 4;
inline constexpr int hmax_patch_size = hmax_orientations * hmax_patch_side * hmax_patch_side;

/// Of zero mean and unit norm, `size` pixels wide, for edges whose normal is `angle` from x.
inline Canvas gabor_filter(int size, float angle) {
  const float deviation = 0.4F * static_cast<float>(size);
  const float frequency = 2 * std::numbers::pi_v<float> / (deviation / 0.8F + 1);
  const float middle = static_cast<float>(size - 1) / 2;
  Canvas filter(size, size);
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < size; ++i) {
      const float x = static_cast<float>(i) - middle;
      const float y = static_cast<float>(j) - middle;
      const float across = x * std::cos(angle) + y * std::sin(angle);
      const float along = 0.3F * (y * std::cos(angle) - x * std::sin(angle));
      filter(i, j) = std::exp(-(across * across + along * along) / (2 * deviation * deviation)) *
                     std::cos(frequency * across);
    }
  }
  update_each(filter, [mean = filter.mean()](auto x) { return x - mean; });
  update_each(filter, [norm = filter.norm()](auto x) { return x / norm; });
  return filter;
}

/// S1 and C1 for one band and orientation: the strongest response of the filters of `size` and
/// `size + 2` in squares of `2 step` pixels that lie `step` apart.
inline Canvas complex_cells(const Canvas& canvas, int size, float angle, int step) {
  const Eigen::Index width = canvas.rows() - size - 1;
  const Eigen::Index height = canvas.cols() - size - 1;
  if (std::min(width, height) < 2 * step) return {};
  Canvas simple = Canvas::Zero(width, height);
  std::vector<float> response;
  for (const int margin : {0, 1}) {
    const Canvas filter = gabor_filter(size + 2 - 2 * margin, angle);
    for (Eigen::Index y = 0; y < height; ++y) {
      response.assign(width, 0);
      for (Eigen::Index j = 0; j < filter.cols(); ++j) {
        for (Eigen::Index i = 0; i < filter.rows(); ++i) {
          update_each(
              response, [weight = filter(i, j)](auto sum, auto x) { return sum + weight * x; },
              std::span(&canvas(i + margin, y + j + margin), width));
        }
      }
      update_each(simple.col(y), [](auto most, auto x) { return max(most, abs(x)); }, response);
    }
  }
  Canvas cells(width / step - 1, height / step - 1);
  for (Eigen::Index j = 0; j < cells.cols(); ++j) {
    for (Eigen::Index i = 0; i < cells.rows(); ++i) {
      cells(i, j) = simple.block(i * step, j * step, 2 * step, 2 * step).maxCoeff();
    }
  }
  return cells;
}

/// Every 4 x 4 patch of C1 cells in two bands, a column each, with its contrast normalised. Blank
/// patches are left out.
inline Eigen::MatrixXf hmax_patches(const Canvas& canvas) {
  constexpr int side = hmax_patch_side;
  constexpr float faint = 0.2F;
  Eigen::MatrixXf patches(hmax_patch_size, canvas.size() / 8);
  int count = 0;
  for (const auto& [size, step] : {std::pair{5, 4}, {9, 6}}) {
    std::array<Canvas, hmax_orientations> cells;
    for (int k = 0; k < hmax_orientations; ++k) {
      cells[k] = complex_cells(
          canvas, size, static_cast<float>(k) * std::numbers::pi_v<float> / hmax_orientations,
          step);
    }
    for (Eigen::Index y = 0; y + side <= cells[0].cols(); ++y) {
      for (Eigen::Index x = 0; x + side <= cells[0].rows(); ++x) {
        auto patch = patches.col(count);
        for (int k = 0; k < hmax_patch_size; ++k)
          patch[k] = cells[k / (side * side)](x + k % side, y + k / side % side);
        if (patch.norm() < faint) continue;
        patch /= patch.norm() + faint;
        ++count;
      }
    }
  }
  return patches.leftCols(count);
}

}  // namespace hypersample
