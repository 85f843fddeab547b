// Reading a mask at points, on scalars or lanes.
#pragma once

#include <cstdint>

#include "hypersample/image/image_view.hpp"
#include "hypersample/math/lanes.hpp"

namespace hypersample {

/// The value of the pixel nearest to (x, y), which must be inside the image.
template <class L>
L nearest_pixel(const MaskView& mask, const L& x, const L& y) {
  const L half(0.5F);
  if constexpr (lane_count<L> == 1) {
    return mask(static_cast<int>(x + half), static_cast<int>(y + half));
  } else {
    detail::Register<std::int32_t, lane_count<L>> columns, rows, pixels{};
    detail::convert((x + half).values, columns);
    detail::convert((y + half).values, rows);
    const auto offsets = rows * static_cast<int>(mask.stride) + columns;
#pragma GCC unroll 8
    for (int lane = 0; lane < lane_count<L>; ++lane) pixels[lane] = mask.data[offsets[lane]];
    L result;
    detail::convert(pixels, result.values);
    return result;
  }
}

inline bool has_foreground(const MaskView& mask) {
  for (int y = 0; y < mask.height; ++y) {
    std::uint8_t bits = 0;
    for (int x = 0; x < mask.width; ++x) bits |= mask(x, y);
    if (bits != 0) return true;
  }
  return false;
}

}  // namespace hypersample
