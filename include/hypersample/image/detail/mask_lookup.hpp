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
    using Integers = decltype(Lanes<float, lane_count<L>>::Mask::bits);
    const Integers offsets =
        __builtin_convertvector((y + half).values, Integers) * static_cast<int>(mask.stride) +
        __builtin_convertvector((x + half).values, Integers);
    Integers pixels{};
#pragma GCC unroll 8
    for (int lane = 0; lane < lane_count<L>; ++lane) pixels[lane] = mask.data[offsets[lane]];
    return L::from(__builtin_convertvector(pixels, typename L::Register));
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
