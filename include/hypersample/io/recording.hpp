// A recording on disk: for each kind of input, a folder with one entry per camera.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/detail/recording/find_entries.hpp"
#include "hypersample/io/detail/recording/pairing.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/take_options.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

/// Pairs entries with cameras and aligns their frames; it reads keypoint tables, but no
/// frames. Frame 0 is the lowest number in any entry. A view is a camera with keypoints, masks or
/// images, in the calibration's order.
class Recording {
 public:
  struct View : NamedCamera {
    Entry keypoints{}, masks{}, images{}, backgrounds{};
  };

  Recording(const Calibration& calibration, RecordingFolders folders)
      : folders_(std::move(folders)) {
    require(!folders_.keypoints.empty() || !folders_.masks.empty() || !folders_.images.empty(),
            "a recording needs a folder");
    for (const NamedCamera& camera : calibration) views_.push_back({camera});
    attach(folders_.keypoints, &View::keypoints);
    attach(folders_.masks, &View::masks);
    attach(folders_.images, &View::images);
    attach(folders_.backgrounds, &View::backgrounds);
    std::erase_if(views_, [this](const View& view) {
      const bool unused = view.keypoints.empty() && view.masks.empty() && view.images.empty();
      if (unused) description_ += joined("camera ", view.name, " has no frames and is left out\n");
      return unused;
    });
    if (views_.empty()) throw FileError(folders_.keypoints, "there is nobody in any of its files");
    align();
    count_backgrounds();
    for (View& view : views_) {
      if (!view.sized) find_size(view);
    }
  }

  [[nodiscard]] const RecordingFolders& folders() const { return folders_; }
  [[nodiscard]] const std::vector<View>& views() const { return views_; }
  [[nodiscard]] int frame_count() const { return frame_count_; }
  /// The most frames that any view's background has.
  [[nodiscard]] int background_count() const { return background_count_; }
  /// The pairing and whatever was left out, as lines to show to the user.
  [[nodiscard]] const std::string& description() const { return description_; }

  /// The views' cameras on scalar `S`, with the world's lengths multiplied by `scale`.
  template <class S = double>
  [[nodiscard]] std::vector<Camera<S>> cameras(double scale = 1) const {
    std::vector<Camera<S>> result;
    result.reserve(views_.size());
    for (const View& view : views_) result.push_back(view.camera.cast<S>(scale));
    return result;
  }

  [[nodiscard]] std::vector<std::string> camera_names() const {
    std::vector<std::string> names(views_.size());
    std::ranges::transform(views_, names.begin(), &View::name);
    return names;
  }

  /// Where the entries are, so that no output replaces one.
  [[nodiscard]] std::vector<Path> paths() const {
    std::vector<Path> all;
    for (const View& view : views_) {
      all.insert(all.end(),
                 {view.keypoints.path, view.masks.path, view.images.path, view.backgrounds.path});
    }
    return all;
  }

  /// The number that `frame` has in the entries.
  [[nodiscard]] std::int64_t number(int frame) const { return first_ + frame; }

  /// The file of `entry` for `frame`; empty if it has none.
  [[nodiscard]] Path file(const Entry& entry, int frame) const { return entry.file(number(frame)); }

  /// The videos' frame rate, if there are videos. Throws if they differ by more than 1%.
  [[nodiscard]] std::optional<double> fps() const {
    std::optional<double> rate;
    for (const View& view : views_) {
      for (const Entry* entry : {&view.masks, &view.images}) {
        if (!entry->video || !entry->video->fps) continue;
        if (!rate) rate = entry->video->fps;
        if (std::abs(*entry->video->fps / *rate - 1) <= 0.01) continue;
        throw OptionNeeded(entry->path,
                           "its frame rate differs from the other videos', and their frames may "
                           "not be simultaneous",
                           "fps");
      }
    }
    return rate;
  }

 private:
  void attach(const Path& folder, Entry View::* kind) {
    if (folder.empty()) return;
    const std::vector<std::string> cameras = camera_names();
    using enum detail::Content;
    std::vector<Entry> entries =
        detail::find_entries(folder, kind == &View::keypoints ? keypoints : images, cameras);
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    const Pairing pairing = pair_with_cameras(cameras, names, folder);
    for (int i = 0; Entry & entry : entries) {
      const auto paired = std::ranges::find(pairing.entries, i++);
      if (paired == pairing.entries.end()) {
        description_ += entry.path.string() + " matches no camera and is left out\n";
        continue;
      }
      detail::open_entry(entry);
      check_numbers(entry);
      View& view = views_[paired - pairing.entries.begin()];
      description_ += joined("camera ", view.name, ": ", entry.path.native(), " (by ",
                             (pairing.by_name ? "name" : "order"), "), ", summary(entry), '\n');
      view.*kind = std::move(entry);
    }
  }

  /// Timestamps in place of frame numbers would make a recording of almost only empty frames.
  static void check_numbers(const Entry& entry) {
    const std::int64_t most = entry.table ? 1000 * entry.count + 100'000 : 100 * entry.count + 1000;
    if (entry.last - entry.first > std::min<std::int64_t>(most, limits::frames)) {
      throw FileError(entry.path,
                      joined("its ", summary(entry), " are too far apart to be frames"));
    }
  }

  void align() {
    std::vector<Entry*> entries;
    for (View& view : views_) {
      for (Entry* entry : {&view.keypoints, &view.masks, &view.images}) {
        if (!entry->empty()) entries.push_back(entry);
      }
    }
    number_videos(entries);
    sort_by(entries, &Entry::first);
    first_ = entries.front()->first;
    std::int64_t last = first_;
    for (const Entry* entry : entries) {
      if (entry->first > last) {
        throw FileError(entry->path, joined("its ", summary(*entry), " start after those of ",
                                            entries.front()->path.native(),
                                            " end; give simultaneous frames the same number"));
      }
      last = std::max(last, entry->last);
      if (last - first_ > std::int64_t{limits::frames}) {
        throw FileError(entry->path, joined("there are over ", limits::frames, " frames"));
      }
    }
    frame_count_ = static_cast<int>(last - first_ + 1);
  }

  /// Videos and single images count from 0, unless the folders of frames beside them count from 1.
  void number_videos(const std::vector<Entry*>& entries) {
    const auto from_one = [](const Entry* entry) {
      return !entry->frames.empty() && entry->first == 1;
    };
    const auto from_zero = [](const Entry* entry) {
      return entry->numbered() && entry->first == 0;
    };
    if (std::ranges::none_of(entries, from_one) || std::ranges::any_of(entries, from_zero)) return;
    for (Entry* entry : entries) {
      if (entry->numbered()) continue;
      ++entry->first, ++entry->last;
      description_ += entry->path.string() + " is taken to start at number 1, as the files do\n";
    }
  }

  /// For a calibration that gives none.
  void find_size(View& view) {
    const Entry& entry = view.images.empty() ? view.masks : view.images;
    if (!entry.empty()) {
      ColourImage image;
      detail::EntryReader(entry).read(entry.first, image);
      view.camera.width = image.width;
      view.camera.height = image.height;
      view.sized = true;
    }
    description_ +=
        joined("camera ", view.name, " is taken as ", view.camera.width, 'x', view.camera.height,
               (view.sized ? ", as its images are\n" : ", from its principal point\n"));
  }

  void count_backgrounds() {
    for (const View& view : views_) {
      const Entry& entry = view.backgrounds;
      if (!entry.empty()) {
        background_count_ =
            std::max(background_count_, static_cast<int>(entry.last - entry.first + 1));
      } else if (!folders_.backgrounds.empty() && !view.images.empty()) {
        throw FileError(folders_.backgrounds, "there is no background for camera " + view.name);
      }
    }
  }

  static std::string summary(const Entry& entry) {
    if (!entry.numbered()) return entry.video ? joined(entry.count, " frames") : "one image";
    return joined(entry.count, entry.table ? " rows" : " files", " numbered ", entry.first, " to ",
                  entry.last);
  }

  RecordingFolders folders_;
  std::vector<View> views_;
  std::int64_t first_ = 0;
  int frame_count_ = 0, background_count_ = 0;
  std::string description_;
};

}  // namespace hypersample::io
