// Which pixels of a stored mask are foreground.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "hypersample/io/detail/image/decoded_image.hpp"

namespace hypersample::io::detail {

/// `value(pixel's samples)` is what is compared. In video, `black` may be above 0.
template <int Channels, class Sample, class Value>
void threshold(const Samples<Sample>& image, bool lossy, Value value, std::uint8_t* mask,
               Sample black = 0) {
  const std::size_t width = image.width;
  Sample peak = black;
  for (int y = 0; y < image.height && peak < std::numeric_limits<Sample>::max(); ++y) {
    const Sample* row = image.row(y);
    for (std::size_t x = 0; x < width; ++x) peak = std::max(peak, value(row + x * Channels));
  }
  // Values this small are labels in a lossless file, and noise in a JPEG.
  constexpr Sample faint = 32;
  const int range = peak - black;
  const auto level = static_cast<Sample>(black + (range > faint ? range / 2 : (lossy ? faint : 0)));
  for (int y = 0; y < image.height; ++y) {
    const Sample* __restrict row = image.row(y);
    std::uint8_t* __restrict out = mask + y * width;
    for (std::size_t x = 0; x < width; ++x) out[x] = value(row + x * Channels) > level ? 255 : 0;
  }
}

/// A pixel's value is its opacity if any pixel is transparent, else its brightest colour.
template <int Channels, class Sample>
void binarise_channels(const Samples<Sample>& image, bool lossy, std::uint8_t* mask) {
  if constexpr (Channels % 2 == 0) {
    const auto opacity = [](const Sample* pixel) { return pixel[Channels - 1]; };
    for (int y = 0; y < image.height; ++y) {
      const Sample* row = image.row(y);
      Sample least = 1;
      for (int x = 0; x < image.width; ++x) least = std::min(least, opacity(row + x * Channels));
      if (least == 0) return threshold<Channels>(image, lossy, opacity, mask);
    }
  }
  const auto brightest = [](const Sample* pixel) -> Sample {
    if constexpr (Channels >= 3) return std::max(pixel[0], std::max(pixel[1], pixel[2]));
    return pixel[0];
  };
  threshold<Channels>(image, lossy, brightest, mask);
}

/// Replaces `mask`. `file` is named in an error.
template <class Sample>
void binarise(const Samples<Sample>& image, bool lossy, Image& mask, const Path& file) {
  resize(mask, image.width, image.height, file);
  constexpr std::array each{binarise_channels<1, Sample>, binarise_channels<2, Sample>,
                            binarise_channels<3, Sample>, binarise_channels<4, Sample>};
  each.at(image.channels - 1)(image, lossy, mask.pixels.data());
}

}  // namespace hypersample::io::detail
