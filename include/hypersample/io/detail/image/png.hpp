// PNG files of 8 bits a channel, through libdeflate. General decoders undo a row's filter byte by
// byte, which is nearly all of their time on a mask; this steps over flat runs.
#pragma once

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/detail/image/decoded_image.hpp"

namespace hypersample::io::detail {

enum class PngFilter : std::uint8_t { none, left, above, average, paeth };

template <PngFilter Filter>
int png_prediction(int left, int above, int corner) {
  if (Filter == PngFilter::left) return left;
  if (Filter == PngFilter::average) return (left + above) / 2;
  const int off_left = std::abs(above - corner);
  const int off_above = std::abs(left - corner);
  const int off_corner = std::abs(left + above - 2 * corner);
  const int other = off_above <= off_corner ? above : corner;
  return off_left <= std::min(off_above, off_corner) ? left : other;
}

/// For the filters that depend on the pixel to the left.
template <PngFilter Filter, int Channels>
void unfilter_along(std::uint8_t* row, const std::uint8_t* above, std::size_t size) {
  constexpr std::size_t run = std::size_t{32} * Channels;
  std::array<std::uint8_t, Channels> left{};
  std::array<std::uint8_t, Channels> corner{};
  for (std::size_t x = 0; x < size;) {
    // Every filter predicts the value that a pixel's neighbours all have.
    const std::uint8_t value = left[0];
    if (x + run <= size && all_are<run>(row + x, 0) && all_are<Channels>(left.data(), value) &&
        (Filter == PngFilter::left ||
         (all_are<Channels>(corner.data(), value) && all_are<run>(above + x, value)))) {
      if (value != 0) std::memset(row + x, value, run);
      x += run;
      continue;
    }
    for (const std::size_t end = std::min(x + run, size); x < end; x += Channels) {
#pragma GCC unroll 4
      for (int c = 0; c < Channels; ++c) {
        const int predicted = png_prediction<Filter>(left[c], above[x + c], corner[c]);
        corner[c] = above[x + c];
        row[x + c] = left[c] = static_cast<std::uint8_t>(row[x + c] + predicted);
      }
    }
  }
}

/// In place. Each row is its filter's number, then `size` bytes. False for an unknown filter.
template <int Channels>
bool unfilter(std::uint8_t* rows, std::size_t size, int height) {
  using enum PngFilter;
  const std::vector<std::uint8_t> blank(size);
  const std::uint8_t* previous = blank.data();
  for (std::uint8_t* row = rows + 1; height-- > 0; previous = row, row += size + 1) {
    const PngFilter filter{row[-1]};
    if (filter > paeth) return false;
    if (filter == left) unfilter_along<left, Channels>(row, previous, size);
    if (filter == average) unfilter_along<average, Channels>(row, previous, size);
    if (filter == paeth) unfilter_along<paeth, Channels>(row, previous, size);
    if (filter == above) std::transform(row, row + size, previous, row, std::plus<std::uint8_t>{});
  }
  return true;
}

inline std::size_t big_endian(std::string_view bytes) {
  std::size_t value = 0;
  for (const std::uint8_t byte : bytes.substr(0, 4)) value = value << 8 | byte;
  return value;
}

/// The joined data chunks. Empty if the file is cut short, or has a colour that is transparent.
inline std::string png_stream(std::string_view chunks) {
  constexpr std::size_t frame = 12;  // a chunk's length, type and checksum
  std::string stream;
  while (chunks.size() >= frame && big_endian(chunks) <= chunks.size() - frame) {
    const std::string_view type = chunks.substr(4, 4);
    if (type == "IEND") return stream;
    if (type == "tRNS") break;
    if (type == "IDAT") stream += chunks.substr(8, big_endian(chunks));
    chunks.remove_prefix(frame + big_endian(chunks));
  }
  return {};
}

/// Takes no file with a palette, interlacing, another depth, or other than `wanted` channels. With
/// `wanted` 0, any number will do.
inline DecodedImage<std::uint8_t> decode_png(const Path& path, std::string_view bytes, int wanted) {
  using namespace std::string_view_literals;
  constexpr auto start = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR"sv;
  if (!bytes.starts_with(start) || bytes.size() < 33) return {};
  const std::string_view header = bytes.substr(start.size(), 13);
  const auto channels = static_cast<int>("\0\4\2\6"sv.find(header[9]) + 1);
  if (header[8] != 8 || channels == 0 || (wanted != 0 && wanted != channels) ||
      header.substr(10) != "\0\0\0"sv) {
    return {};
  }
  const std::size_t width = big_endian(header);
  const std::size_t height = big_endian(header.substr(4));
  check_size(width, height, path);
  const std::string stream = png_stream(bytes.substr(8));
  if (stream.empty()) return {};

  DecodedImage<std::uint8_t> image{
      {nullptr, static_cast<int>(width), static_cast<int>(height), channels, width * channels + 1}};
  const std::size_t size = height * image.stride;
  const std::size_t room = size + height + (1 << 16);  // some writers add to the last row
  std::uint8_t* rows = image.allocate(room);
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::size_t found = 0;
  const auto result =
      libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), rows, room, &found);
  constexpr std::array undo{unfilter<1>, unfilter<2>, unfilter<3>, unfilter<4>};
  if (result != LIBDEFLATE_SUCCESS || found < size ||
      !undo.at(channels - 1)(rows, image.stride - 1, image.height)) {
    throw FileError(path, "the PNG image is damaged");
  }
  image.data = rows + 1;
  return image;
}

}  // namespace hypersample::io::detail
