// Images and masks in PNG, JPEG, BMP and PGM. stb reads what png.hpp and libjpeg-turbo do not take.
#pragma once

#include <stb_image.h>
#include <stb_image_write.h>
#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "hypersample/image/image_view.hpp"
#include "hypersample/io/detail/image/binarise.hpp"
#include "hypersample/io/detail/image/exif.hpp"
#include "hypersample/io/detail/image/png.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pixels.hpp"

namespace hypersample::io {

namespace detail {

inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }

/// `wanted` is 1 or 3 channels, or 0 for the file's own. Takes no file in CMYK or with a flaw.
inline DecodedImage<std::uint8_t> decode_jpeg(const Path& path, std::string_view bytes,
                                              int wanted) {
  const std::unique_ptr<void, int (*)(void*)> decoder(tjInitDecompress(), tjDestroy);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  int width = 0;
  int height = 0;
  int sampling = 0;
  int space = 0;
  if (tjDecompressHeader3(decoder.get(), data, bytes.size(), &width, &height, &sampling, &space) !=
          0 ||
      width == 0) {
    return {};
  }
  check_size(width, height, path);
  const bool grey = wanted == 1 || (wanted == 0 && space == TJCS_GRAY);
  DecodedImage<std::uint8_t> image{{nullptr, width, height, grey ? 1 : 3}};
  std::uint8_t* rows = image.allocate(height * image.stride);
  if (tjDecompress2(decoder.get(), data, bytes.size(), rows, width, 0, height,
                    grey ? TJPF_GRAY : TJPF_RGB, TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) == 0) {
    image.data = rows;
  }
  return image;
}

/// stb fills the missing part of an uncompressed image instead of failing.
inline bool lacks_pixels(std::string_view bytes, std::size_t sample_bytes) {
  if (bytes.starts_with("BM")) {
    return bytes.size() < number_at(bytes, 2, 4, /*big_endian=*/false);
  }
  return bytes.starts_with('P') && bytes.size() <= sample_bytes;
}

/// With `wanted` 0, the file's own channels are kept.
template <class Sample, class Load>
DecodedImage<Sample> decode_by_stb(const Path& path, std::string_view bytes, Load load,
                                   int wanted) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  Sample* samples = nullptr;
  // stb knows more formats, one of which has no signature and so takes any bytes for an image.
  const auto starts = [bytes](const char* signature) { return bytes.starts_with(signature); };
  if (std::ranges::any_of(std::array{"\x89PNG", "\xFF\xD8", "BM", "P5", "P6"}, starts) &&
      stbi_info_from_memory(data, size, &width, &height, &channels) != 0) {
    check_size(width, std::abs(std::int64_t{height}), path);
    samples = load(data, size, &width, &height, &channels, wanted);
  }
  DecodedImage<Sample> image{{samples, width, height, wanted != 0 ? wanted : channels},
                             {samples, stbi_image_free}};
  if (samples == nullptr || lacks_pixels(bytes, sizeof(Sample) * width * height * channels)) {
    throw FileError(path, "the file is truncated, or is not a PNG, JPEG, BMP or binary PGM image");
  }
  return image;
}

inline DecodedImage<std::uint8_t> decode(const Path& path, std::string_view bytes, int wanted) {
  auto image = (is_jpeg(bytes) ? decode_jpeg : decode_png)(path, bytes, wanted);
  if (image.data != nullptr) return image;
  return decode_by_stb<stbi_uc>(path, bytes, stbi_load_from_memory, wanted);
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
/// whichever the file holds, in 8 bits. Opacity is dropped, and an EXIF orientation is applied.
template <class Pixel>
void read_image(const Path& path, BasicImage<Pixel>& image) {
  std::string bytes;
  read_file(path, bytes);
  detail::copy_upright(detail::decode(path, bytes, sizeof(Pixel)), detail::exif_orientation(bytes),
                       image, path);
}

/// Replaces `mask`, reusing its memory, by 255 for foreground and 0 elsewhere. Foreground is what
/// is more than half as bright as the brightest pixel, or any non-zero label up to 32.
inline void read_mask(const Path& path, Image& mask) {
  std::string bytes;
  read_file(path, bytes);
  if (stbi_is_16_bit_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                 static_cast<int>(bytes.size())) != 0) {
    detail::binarise(detail::decode_by_stb<stbi_us>(path, bytes, stbi_load_16_from_memory, 0),
                     false, mask, path);
  } else {
    detail::binarise(detail::decode(path, bytes, 0), detail::is_jpeg(bytes), mask, path);
  }
  Image spare;
  detail::turn_upright(detail::exif_orientation(bytes), mask, spare, path);
}

/// An 8-bit PNG, grey or colour, with the view's own values.
inline void write_png(const Path& path, ImageView<std::uint8_t> image) {
  detail::encode_png(path, image);
}
inline void write_png(const Path& path, ImageView<Rgb> image) { detail::encode_png(path, image); }

}  // namespace hypersample::io
