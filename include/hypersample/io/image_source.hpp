// A recording's colour images or masks, one frame at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hypersample/io/detail/recording/read_ahead.hpp"
#include "hypersample/io/recording.hpp"

namespace hypersample::io {

namespace detail {

/// Replaces the image by a view's in some frame; it has no pixels if the view has none there.
template <class Pixel>
using ReadView = std::function<void(int frame, BasicImage<Pixel>&)>;

/// Only reading a video shows which of its frames cannot be decoded.
inline std::string damage_note(const Entry& video, int frame) {
  return joined(video.path.native(), " is damaged around frame ", frame,
                "; the frames that are spoilt are left out");
}

/// Crops `image`, or repeats its last row and column.
template <class Pixel>
void fit_size(BasicImage<Pixel>& image, int width, int height) {
  BasicImage<Pixel> fitted{width, height, {}};
  fitted.pixels.reserve(static_cast<std::size_t>(width) * height);
  for (int y = 0; y < height; ++y) {
    const Pixel* row = image.view().row(std::min(y, image.height - 1));
    fitted.pixels.insert(fitted.pixels.end(), row, row + std::min(width, image.width));
    fitted.pixels.resize(static_cast<std::size_t>(width) * (y + 1), row[image.width - 1]);
  }
  image = std::move(fitted);
}

/// Of colour images if `Pixel` is `Rgb`, else of masks. The recording must outlive the readers.
template <class Pixel>
std::vector<ReadView<Pixel>> view_readers(const Recording& recording,
                                          Entry Recording::View::* kind) {
  std::vector<ReadView<Pixel>> readers;
  for (const Recording::View& view : recording.views()) {
    const auto reader = std::make_shared<EntryReader>(view.*kind);
    readers.emplace_back([&recording, &view, kind, reader](int frame, BasicImage<Pixel>& image) {
      const Entry& entry = view.*kind;
      const std::optional<std::int64_t> number = kind == &Recording::View::backgrounds
                                                     ? entry.first + frame
                                                     : recording.number(entry, frame);
      if (!number || !reader->read(*number, image)) return image.pixels.clear();
      if (image.width == view.camera.width && image.height == view.camera.height) return;
      // Programs round a scaled size differently.
      if (std::abs(image.width - view.camera.width) <= 1 &&
          std::abs(image.height - view.camera.height) <= 1) {
        return fit_size(image, view.camera.width, view.camera.height);
      }
      const auto size = [](const auto& of) { return joined(of.width, 'x', of.height); };
      throw FileError(entry.file(*number),
                      joined("the image is ", size(image), ", but camera ", view.name,
                             " is calibrated for ", size(view.camera)));
    });
  }
  return readers;
}

/// The recording must outlive the source.
template <class Pixel>
class PixelSource {
 public:
  /// An image for each view; empty where the view has none.
  using Frame = std::vector<ImageView<Pixel>>;

  /// With several `threads`, the others decode the coming frames while the caller works.
  PixelSource(const Recording& recording, std::vector<ReadView<Pixel>> readers, int threads)
      : frame_(readers.size()),
        images_(std::make_unique<ReadAhead<BasicImage<Pixel>>>(
            std::move(readers), recording.frame_count(), threads, frames_held(recording))) {}

  /// Valid until the next call. Frames may be read in any order; a video is quickest forwards.
  const Frame& read(int frame) {
    images_->seek(frame);
    for (std::size_t view = 0; view < frame_.size(); ++view) {
      const BasicImage<Pixel>& image = (*images_)[view];
      frame_[view] = image.pixels.empty() ? ImageView<Pixel>{} : image.view();
    }
    return frame_;
  }

 private:
  /// More frames would even out more of the caller's pace, but fall out of the cache.
  static int frames_held(const Recording& recording) {
    std::size_t bytes = 1;
    for (const Recording::View& view : recording.views()) {
      bytes += sizeof(Pixel) * view.camera.width * view.camera.height;
    }
    return static_cast<int>(std::clamp<std::size_t>((8 << 20) / bytes, 2, 8));
  }

  Frame frame_;
  std::unique_ptr<ReadAhead<BasicImage<Pixel>>> images_;
};

template <class Pixel, Entry Recording::View::* Kind>
struct EntrySource : PixelSource<Pixel> {
  explicit EntrySource(const Recording& recording, int threads = 1)
      : PixelSource<Pixel>(recording, view_readers<Pixel>(recording, Kind), threads) {}
  explicit EntrySource(Recording&&, int = 1) = delete;
};

}  // namespace detail

/// The frames of `RecordingFolders::images`, in colour.
using ImageSource = detail::EntrySource<Rgb, &Recording::View::images>;

/// The frames of `RecordingFolders::backgrounds`: `Recording::background_count` of them, with each
/// camera's counted from its own first.
using BackgroundSource = detail::EntrySource<Rgb, &Recording::View::backgrounds>;

}  // namespace hypersample::io
