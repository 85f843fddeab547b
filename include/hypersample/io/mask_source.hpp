// A recording's masks, one frame at a time.
#pragma once

#include <cstdint>

#include "hypersample/io/image_source.hpp"

namespace hypersample::io {

/// The frames of `RecordingFolders::masks`, with 255 for foreground and 0 elsewhere.
using MaskSource = detail::EntrySource<std::uint8_t, &Recording::View::masks>;

}  // namespace hypersample::io
