// One camera's masks and images, read as frames to describe.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/image/pose_features.hpp"
#include "hypersample/inference/in_order.hpp"
#include "hypersample/io/detail/recording/find_entries.hpp"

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
      const std::string names = listed(entries, &Entry::name);
      throw FileError(path, joined("has no camera ", in_quotes(camera), ", only ", names));
    }
    entry = named == entries.end() ? entries[0] : *named;
  }
  open_entry(entry);
  for (std::int64_t number = entry.first; number <= entry.last; ++number) {
    if (entry.file(number).empty())
      throw FileError(entry.path, joined("frame ", number, " is missing"));
  }
  return entry;
}

}  // namespace detail

class FeatureFrames {
 public:
  /// One of the paths may be empty. Without a `camera`, a folder's first is read.
  FeatureFrames(const Path& masks, const Path& images, const std::string& camera = {})
      : masks_(masks.empty() ? Entry{} : detail::camera_entry(masks, camera)),
        images_(images.empty() ? Entry{} : detail::camera_entry(images, camera)) {
    const std::int64_t count = images_.entry().count;
    if (!images.empty() && count != size()) {
      throw FileError(images_.entry().path,
                      joined("has ", count, " frames, but ", path().native(), " has ", size()));
    }
  }

  [[nodiscard]] int size() const { return static_cast<int>(leading().count); }
  [[nodiscard]] const Path& path() const { return leading().path; }

  /// Valid until the next call.
  FeatureFrame read(int frame) {
    read(frame, last_);
    return last_.view();
  }

  /// A column per frame.
  Eigen::MatrixXd features(const Codebook& codebook, const std::function<void()>& frame_done = {},
                           const AnyExecutor& executor = {}) {
    Eigen::MatrixXd all(codebook.words.cols(), size());
    in_order(
        executor, size(), [] { return Pixels{}; },
        [&](int frame, Pixels& pixels) { read(frame, pixels); },
        [&](int /*frame*/, const Pixels& pixels) { return codebook.features(pixels.view()); },
        [&](int frame, const Result<Eigen::VectorXd>& features) {
          if (!features) {
            throw FileError(leading().file(leading().first + frame),
                            joined("frame ", frame, ": ", features.error().message));
          }
          all.col(frame) = *features;
          if (frame_done) frame_done();
        });
    return all;
  }

 private:
  struct Pixels {
    Image mask, image;

    [[nodiscard]] FeatureFrame view() const { return {mask.view(), image.view()}; }
  };

  [[nodiscard]] const Entry& leading() const {
    return (masks_.entry().empty() ? images_ : masks_).entry();
  }

  void read(int frame, Pixels& pixels) {
    auto& [mask, image] = pixels;
    const Entry& masks = masks_.entry();
    const Entry& images = images_.entry();
    const auto lacks = [&](const Entry& entry) {
      return FileError(entry.path, joined("frame ", frame, " is missing or damaged"));
    };
    if (!masks.empty() && !masks_.read(masks.first + frame, mask)) throw lacks(masks);
    if (images.empty()) return;
    if (!images_.read(images.first + frame, image, /*as_mask=*/false)) throw lacks(images);
    if (!masks.empty() && (mask.width != image.width || mask.height != image.height)) {
      throw FileError(images.file(images.first + frame), "the image and its mask differ in size");
    }
  }

  detail::EntryReader masks_, images_;
  Pixels last_;
};

}  // namespace hypersample::io
