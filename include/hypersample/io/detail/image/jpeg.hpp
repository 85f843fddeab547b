// JPEG files, through libjpeg-turbo.
#pragma once

#include <turbojpeg.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "hypersample/io/detail/image/decoded_image.hpp"

namespace hypersample::io::detail {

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

}  // namespace hypersample::io::detail
