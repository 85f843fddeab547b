// A recording's masks, one frame at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <string>
#include <vector>

#include "hypersample/io/image.hpp"
#include "hypersample/io/recording.hpp"

namespace hypersample::io {

/// The recording must outlive the source.
class MaskSource {
 public:
  /// A mask for each view; empty where the view has no file.
  using Frame = std::vector<MaskView>;

  /// Up to `threads` views are decoded at once.
  explicit MaskSource(const Recording& recording, int threads = 1)
      : recording_(&recording),
        images_(recording.views().size()),
        frame_(images_.size()),
        threads_(std::min<std::size_t>(std::max(threads, 1), images_.size())) {}
  explicit MaskSource(Recording&&, int = 1) = delete;

  /// Valid until the next call.
  const Frame& read(int frame) {
    const auto read_share = [this, frame](std::size_t first) {
      for (std::size_t view = first; view < frame_.size(); view += threads_) read_view(view, frame);
    };
    std::vector<std::future<void>> others;
    for (std::size_t thread = 1; thread < threads_; ++thread) {
      others.push_back(std::async(std::launch::async, read_share, thread));
    }
    read_share(0);
    for (auto& other : others) other.get();
    return frame_;
  }

 private:
  void read_view(std::size_t index, int frame) {
    const Recording::View& view = recording_->views()[index];
    const Path file = recording_->file(view.masks, frame);
    frame_[index] = {};
    if (file.empty()) return;
    Image& image = images_[index];
    read_mask(file, image);
    if (image.width != view.camera.width || image.height != view.camera.height) {
      const auto size = [](const auto& of) {
        return std::to_string(of.width) + 'x' + std::to_string(of.height);
      };
      throw FileError(file, "the image is " + size(image) + ", but camera " + view.name +
                                " is calibrated for " + size(view.camera));
    }
    frame_[index] = image.view();
  }

  const Recording* recording_;
  std::vector<Image> images_;
  Frame frame_;
  std::size_t threads_;
};

}  // namespace hypersample::io
