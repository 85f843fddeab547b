// The images that files are read into, and the limit on their size.
#pragma once

#include <cstddef>
#include <cstdint>

#include "hypersample/image/basic_image.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/limits.hpp"

namespace hypersample::io {

using hypersample::BasicImage, hypersample::Rgb;
using Image = BasicImage<std::uint8_t>;  ///< grey, or a mask
using ColourImage = BasicImage<Rgb>;

namespace detail {

inline void check_size(std::size_t width, std::size_t height, const Path& file) {
  if (width == 0 || height == 0 || width > limits::image_pixels / height) {
    throw FileError(file, joined("the image is ", width, 'x', height, "; it must have 1 to ",
                                 limits::image_pixels, " pixels"));
  }
}

}  // namespace detail

/// Throws, naming `file`, unless the size is within `limits::image_pixels`.
template <class Pixel>
void resize(BasicImage<Pixel>& image, int width, int height, const Path& file) {
  detail::check_size(width, height, file);
  image.width = width;
  image.height = height;
  image.pixels.resize(static_cast<std::size_t>(width) * height);
}

}  // namespace hypersample::io
