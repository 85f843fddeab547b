// A recording on disk: for each kind of input, a folder with one entry per camera.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/detail/recording/common_rate.hpp"
#include "hypersample/io/detail/recording/find_entries.hpp"
#include "hypersample/io/detail/recording/pairing.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/take_options.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

/// Pairs entries with cameras and aligns their frames; it reads keypoint tables, but no
/// frames. Frame 0 is the lowest number in any entry, and frames follow at a steady rate: an entry
/// with times gives each the nearest of its own. A view is a camera with keypoints, masks or
/// images, in the calibration's order.
class Recording {
 public:
  struct View : NamedCamera {
    Entry keypoints{}, masks{}, images{}, backgrounds{};
  };

  /// With `fps`, videos that agree in rate or in length are taken to have been shot at that rate.
  Recording(const Calibration& calibration, RecordingFolders folders,
            std::optional<double> fps = {})
      : folders_(std::move(folders)), fps_(fps) {
    require(!folders_.keypoints.empty() || !folders_.masks.empty() || !folders_.images.empty(),
            "a recording needs a folder");
    for (const NamedCamera& camera : calibration) views_.push_back({camera});
    if (!folders_.scanned) {
      attach(folders_.keypoints, &View::keypoints, folders_.held_keypoints.get());
      attach(folders_.masks, &View::masks, folders_.held_masks.get());
    }
    attach(folders_.images, &View::images);
    if (folders_.scanned) attach(*folders_.scanned);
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
      view.sized ? allow_crop(view) : find_size(view);
    }
  }

  /// Leaves only those of its frames, of which the first becomes frame 0.
  void keep_frames(const FrameRange& range) {
    const std::int64_t begin = std::max(range.begin.value_or(first_), first_);
    const std::int64_t end =
        std::min(range.end.value_or(number(frame_count_)), number(frame_count_));
    if (end - begin == frame_count_) return;
    if (end <= begin) {
      throw FileError(std::max({folders_.keypoints, folders_.masks, folders_.images}),
                      joined("none of its frames, ", first_, " to ", number(frame_count_ - 1),
                             ", is in the range asked for"));
    }
    const auto skipped = static_cast<int>(begin - first_);
    for (View& view : views_) {
      for (Entry* entry : {&view.keypoints, &view.masks, &view.images}) {
        for (double& time : entry->times) time -= skipped / fps_.value_or(1);
      }
    }
    first_ = begin;
    skipped_ += skipped;
    frame_count_ = static_cast<int>(end - begin);
    description_ += joined("taking frames ", begin, " to ", end - 1, '\n');
  }
  void set_camera(std::size_t view, const Camera<double>& camera) { views_[view].camera = camera; }
  /// How many frames `keep_frames` left out before frame 0.
  [[nodiscard]] int skipped() const { return skipped_; }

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

  /// The number that `frame` has in the entries without times.
  [[nodiscard]] std::int64_t number(int frame) const { return first_ + frame; }

  /// The number of the entry's own frame that stands for `frame`. There is none outside the entry,
  /// in a hole of its times, or between the frames of a slower camera.
  [[nodiscard]] std::optional<std::int64_t> number(const Entry& entry, int frame) const {
    const std::vector<double>& times = entry.times;
    if (times.empty()) {
      const std::int64_t own = number(frame);
      return !entry.empty() && own >= entry.first && own <= entry.last ? std::optional(own)
                                                                       : std::nullopt;
    }
    const auto within =
        std::ranges::equal_range(times, frame, {}, [this](double time) { return frame_at(time); });
    if (within.empty()) return std::nullopt;
    const auto miss = [&](double time) { return std::abs(time * fps_.value_or(0) - frame); };
    return entry.first + (std::ranges::min_element(within, {}, miss) - times.begin());
  }

  /// When that frame of the entry was taken, in seconds on its own clock, if it tells. It is
  /// within half a frame of `frame / fps()`.
  [[nodiscard]] std::optional<double> time(const Entry& entry, int frame) const {
    const std::optional<std::int64_t> own = number(entry, frame);
    if (!own || entry.times.empty()) return std::nullopt;
    return entry.times[*own - entry.first];
  }

  /// Whether `frame` lies between those of the slower videos, so that fewer than two views have
  /// one.
  [[nodiscard]] bool between_frames(Entry View::* kind, int frame) const {
    const auto present = [&](const View& view) { return number(view.*kind, frame).has_value(); };
    const auto slower = [&](const View& view) {
      const Entry& entry = view.*kind;
      return entry.video && frame <= frame_at(entry.times.back()) &&
             frame_at(entry.times.back()) > 1.1 * static_cast<double>(span(entry));
    };
    return std::ranges::any_of(views_, slower) && std::ranges::count_if(views_, present) < 2;
  }

  /// The file of `entry` for `frame`; empty if it has none.
  [[nodiscard]] Path file(const Entry& entry, int frame) const {
    const std::optional<std::int64_t> own = number(entry, frame);
    return own ? entry.file(*own) : Path();
  }

  /// The rate that was given, or else the highest that two videos reach, or the only video's.
  [[nodiscard]] std::optional<double> fps() const { return fps_; }

 private:
  void attach(const Path& folder, Entry View::* kind, const std::vector<Entry>* held = nullptr) {
    if (folder.empty()) return;
    const std::vector<std::string> cameras = camera_names();
    using enum detail::Content;
    std::vector<Entry> entries =
        held != nullptr
            ? *held
            : detail::find_entries(folder, kind == &View::keypoints ? keypoints : images, cameras);
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &Entry::name);
    const Pairing pairing = pair_with_cameras(cameras, names, folder);
    for (int i = 0; Entry & entry : entries) {
      const auto paired = std::ranges::find(pairing.entries, i++);
      if (paired == pairing.entries.end()) {
        description_ += entry.path.string() + " matches no camera and is left out\n";
        continue;
      }
      if (held == nullptr) detail::open_entry(entry);
      check_numbers(entry);
      View& view = views_[paired - pairing.entries.begin()];
      description_ += joined("camera ", view.name, ": ", entry.path.native(), " (by ",
                             (pairing.by_name ? "name" : "order"), "), ", summary(entry), '\n');
      view.*kind = std::move(entry);
    }
  }

  void attach(const std::vector<ScannedEntry>& scanned) {
    for (View& view : views_) {
      for (const auto& [keypoints, masks] : scanned) {
        if (keypoints.path == view.images.path) view.keypoints = keypoints, view.masks = masks;
      }
    }
  }

  /// The entry's frames, with those that are missing between them.
  static std::int64_t span(const Entry& entry) {
    if (!entry.video) return entry.last - entry.first + 1;
    return std::llround(std::min(entry.times.back() * entry.video->fps.value_or(0), 1e18)) + 1;
  }

  /// Timestamps in place of frame numbers would make a recording of almost only empty frames.
  static void check_numbers(const Entry& entry) {
    const std::int64_t most = entry.table ? 1000 * entry.count + 100'000 : 100 * entry.count + 1000;
    if (span(entry) - 1 > std::min<std::int64_t>(most, limits::frames)) {
      throw FileError(entry.path,
                      joined("its ", summary(entry), " are too far apart to be frames"));
    }
  }

  /// The nearest frame, as a number that cannot overflow.
  [[nodiscard]] double frame_at(double time) const {
    return std::floor(time * fps_.value_or(0) + 0.5);
  }

  void align() {
    std::vector<Entry*> entries;
    for (View& view : views_) {
      for (Entry* entry : {&view.keypoints, &view.masks, &view.images}) {
        if (!entry->empty()) entries.push_back(entry);
      }
    }
    number_videos(entries);
    fps_ = detail::common_rate(entries, fps_);
    for (View& view : views_) {
      for (Entry* entry : {&view.keypoints, &view.masks, &view.images}) {
        detail::borrow_times(*entry, view.images.video ? view.images : view.masks);
      }
    }
    sort_by(entries, &Entry::first);
    first_ = entries.front()->first;
    for (const Entry* entry : entries) {
      if (entry->times.empty() && entry->first - first_ >= std::max(frame_count_, 1)) {
        throw FileError(entry->path, joined("its ", summary(*entry), " start after those of ",
                                            entries.front()->path.native(),
                                            " end; give simultaneous frames the same number"));
      }
      count_frames(*entry);
    }
  }

  /// Lengthens the recording to the entry's end.
  void count_frames(const Entry& entry) {
    const double last = entry.times.empty() ? static_cast<double>(entry.last - first_)
                                            : frame_at(entry.times.back());
    if (!(last <= limits::frames)) {
      throw FileError(entry.path, joined("there are over ", limits::frames, " frames"));
    }
    frame_count_ = std::max(frame_count_, static_cast<int>(last) + 1);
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
      Image image;
      if (!entry.video) read_image(entry.file(entry.first), image);
      view.camera.width = entry.video ? entry.video->width : image.width;
      view.camera.height = entry.video ? entry.video->height : image.height;
      view.sized = true;
    }
    description_ +=
        joined("camera ", view.name, " is taken as ", view.camera.width, 'x', view.camera.height,
               (view.sized ? ", as its images are\n" : ", from its principal point\n"));
  }

  /// Encoders pad a video to whole blocks, and editors cut that off again. So small a crop moves no
  /// pixel far, wherever it was made, and the diagnosis of the keypoints judges the rest.
  void allow_crop(View& view) {
    const std::optional<VideoInfo>& video = view.images.video;
    if (!video || !view.backgrounds.empty() || !(view.masks.empty() || view.masks.draw)) return;
    Camera<double>& camera = view.camera;
    const int across = std::abs(video->width - camera.width);
    const int down = std::abs(video->height - camera.height);
    if (std::max(across, down) <= 1 || std::max(across, down) >= 16) return;
    if (50 * across > camera.width || 50 * down > camera.height) return;
    description_ += joined(view.images.path.native(), " is ", video->width, 'x', video->height,
                           ", and camera ", view.name, " is calibrated for ", camera.width, 'x',
                           camera.height, ": taken as a crop that keeps the top left corner\n");
    camera.width = video->width;
    camera.height = video->height;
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
    if (entry.video) {
      const std::int64_t missing = span(entry) - entry.count;
      return joined(entry.count, " frames at ",
                    std::round(100 * entry.video->fps.value_or(0)) / 100, " Hz",
                    missing > 0 ? joined(" (", missing, " missing between them)") : "");
    }
    if (!entry.numbered()) return "one image";
    return joined(entry.count, entry.table ? " rows" : " files", " numbered ", entry.first, " to ",
                  entry.last);
  }

  RecordingFolders folders_;
  std::optional<double> fps_;
  std::vector<View> views_;
  std::int64_t first_ = 0;
  int frame_count_ = 0, skipped_ = 0, background_count_ = 0;
  std::string description_;
};

}  // namespace hypersample::io
