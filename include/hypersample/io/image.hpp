// Images and masks in PNG, JPEG, BMP and PGM, through the compiled stb library.
#pragma once

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/image/image_view.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pixels.hpp"

namespace hypersample::io {

namespace detail {

/// Interleaved samples of 8 or 16 bits.
template <class Sample>
struct DecodedImage {
  int width = 0, height = 0, channels = 0;
  std::unique_ptr<Sample, decltype(&stbi_image_free)> samples{nullptr, stbi_image_free};

  [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(width) * height; }
};

/// stb fills the missing part of an uncompressed image instead of failing.
inline bool lacks_pixels(std::string_view bytes, std::size_t sample_bytes) {
  if (bytes.starts_with("BM")) {
    std::size_t declared = 0;
    for (int i = 5; i >= 2; --i) declared = declared * 256 + static_cast<std::uint8_t>(bytes[i]);
    return bytes.size() < declared;
  }
  return bytes.starts_with('P') && bytes.size() <= sample_bytes;
}

/// With `channels` 0, the file's own are kept.
template <class Sample, class Load>
DecodedImage<Sample> decode(const Path& path, std::string_view bytes, Load load, int channels = 0) {
  DecodedImage<Sample> image;
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  // stb knows more formats, one of which has no signature and so takes any bytes for an image.
  const auto starts = [bytes](const char* signature) { return bytes.starts_with(signature); };
  if (std::ranges::any_of(std::array{"\x89PNG", "\xFF\xD8", "BM", "P5", "P6"}, starts) &&
      stbi_info_from_memory(data, size, &image.width, &image.height, &image.channels) != 0) {
    check_size(image.width, std::abs(std::int64_t{image.height}), path);
    image.samples.reset(load(data, size, &image.width, &image.height, &image.channels, channels));
  }
  if (!image.samples || lacks_pixels(bytes, image.area() * image.channels * sizeof(Sample))) {
    throw FileError(path, "the file is truncated, or is not a PNG, JPEG, BMP or binary PGM image");
  }
  return image;
}

/// One value per pixel: its opacity if any pixel is transparent, else its brightest colour.
template <int Channels, class Sample>
void keep_one_channel(const Sample* __restrict samples, Sample* __restrict values,
                      std::size_t area) {
  Sample least_opacity = 1;
  for (std::size_t i = 1; Channels % 2 == 0 && i <= area; ++i) {
    least_opacity = std::min(least_opacity, samples[i * Channels - 1]);
  }
  for (std::size_t i = 0; i < area; ++i) {
    const Sample* pixel = samples + i * Channels;
    Sample value = pixel[0];
    if constexpr (Channels >= 3) value = std::max(value, std::max(pixel[1], pixel[2]));
    values[i] = least_opacity == 0 ? pixel[Channels - 1] : value;
  }
}

/// `values` is room for one sample per pixel, and may be the mask's own.
template <class Sample>
void binarise(const Sample* samples, int channels, bool lossy, std::vector<Sample>& values,
              Image& mask) {
  values.resize(mask.pixels.size());
  constexpr std::array keep{keep_one_channel<1, Sample>, keep_one_channel<2, Sample>,
                            keep_one_channel<3, Sample>, keep_one_channel<4, Sample>};
  keep.at(channels - 1)(samples, values.data(), values.size());
  Sample peak = 0;
  for (const Sample value : values) peak = std::max(peak, value);
  // Values this small are labels in a lossless file, and noise in a JPEG.
  constexpr Sample faint = 32;
  const auto threshold = static_cast<Sample>(peak > faint ? peak / 2 : (lossy ? faint : 0));
  std::ranges::transform(values, mask.pixels.begin(), [threshold](Sample value) -> std::uint8_t {
    return value > threshold ? 255 : 0;
  });
}

template <class Pixel>
void encode_png(const Path& path, ImageView<Pixel> image) {
  std::string bytes;
  const auto append = [](void* target, void* data, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(data), size);
  };
  if (image.empty() ||
      stbi_write_png_to_func(append, &bytes, image.width, image.height, sizeof(Pixel), image.data,
                             static_cast<int>(image.stride * sizeof(Pixel))) == 0) {
    throw FileError(path, "the image cannot be encoded");
  }
  write_file(path, bytes);
}

}  // namespace detail

/// Replaces `image`, reusing its memory. An `Image` gets the luma and a `ColourImage` the colours,
/// whichever the file holds, in 8 bits. Opacity is dropped.
template <class Pixel>
void read_image(const Path& path, BasicImage<Pixel>& image) {
  std::string bytes;
  read_file(path, bytes);
  const auto decoded = detail::decode<stbi_uc>(path, bytes, stbi_load_from_memory, sizeof(Pixel));
  detail::resize(image, decoded.width, decoded.height, path);
  std::memcpy(image.pixels.data(), decoded.samples.get(), decoded.area() * sizeof(Pixel));
}

/// Replaces `mask`, reusing its memory, by 255 for foreground and 0 elsewhere. Foreground is what
/// is more than half as bright as the brightest pixel, or any non-zero label up to 32.
inline void read_mask(const Path& path, Image& mask) {
  std::string bytes;
  read_file(path, bytes);
  if (stbi_is_16_bit_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                 static_cast<int>(bytes.size())) != 0) {
    const auto image = detail::decode<stbi_us>(path, bytes, stbi_load_16_from_memory);
    detail::resize(mask, image.width, image.height, path);
    std::vector<stbi_us> values;
    detail::binarise(image.samples.get(), image.channels, false, values, mask);
  } else {
    const auto image = detail::decode<stbi_uc>(path, bytes, stbi_load_from_memory);
    detail::resize(mask, image.width, image.height, path);
    detail::binarise(image.samples.get(), image.channels, bytes.starts_with("\xFF\xD8"),
                     mask.pixels, mask);
  }
}

/// An 8-bit PNG, grey or colour, with the view's own values.
inline void write_png(const Path& path, ImageView<std::uint8_t> image) {
  detail::encode_png(path, image);
}
inline void write_png(const Path& path, ImageView<Rgb> image) { detail::encode_png(path, image); }

}  // namespace hypersample::io
