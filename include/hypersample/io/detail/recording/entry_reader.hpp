// An entry's frames as pixels, whether they are files or a video.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "hypersample/io/entry.hpp"
#include "hypersample/io/image.hpp"

namespace hypersample::io {

/// Each call replaces an image, reusing its memory, or returns false if there is no frame of that
/// number. Frames may be read in any order, but video is slow to go back.
class EntryReader {
 public:
  explicit EntryReader(Entry entry) : entry_(std::move(entry)), video_(entry_.path) {}

  [[nodiscard]] const Entry& entry() const { return entry_; }

  bool read_image(std::int64_t number, ColourImage& image) {
    const Path file = entry_.file(number);
    if (file.empty()) return false;
    if (entry_.video) return video_.read(static_cast<int>(number - entry_.first), image);
    io::read_image(file, image);
    return true;
  }

  bool read_image(std::int64_t number, Image& image) {
    return read_one_channel(number, image, io::read_image, [&] {
      resize(image, colour_.width, colour_.height, entry_.path);
      std::ranges::transform(colour_.pixels, image.pixels.begin(), [](const Rgb& pixel) {
        return static_cast<std::uint8_t>((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256);
      });
    });
  }

  bool read_mask(std::int64_t number, Image& mask) {
    return read_one_channel(number, mask, io::read_mask, [&] {
      const auto* samples = reinterpret_cast<const std::uint8_t*>(colour_.pixels.data());
      detail::binarise<std::uint8_t>({samples, colour_.width, colour_.height, 3},
                                     entry_.video->lossy, mask, entry_.path);
    });
  }

 private:
  template <class Convert>
  bool read_one_channel(std::int64_t number, Image& image, void (*from_file)(const Path&, Image&),
                        Convert from_colour) {
    const Path file = entry_.file(number);
    if (file.empty() || (entry_.video && !read_image(number, colour_))) return false;
    entry_.video ? from_colour() : from_file(file, image);
    return true;
  }

  Entry entry_;
  VideoReader video_;
  ColourImage colour_;
};

}  // namespace hypersample::io
