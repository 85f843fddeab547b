// The report's data as quantised little-endian bytes, and as JSON that is safe inside a page.
// script.hpp reads them back.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "hypersample/io/text.hpp"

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
    Eigen::AlignedBox3f box;
    for (const Eigen::Vector3f& point : points) box.extend(point);
    const float step = box.sizes().maxCoeff() / 65535;
    for (const float value : {box.min().x(), box.min().y(), box.min().z(), step}) real(value);
    for (const Eigen::Vector3f& point : points) {
      for (int axis = 0; axis < 3; ++axis) rounded((point[axis] - box.min()[axis]) / step, 2);
    }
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

/// No text can end the script element that holds it.
inline std::string json_text(std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    const auto code = static_cast<std::uint8_t>(letter);
    if (code < 32 || std::string_view("\"\\<").find(letter) != std::string_view::npos) {
      constexpr std::string_view hex = "0123456789abcdef";
      json += {'\\', 'u', '0', '0', hex[code / 16], hex[code % 16]};
    } else {
      json += letter;
    }
  }
  return json + '"';
}

inline std::string json_number(double value) {
  std::string json;
  append_number(json, std::isfinite(value) ? value : 0);
  return json;
}

template <class Items, class Write>
std::string json_list(const Items& items, Write write) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(write(item));
  return json + ']';
}

inline std::string json_numbers(std::initializer_list<double> values) {
  return json_list(values, json_number);
}

/// In base 64, without padding.
inline std::string json_bytes(std::string_view bytes) {
  constexpr std::string_view letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string json = "\"";
  std::uint32_t bits = 0;
  int held = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<std::uint8_t>(byte);
    for (held += 8; held >= 6; held -= 6) json += letters[bits >> (held - 6) & 63];
  }
  if (held > 0) json += letters[bits << (6 - held) & 63];
  return json + '"';
}

}  // namespace hypersample::io::detail
