// What one camera has of one kind of input, and its frames as pixels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/image.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/io/video.hpp"

namespace hypersample::io {

inline constexpr auto image_extensions =
    std::to_array<std::string_view>({".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm"});

/// A folder of numbered frames, a keypoint table, a video, or else a single image.
struct Entry {
  /// Files with consecutive numbers and otherwise the same name, so that a long recording takes no
  /// more memory than a short one.
  struct Run {
    std::int64_t first = 0, last = 0;
    std::string prefix, suffix;
    std::size_t width = 0;  ///< of the number

    [[nodiscard]] std::string name(std::int64_t number) const {
      const std::string text = std::to_string(number);
      return joined(prefix, std::string(width - std::min(width, text.size()), '0'), text, suffix);
    }
  };

  std::string name;  ///< what is matched with a camera's name
  Path path;         ///< empty if the camera has no such entry
  std::vector<Run> frames{};
  std::shared_ptr<const KeypointTable> table{};
  std::optional<VideoInfo> video{};
  std::int64_t first = 0, last = 0;  ///< the numbers of its first and last frames
  std::int64_t count = 0;            ///< of the frames that it holds
  /// Seconds on its own clock, for each number from `first` to `last`. Empty if it does not tell.
  std::vector<double> times{};
  /// For masks that no file holds. Replaces the image, or returns false if that frame has none.
  std::function<bool(std::int64_t number, Image&)> draw{};

  [[nodiscard]] bool empty() const { return count == 0; }
  /// Whether the frames carry their own numbers, as those of a video do not.
  [[nodiscard]] bool numbered() const { return table || draw || !frames.empty(); }

  /// The file that holds the frame with that number; empty if it is out of range or missing.
  [[nodiscard]] Path file(std::int64_t number) const {
    if (number < first || number > last) return {};
    if (frames.empty()) return path;
    const Run& run = *std::ranges::lower_bound(frames, number, {}, &Run::last);
    return number < run.first ? Path() : path / run.name(number);
  }
};

/// What a pose network found in one camera's images, whose name, path and numbers these have.
struct ScannedEntry {
  Entry keypoints, masks;
};

namespace detail {

/// Each call replaces an image, reusing its memory, or returns false if there is no frame of that
/// number or a video's is damaged. Frames may be read in any order.
class EntryReader {
 public:
  explicit EntryReader(Entry entry) : entry_(std::move(entry)) {
    if (entry_.video) video_.emplace(entry_.path, *entry_.video);
  }

  [[nodiscard]] const Entry& entry() const { return entry_; }

  /// An `Image` gets a mask, or else the luma.
  template <class Pixel>
  bool read(std::int64_t number, BasicImage<Pixel>& image, bool as_mask = true) {
    const Path file = entry_.file(number);
    if (file.empty()) return false;
    const auto frame = static_cast<int>(number - entry_.first);
    if constexpr (sizeof(Pixel) == 1) {
      if (entry_.draw) return entry_.draw(number, image);
      if (as_mask) return video_ ? video_->read_mask(frame, image) : (read_mask(file, image), true);
    }
    return video_ ? video_->read(frame, image) : (read_image(file, image), true);
  }

 private:
  Entry entry_;
  std::optional<VideoReader> video_;
};

}  // namespace detail

}  // namespace hypersample::io
