// A network's mask at the network's own resolution, which is small enough to keep.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "hypersample/image/region.hpp"

namespace hypersample {

/// Log odds on an upright grid, whose border is background.
struct SoftMask {
  static constexpr float sure = 8;  ///< the log odds of the level 255; 0 is their negative

  Vec2<float> corner;  ///< the pixel at the centre of the first cell
  float step = 1;      ///< pixels between cells
  BasicImage<std::uint8_t> cells;

  [[nodiscard]] bool empty() const { return cells.pixels.empty(); }
  [[nodiscard]] Vec2<float> far_corner() const {
    return corner + step * cast<float>(Vec2<int>{cells.width - 1, cells.height - 1});
  }

  /// Of a mask that is not empty.
  [[nodiscard]] float log_odds(const Vec2<float>& pixel) const {
    const auto value = [](std::uint8_t level) { return static_cast<float>(level); };
    return (detail::interpolate(cells.view(), (1 / step) * (pixel - corner), value) / half - 1) *
           sure;
  }

  /// Samples `log_odds(pixel)` around the box from `low` to `high`.
  template <class LogOdds>
  [[gnu::flatten]] static SoftMask sample(const Vec2<float>& low, const Vec2<float>& high,
                                          float step, LogOdds log_odds) {
    constexpr int margin = 4;  // cells
    const auto count = [&](float length) {
      return static_cast<int>(length / step) + 2 * margin + 2;
    };
    SoftMask mask{low - margin * step * Vec2<float>{1, 1},
                  step,
                  {count(high.x - low.x), count(high.y - low.y), {}}};
    BasicImage<std::uint8_t>& grid = mask.cells;
    grid.pixels.resize(static_cast<std::size_t>(grid.width) * grid.height);
    for (int y = 1; y + 1 < grid.height; ++y) {
      for (int x = 1; x + 1 < grid.width; ++x) {
        const float odds = log_odds(mask.corner + step * cast<float>(Vec2<int>{x, y}));
        if (!(odds > -sure)) continue;
        grid.pixels[y * grid.width + x] =
            static_cast<std::uint8_t>(std::rint(half * (min(odds, sure) / sure + 1)));
      }
    }
    return mask;
  }

  /// From log odds that cover a region. Empty if they show nobody.
  static SoftMask of(const ImageView<float>& logits, const Region& region) {
    const Vec2<float> size = cast<float>(Vec2<int>{logits.width, logits.height});
    Vec2<float> low{INFINITY, INFINITY};
    Vec2<float> high{-INFINITY, -INFINITY};
    for (int y = 0; y < logits.height; ++y) {
      for (int x = 0; x < logits.width; ++x) {
        if (!(logits(x, y) > 0)) continue;
        const Vec2<float> pixel = region.to_pixel(
            {(static_cast<float>(x) + 0.5F) / size.x, (static_cast<float>(y) + 0.5F) / size.y});
        low = {min(pixel.x, low.x), min(pixel.y, low.y)};
        high = {max(pixel.x, high.x), max(pixel.y, high.y)};
      }
    }
    if (low.x > high.x) return {};
    return sample(low, high, region.side / size.y, [&](const Vec2<float>& pixel) {
      const Vec2<float> place = region.from_pixel(pixel);
      if (max(abs(place.x - 0.5F), abs(place.y - 0.5F)) > 0.5F) return -sure;
      return detail::interpolate(logits, {place.x * size.x - 0.5F, place.y * size.y - 0.5F},
                                 [](float odds) { return odds; });
    });
  }

  /// Replaces `mask` by an image of that size, with 255 where the person is likelier than not.
  void draw(int width, int height, BasicImage<std::uint8_t>& mask) const {
    mask.width = width;
    mask.height = height;
    mask.pixels.assign(static_cast<std::size_t>(width) * height, 0);
    const auto within = [](float pixel, int size) {
      return static_cast<int>(std::clamp(std::ceil(pixel), 0.0F, static_cast<float>(size)));
    };
    const int end = within(far_corner().y, height);
    for (int y = within(corner.y, height); y < end; ++y) {
      const float row = (static_cast<float>(y) - corner.y) / step;
      const int above = std::min(static_cast<int>(row), cells.height - 2);
      const float share = row - static_cast<float>(above);
      const std::uint8_t* upper = cells.view().row(above);
      const std::uint8_t* lower = upper + cells.width;
      std::uint8_t* out = &mask.pixels[static_cast<std::size_t>(y) * width];
      float before = -half;
      int entered = 0;
      for (int x = 1; x < cells.width; ++x) {
        const float now = (1 - share) * upper[x] + share * lower[x] - half;
        if ((now > 0) != (before > 0)) {
          const float edge = static_cast<float>(x) - now / (now - before);
          const int crossed = within(corner.x + step * edge, width);
          if (before > 0) std::fill(out + entered, out + crossed, 255);
          entered = crossed;
        }
        before = now;
      }
    }
  }

 private:
  static constexpr float half = 127.5F;
};

}  // namespace hypersample
