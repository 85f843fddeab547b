// One camera's masks and images, read as frames to describe.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/io/entry.hpp"
#include "hypersample/io/image.hpp"

namespace hypersample::io {

namespace detail {

/// `path` is a video, a folder of numbered frames, or a folder with one of those per camera.
inline Entry camera_entry(const Path& path, const std::string& camera) {
  Entry entry{.name = path.stem(), .path = path, .count = 1};
  if (!has_any_extension(path, video_extensions) && !has_any_extension(path, image_extensions)) {
    const std::vector<Entry> entries = find_entries(path, Content::images, {&camera, 1});
    const auto named = std::ranges::find_if(
        entries, [&](const Entry& other) { return same_letters(other.name, camera); });
    if (named == entries.end() && !camera.empty()) {
      const std::string names = listed(entries, [](const Entry& other) { return other.name; });
      throw FileError(path, "has no camera " + in_quotes(camera) + ", only " + names);
    }
    entry = named == entries.end() ? entries[0] : *named;
  }
  open_entry(entry);
  for (std::int64_t number = entry.first; number <= entry.last; ++number) {
    if (entry.file(number).empty())
      throw FileError(entry.path, "frame " + std::to_string(number) + " is missing");
  }
  return entry;
}

}  // namespace detail

class FeatureFrames {
 public:
  /// One of the paths may be empty. Without a `camera`, a folder's first is read.
  FeatureFrames(const Path& masks, const Path& images, const std::string& camera = {})
      : masks_(masks.empty() ? Entry{} : detail::camera_entry(masks, camera)),
        images_(images.empty() ? Entry{} : detail::camera_entry(images, camera)),
        mask_video_(masks_.path),
        image_video_(images_.path) {
    if (!masks.empty() && !images.empty() && masks_.count != images_.count) {
      throw FileError(images_.path, "has " + std::to_string(images_.count) + " frames, but " +
                                        masks_.path.string() + " has " +
                                        std::to_string(masks_.count));
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(leading().count); }
  [[nodiscard]] const Path& path() const { return leading().path; }

  /// Valid until the next call.
  FeatureFrame read(int frame) {
    if (masks_.video) {
      const ColourImage& colour = decode(masks_, mask_video_, frame);
      detail::resize(mask_, colour.width, colour.height, masks_.path);
      detail::binarise(colour.pixels.front().data(), 3, masks_.video->lossy, mask_.pixels, mask_);
    } else if (!masks_.empty()) {
      read_mask(masks_.file(masks_.first + frame), mask_);
    }
    if (images_.video) {
      const ColourImage& colour = decode(images_, image_video_, frame);
      detail::resize(image_, colour.width, colour.height, images_.path);
      std::ranges::transform(colour.pixels, image_.pixels.begin(), [](const Rgb& pixel) {
        return static_cast<std::uint8_t>((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) / 256);
      });
    } else if (!images_.empty()) {
      read_image(images_.file(images_.first + frame), image_);
    }
    if (!masks_.empty() && !images_.empty() &&
        (mask_.width != image_.width || mask_.height != image_.height)) {
      throw FileError(images_.file(images_.first + frame), "the image and its mask differ in size");
    }
    return {mask_.view(), image_.view()};
  }

  /// A column per frame.
  Eigen::MatrixXd features(const Codebook& codebook, const std::function<void()>& frame_done = {}) {
    Eigen::MatrixXd all(codebook.words.cols(), size());
    for (int frame = 0; frame < size(); ++frame) {
      const auto features = codebook.features(read(frame));
      if (!features) {
        throw FileError(
            leading().file(leading().first + frame),
            "frame " + std::to_string(frame) + ": " + std::string(features.error().message));
      }
      all.col(frame) = *features;
      if (frame_done) frame_done();
    }
    return all;
  }

 private:
  [[nodiscard]] const Entry& leading() const { return masks_.empty() ? images_ : masks_; }

  ColourImage& decode(const Entry& entry, VideoReader& video, int frame) {
    if (!video.read(frame, colour_))
      throw FileError(entry.path, "ends before frame " + std::to_string(frame));
    return colour_;
  }

  Entry masks_, images_;
  VideoReader mask_video_, image_video_;
  ColourImage colour_;
  Image mask_, image_;
};

}  // namespace hypersample::io
