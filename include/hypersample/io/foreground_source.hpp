// Masks made from a recording's images and backgrounds, one frame at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "hypersample/image/background.hpp"
#include "hypersample/io/image_source.hpp"
#include "hypersample/io/threads.hpp"

namespace hypersample::io {

namespace detail {

inline std::vector<ReadView<std::uint8_t>> foreground_readers(const Recording& recording,
                                                              int threads) {
  constexpr int most_frames = 50;
  const auto empty = view_readers<Rgb>(recording, &Recording::View::backgrounds);
  const auto images = view_readers<Rgb>(recording, &Recording::View::images);
  std::vector<ReadView<std::uint8_t>> readers(images.size());
  thread_executor(threads).for_each(images.size(), [&](int view) {
    Background background;
    ColourImage image;
    for (int frame = 0; frame < std::min(recording.background_count(), most_frames); ++frame) {
      empty[view](frame, image);
      if (!image.pixels.empty()) background.learn(image.view());
    }
    readers[view] = [&recording, view, read = images[view], image = std::move(image),
                     background = std::move(background)](int frame, Image& mask) mutable {
      read(frame, image);
      const Result<MaskView> found = background.subtract(image.view());
      if (!found) {
        throw FileError(recording.folders().backgrounds,
                        "there is no background for camera " + recording.views()[view].name);
      }
      mask.assign(*found);
    };
  });
  return readers;
}

}  // namespace detail

/// Reads as `MaskSource` does. The recording must outlive the source.
inline detail::PixelSource<std::uint8_t> foreground_source(const Recording& recording,
                                                           int threads) {
  return {recording, detail::foreground_readers(recording, threads), threads};
}

}  // namespace hypersample::io
