// The report's data as quantised little-endian bytes. data.js reads them back.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <string>

namespace hypersample::io::detail {

struct Packer {
  std::string bytes;

  void whole(std::uint32_t value, int size) {
    for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  }
  void real(float value) { whole(std::bit_cast<std::uint32_t>(value), 4); }
  /// To the nearest that `size` unsigned bytes hold; NaN becomes 0.
  void rounded(float value, int size) {
    const auto most = static_cast<float>((1 << (8 * size)) - 1);
    whole(value > 0 ? static_cast<std::uint32_t>(std::lround(std::min(value, most))) : 0, size);
  }

  /// A corner and a step, then two bytes per coordinate: 0.03 mm on a person.
  void joints(std::span<const Eigen::Vector3f> points) {
    Eigen::Vector3f low = Eigen::Vector3f::Constant(HUGE_VALF);
    Eigen::Vector3f high = -low;
    for (const Eigen::Vector3f& point : points)
      low = low.cwiseMin(point), high = high.cwiseMax(point);
    const float step = (high - low).maxCoeff() / 65535;
    for (const float value : {low.x(), low.y(), low.z(), step}) real(value);
    for (const Eigen::Vector3f& point : points) {
      for (int axis = 0; axis < 3; ++axis) rounded((point[axis] - low[axis]) / step, 2);
    }
  }

  /// In tenths of a pixel, above 0 for none.
  void misfit(float pixels) { rounded(1 + 10 * pixels, 2); }

  /// In 64ths of a degree above -512, then the deviation in sixteenths of an octave above 0.01
  /// degrees, or 0 if the angle is unknown.
  void angle(float radians, float deviation) {
    constexpr float degrees = 180 / std::numbers::pi_v<float>;
    rounded(64 * (512 + degrees * radians), 2);
    rounded(16 * std::log2(std::max(100 * degrees * deviation, 1.05F)), 1);
  }

  /// Three deviations, in sixteenths of an octave above 0.1 mm, then the correlations xy, yz, zx.
  void covariance(const Eigen::Matrix3f& matrix) {
    for (int i = 0; i < 3; ++i) rounded(8 * std::log2(matrix(i, i) / 1e-8F), 1);
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      rounded(127 + 127 * matrix(i, j) / std::sqrt(matrix(i, i) * matrix(j, j) + 1e-30F), 1);
    }
  }
};

}  // namespace hypersample::io::detail
