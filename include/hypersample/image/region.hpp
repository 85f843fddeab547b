// The turned square of an image that a pose network is shown.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "hypersample/image/basic_image.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample {

struct Region {
  Vec2<float> centre;     ///< pixels
  float side = 0;         ///< pixels
  Vec2<float> up{0, -1};  ///< the unit vector in the image that points to a crop's top
  float breadth = 1;      ///< the share of a crop's width, about its middle, that is not grey

  /// Of a place in the square, which runs from 0, 0 at its top left corner to 1, 1.
  [[nodiscard]] Vec2<float> to_pixel(const Vec2<float>& place) const {
    return centre + side * ((place.x - 0.5F) * right() - (place.y - 0.5F) * up);
  }
  [[nodiscard]] Vec2<float> from_pixel(const Vec2<float>& pixel) const {
    const Vec2<float> offset = (1 / side) * (pixel - centre);
    return {0.5F + dot(offset, right()), 0.5F - dot(offset, up)};
  }
  [[nodiscard]] Vec2<float> right() const { return {-up.y, up.x}; }

  [[nodiscard]] bool valid() const {
    return side >= 1 && side < 1e6F && abs(centre.x) + abs(centre.y) + abs(up.x) < 1e7F;
  }
  /// Between the centres, in sides of the larger.
  [[nodiscard]] float distance(const Region& other) const {
    return std::hypot(centre.x - other.centre.x, centre.y - other.centre.y) / max(side, other.side);
  }

  /// Turned so that `towards` points up; upright if that is zero.
  static Region along(const Vec2<float>& centre, float side, const Vec2<float>& towards) {
    const float length = std::hypot(towards.x, towards.y);
    return length > 0 ? Region{centre, side, (1 / length) * towards} : Region{centre, side};
  }
};

namespace detail {

/// Bilinear, with the border repeated. `value(pixel)` gives a float or a vector of them.
template <class Pixel, class Value>
auto interpolate(const ImageView<Pixel>& image, const Vec2<float>& at, Value value) {
  const float x = std::clamp(at.x, 0.0F, static_cast<float>(image.width - 1));
  const float y = std::clamp(at.y, 0.0F, static_cast<float>(image.height - 1));
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const int right = std::min(left + 1, image.width - 1);
  const auto across = [&](int row) {
    const auto first = value(image(left, row));
    return first + (x - static_cast<float>(left)) * (value(image(right, row)) - first);
  };
  const auto upper = across(top);
  const auto lower = across(std::min(top + 1, image.height - 1));
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

/// The same for colours, to a 64th of a pixel, with the three channels side by side in one integer.
inline Rgb interpolate(const ImageView<Rgb>& image, const Vec2<float>& at) {
  const auto x = static_cast<int>(64 * std::clamp(at.x, 0.0F, static_cast<float>(image.width - 1)));
  const auto y =
      static_cast<int>(64 * std::clamp(at.y, 0.0F, static_cast<float>(image.height - 1)));
  const auto packed = [](const Rgb& pixel) {
    return pixel[0] | std::uint64_t{pixel[1]} << 21U | std::uint64_t{pixel[2]} << 42U;
  };
  const auto across = [&](int row) {
    return (64 - x % 64) * packed(image(x / 64, row)) + x % 64 * packed(image((x + 63) / 64, row));
  };
  const std::uint64_t sum =
      (64 - y % 64) * across(y / 64) + y % 64 * across((y + 63) / 64) + 2048 * packed({1, 1, 1});
  return {static_cast<std::uint8_t>(sum >> 12U), static_cast<std::uint8_t>(sum >> 33U),
          static_cast<std::uint8_t>(sum >> 54U)};
}

}  // namespace detail

/// Replaces `crop` by the region at `size` pixels each way. Beyond the image its border repeats.
[[gnu::flatten]] inline void cut_out(const ImageView<Rgb>& image, const Region& region, int size,
                                     BasicImage<Rgb>& crop) {
  crop.width = crop.height = size;
  crop.pixels.assign(static_cast<std::size_t>(size) * size, {128, 128, 128});
  const float cell = 1 / static_cast<float>(size);
  const Vec2<float> step = cell * region.side * region.right();
  const auto margin = static_cast<int>((1 - region.breadth) / (2 * cell));
  for (int y = 0; y < size; ++y) {
    const Vec2<float> first =
        region.to_pixel(cell * Vec2<float>{0.5F, static_cast<float>(y) + 0.5F});
    for (int x = margin; x < size - margin; ++x) {
      const Vec2<float> at = first + static_cast<float>(x) * step;
      crop.pixels[y * size + x] = detail::interpolate(image, at);
#ifdef __GNUC__
      // A turned crop of a large image skips through memory in a way that no processor foresees.
      const Vec2<int> next = cast<int>(at + Vec2<float>{-step.y, step.x});
      if (x % 4 == 0 && image.contains(next.x, next.y) && next.y + 1 < image.height) {
        __builtin_prefetch(&image(next.x, next.y));
        __builtin_prefetch(&image(next.x, next.y + 1));
      }
#endif
    }
  }
}

}  // namespace hypersample
