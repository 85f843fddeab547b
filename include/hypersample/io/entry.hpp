// What one camera has of one kind of input.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "hypersample/io/detail/recording/frame_folder.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/io/video.hpp"

namespace hypersample::io {

inline constexpr auto image_extensions =
    std::to_array<std::string_view>({".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm"});

/// A folder of numbered frames, a keypoint table, a video, or else a single image.
struct Entry {
  std::string name;  ///< what is matched with a camera's name
  Path path;         ///< empty if the camera has no such entry
  FrameFolder frames{};
  std::shared_ptr<const KeypointTable> table{};
  std::optional<VideoInfo> video{};
  std::int64_t first = 0, last = 0;  ///< the numbers of its first and last frames
  std::int64_t count = 0;            ///< of the frames that it holds

  [[nodiscard]] bool empty() const { return count == 0; }
  /// Whether the frames carry their own numbers, as those of a video do not.
  [[nodiscard]] bool numbered() const { return table || !frames.empty(); }

  /// The file that holds the frame with that number; empty if it is out of range or missing.
  [[nodiscard]] Path file(std::int64_t number) const {
    if (!frames.empty()) return frames.file(number);
    return number >= first && number <= last ? path : Path();
  }
};

}  // namespace hypersample::io
