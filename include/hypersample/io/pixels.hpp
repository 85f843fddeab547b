// Images that own their pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/limits.hpp"

namespace hypersample::io {

/// Row by row, with no padding.
template <class Pixel>
struct BasicImage {
  int width = 0, height = 0;
  std::vector<Pixel> pixels;

  [[nodiscard]] ImageView<Pixel> view() const {
    return {pixels.empty() ? nullptr : pixels.data(), width, height};
  }
};

using Rgb = std::array<std::uint8_t, 3>;
using Image = BasicImage<std::uint8_t>;  ///< grey, or a mask
using ColourImage = BasicImage<Rgb>;

namespace detail {

inline void check_size(std::size_t width, std::size_t height, const Path& file) {
  if (width == 0 || height == 0 || width > limits::image_pixels / height) {
    throw FileError(file, "the image is " + std::to_string(width) + 'x' + std::to_string(height) +
                              "; it must have 1 to " + std::to_string(limits::image_pixels) +
                              " pixels");
  }
}

template <class Pixel>
void resize(BasicImage<Pixel>& image, int width, int height, const Path& file) {
  check_size(width, height, file);
  image.width = width;
  image.height = height;
  image.pixels.resize(static_cast<std::size_t>(width) * height);
}

}  // namespace detail

}  // namespace hypersample::io
