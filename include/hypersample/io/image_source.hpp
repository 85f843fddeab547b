// A recording's colour images or masks, one frame at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <future>
#include <string>
#include <type_traits>
#include <vector>

#include "hypersample/io/image.hpp"
#include "hypersample/io/recording.hpp"
#include "hypersample/io/video.hpp"

namespace hypersample::io {

namespace detail {

/// Reads colour images if `Pixel` is `Rgb`, else masks. The recording must outlive the source.
template <class Pixel>
class PixelSource {
 public:
  /// An image for each view; empty where the view has none.
  using Frame = std::vector<ImageView<Pixel>>;

  /// Up to `threads` views are decoded at once.
  PixelSource(const Recording& recording, Entry Recording::View::* kind, int threads)
      : recording_(&recording),
        kind_(kind),
        frame_(recording.views().size()),
        threads_(std::min<std::size_t>(std::max(threads, 1), frame_.size())) {
    for (const auto& view : recording.views()) slots_.push_back({VideoReader((view.*kind).path)});
  }

  /// Valid until the next call. Frames may be read in any order, but video is slow to go back.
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
  struct Slot {
    VideoReader video;
    ColourImage colour{};
    BasicImage<Pixel> image{};
  };

  static bool decode(const Entry& entry, const Path& file, std::int64_t number, Slot& slot) {
    const auto index = static_cast<int>(number - entry.first);
    if constexpr (std::is_same_v<Pixel, Rgb>) {
      if (entry.video) return slot.video.read(index, slot.image);
      read_image(file, slot.image);
    } else if (entry.video) {
      if (!slot.video.read(index, slot.colour)) return false;
      resize(slot.image, slot.colour.width, slot.colour.height, file);
      binarise(reinterpret_cast<const std::uint8_t*>(slot.colour.pixels.data()), 3,
               entry.video->lossy, slot.image.pixels, slot.image);
    } else {
      read_mask(file, slot.image);
    }
    return true;
  }

  void read_view(std::size_t index, int frame) {
    const Recording::View& view = recording_->views()[index];
    const Entry& entry = view.*kind_;
    const std::int64_t number =
        kind_ == &Recording::View::backgrounds ? entry.first + frame : recording_->number(frame);
    const Path file = entry.file(number);
    frame_[index] = {};
    if (file.empty() || !decode(entry, file, number, slots_[index])) return;
    const BasicImage<Pixel>& image = slots_[index].image;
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
  Entry Recording::View::* kind_;
  std::vector<Slot> slots_;
  Frame frame_;
  std::size_t threads_;
};

}  // namespace detail

/// The frames of `RecordingFolders::images`, in colour.
struct ImageSource : detail::PixelSource<Rgb> {
  explicit ImageSource(const Recording& recording, int threads = 1)
      : PixelSource(recording, &Recording::View::images, threads) {}
  explicit ImageSource(Recording&&, int = 1) = delete;
};

/// The frames of `RecordingFolders::backgrounds`: `Recording::background_count` of them, with each
/// camera's counted from its own first.
struct BackgroundSource : detail::PixelSource<Rgb> {
  explicit BackgroundSource(const Recording& recording, int threads = 1)
      : PixelSource(recording, &Recording::View::backgrounds, threads) {}
  explicit BackgroundSource(Recording&&, int = 1) = delete;
};

}  // namespace hypersample::io
