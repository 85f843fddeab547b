// A recording's masks, one frame at a time.
#pragma once

#include <cstdint>

#include "hypersample/io/image_source.hpp"

namespace hypersample::io {

/// The frames of `RecordingFolders::masks`, with 255 for foreground and 0 elsewhere.
struct MaskSource : detail::PixelSource<std::uint8_t> {
  explicit MaskSource(const Recording& recording, int threads = 1)
      : PixelSource(recording,
                    detail::view_readers<std::uint8_t>(recording, &Recording::View::masks),
                    threads) {}
  explicit MaskSource(Recording&&, int = 1) = delete;
};

}  // namespace hypersample::io
