// Masks made from a recording's images and backgrounds, one frame at a time.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "hypersample/image/background.hpp"
#include "hypersample/io/image_source.hpp"

namespace hypersample::io {

/// Reads as `MaskSource` does. The recording must outlive the source.
class ForegroundSource {
 public:
  static constexpr int max_background_frames = 50;

  explicit ForegroundSource(const Recording& recording, int threads = 1,
                            const BackgroundOptions& options = {})
      : recording_(&recording),
        images_(recording, threads),
        backgrounds_(recording.views().size(), Background(options)),
        frame_(backgrounds_.size()) {
    BackgroundSource empty(recording, threads);
    for (int frame = 0; frame < std::min(recording.background_count(), max_background_frames);
         ++frame) {
      const auto& images = empty.read(frame);
      for (std::size_t view = 0; view < images.size(); ++view) {
        if (!images[view].empty()) backgrounds_[view].learn(images[view]);
      }
    }
  }
  explicit ForegroundSource(Recording&&, int = 1, const BackgroundOptions& = {}) = delete;

  /// Valid until the next call.
  const std::vector<MaskView>& read(int frame) {
    const auto& images = images_.read(frame);
    for (std::size_t view = 0; view < images.size(); ++view) {
      const Result<MaskView> mask = backgrounds_[view].subtract(images[view]);
      if (!mask) {
        throw FileError(recording_->folders().backgrounds,
                        "there is no background for camera " + recording_->views()[view].name);
      }
      frame_[view] = *mask;
    }
    return frame_;
  }

 private:
  const Recording* recording_;
  ImageSource images_;
  std::vector<Background> backgrounds_;
  std::vector<MaskView> frame_;
};

}  // namespace hypersample::io
