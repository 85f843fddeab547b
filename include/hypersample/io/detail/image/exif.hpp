// The orientation that a camera notes in a JPEG or a PNG, in place of turning the pixels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "hypersample/io/detail/image/orientation.hpp"

namespace hypersample::io::detail {

/// The unsigned number in `count` bytes from `at`; 0 if they are not all there.
inline std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t count,
                             bool big_endian = true) {
  std::size_t number = 0;
  for (std::size_t i = 0; i < count && at + count <= bytes.size(); ++i) {
    number = number << 8 | static_cast<std::uint8_t>(bytes[at + (big_endian ? i : count - 1 - i)]);
  }
  return number;
}

/// The TIFF structure that holds the file's EXIF tags; empty if there is none.
inline std::string_view exif_of(std::string_view file) {
  using namespace std::string_view_literals;
  if (file.starts_with("\x89PNG")) {
    for (std::size_t at = 8; at + 8 <= file.size(); at += 12 + number_at(file, at, 4)) {
      if (file.substr(at + 4, 4) == "eXIf") return file.substr(at + 8, number_at(file, at, 4));
    }
  } else if (file.starts_with("\xFF\xD8")) {
    constexpr std::size_t first_marker = 0xFFC0, scan = 0xFFDA, padding = 0xFFFF, exif = 0xFFE1;
    for (std::size_t at = 2; at + 10 <= file.size();) {
      const std::size_t marker = number_at(file, at, 2);
      const std::size_t length = number_at(file, at + 2, 2);
      if (marker < first_marker || marker == scan) break;
      if (marker == exif && file.substr(at + 4, 6) == "Exif\0\0"sv)
        return file.substr(at + 10, length);
      at += marker == padding ? 1 : 2 + length;
    }
  }
  return {};
}

/// Upright if the file has no such tag, or a faulty one, as viewers take it.
inline Orientation exif_orientation(std::string_view file) {
  const std::string_view tiff = exif_of(file);
  const auto number = [tiff](std::size_t at, std::size_t count) {
    return number_at(tiff, at, count, tiff.starts_with("MM"));
  };
  constexpr std::size_t orientation_tag = 0x0112;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + 12 * i;
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t code = number(entry + 8, 2);
    return {.transposed = code >= 5 && code <= 8,
            .right_to_left = code == 2 || code == 3 || code == 6 || code == 7,
            .bottom_up = code == 3 || code == 4 || code == 7 || code == 8};
  }
  return {};
}

}  // namespace hypersample::io::detail
