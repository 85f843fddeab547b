// Masks made from a recording's images and backgrounds, one frame at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/image/background.hpp"
#include "hypersample/io/image_source.hpp"
#include "hypersample/io/threads.hpp"

namespace hypersample::io {

/// Reads as `MaskSource` does. The recording must outlive the source.
class ForegroundSource : public detail::PixelSource<std::uint8_t> {
 public:
  static constexpr int max_background_frames = 50;

  explicit ForegroundSource(const Recording& recording, int threads = 1,
                            const BackgroundOptions& options = {})
      : PixelSource(recording, subtractors(recording, threads, options), threads) {}
  explicit ForegroundSource(Recording&&, int = 1, const BackgroundOptions& = {}) = delete;

 private:
  using Readers = std::vector<detail::ReadView<std::uint8_t>>;

  static std::vector<Background> learn(const Recording& recording, int threads,
                                       const BackgroundOptions& options) {
    std::vector backgrounds(recording.views().size(), Background(options));
    const auto empty = detail::view_readers<Rgb>(recording, &Recording::View::backgrounds);
    const int frames = std::min(recording.background_count(), max_background_frames);
    thread_executor(threads).for_each(empty.size(), [&](int view) {
      ColourImage image;
      for (int frame = 0; frame < frames; ++frame) {
        empty[view](frame, image);
        if (!image.pixels.empty()) backgrounds[view].learn(image.view());
      }
    });
    return backgrounds;
  }

  static Readers subtractors(const Recording& recording, int threads,
                             const BackgroundOptions& options) {
    std::vector<Background> backgrounds = learn(recording, threads, options);
    const auto images = detail::view_readers<Rgb>(recording, &Recording::View::images);
    Readers readers;
    for (std::size_t view = 0; view < images.size(); ++view) {
      readers.emplace_back(
          [&recording, view, read = images[view], image = ColourImage{},
           background = std::move(backgrounds[view])](int frame, Image& mask) mutable {
            read(frame, image);
            const Result<MaskView> found = background.subtract(image.view());
            if (!found) {
              throw FileError(recording.folders().backgrounds,
                              "there is no background for camera " + recording.views()[view].name);
            }
            mask.assign(*found);
          });
    }
    return readers;
  }
};

}  // namespace hypersample::io
