// A recording on disk: for each kind of input, a folder with one entry per camera.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/frame_folder.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/io/pairing.hpp"

namespace hypersample::io {

/// An empty path is a kind of input that the recording lacks.
struct RecordingFolders {
  Path keypoints{};
  Path masks{};
};

/// Pairs entries with cameras and aligns their frames; it opens no frame. Frame 0 is the lowest
/// number in any entry. A view is a camera with at least one entry, in the calibration's order.
class Recording {
 public:
  struct View : NamedCamera {
    FrameFolder keypoints, masks;
  };

  Recording(const Calibration& calibration, RecordingFolders folders)
      : folders_(std::move(folders)) {
    require(!folders_.keypoints.empty() || !folders_.masks.empty(), "a recording needs a folder");
    for (const NamedCamera& camera : calibration) views_.push_back({camera, {}, {}});
    attach(folders_.keypoints, keypoint_extensions, &View::keypoints);
    attach(folders_.masks, image_extensions, &View::masks);
    std::erase_if(views_, [this](const View& view) {
      const bool unused = view.keypoints.empty() && view.masks.empty();
      if (unused) description_ += "camera " + view.name + " has no frames and is left out\n";
      return unused;
    });
    align();
  }

  [[nodiscard]] const RecordingFolders& folders() const { return folders_; }
  [[nodiscard]] const std::vector<View>& views() const { return views_; }
  [[nodiscard]] int frame_count() const { return frame_count_; }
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

  /// The file of `entry` for `frame`; empty if it has none.
  [[nodiscard]] Path file(const FrameFolder& entry, int frame) const {
    return entry.file(first_ + frame);
  }

 private:
  static constexpr std::array<std::string_view, 1> keypoint_extensions{".json"};
  static constexpr std::array<std::string_view, 6> image_extensions{".png", ".jpg", ".jpeg",
                                                                    ".bmp", ".pgm", ".ppm"};

  static std::vector<FrameFolder> find_entries(const Path& folder,
                                               std::span<const std::string_view> extensions) {
    std::vector<Path> paths;
    detail::for_each_entry(folder, [&](const auto& entry) {
      if (detail::is_folder(entry)) paths.push_back(entry.path());
    });
    detail::sort_naturally(paths);
    std::vector<FrameFolder> entries;
    for (const Path& path : paths) {
      if (FrameFolder entry(path, extensions); !entry.empty()) entries.push_back(std::move(entry));
    }
    if (entries.empty()) {
      throw FileError(folder, "expected a folder in it for each camera, holding numbered " +
                                  detail::listed(extensions, std::identity{}) + " files");
    }
    return entries;
  }

  void attach(const Path& folder, std::span<const std::string_view> extensions,
              FrameFolder View::* kind) {
    if (folder.empty()) return;
    const std::vector<FrameFolder> entries = find_entries(folder, extensions);
    std::vector<std::string> cameras(views_.size());
    std::vector<std::string> names(entries.size());
    std::ranges::transform(views_, cameras.begin(), &View::name);
    std::ranges::transform(entries, names.begin(),
                           [](const auto& entry) { return entry.folder().filename().string(); });
    const Pairing pairing = pair_with_cameras(cameras, names, folder);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const FrameFolder& entry = entries[i];
      const auto paired = std::ranges::find(pairing.entries, static_cast<int>(i));
      if (paired == pairing.entries.end()) {
        description_ += entry.folder().string() + " matches no camera and is left out\n";
        continue;
      }
      View& view = views_[paired - pairing.entries.begin()];
      view.*kind = entry;
      description_ += "camera " + view.name + ": " + entry.folder().string() + " (by " +
                      (pairing.by_name ? "name" : "order") + "), " +
                      std::to_string(entry.file_count()) + " files numbered " + range(entry) + '\n';
    }
  }

  void align() {
    std::vector<const FrameFolder*> entries;
    for (const View& view : views_) {
      for (const FrameFolder* entry : {&view.keypoints, &view.masks}) {
        if (!entry->empty()) entries.push_back(entry);
      }
    }
    std::ranges::stable_sort(entries, {}, &FrameFolder::first);
    first_ = entries.front()->first();
    std::int64_t last = first_;
    for (const FrameFolder* entry : entries) {
      // Timestamps in place of frame numbers would make a recording of almost only empty frames.
      if (entry->last() - entry->first() > 100 * entry->file_count() + 1000) {
        throw FileError(entry->folder(), "its " + std::to_string(entry->file_count()) +
                                             " files are numbered " + range(*entry) +
                                             ", too far apart to be frame numbers");
      }
      if (entry->first() > last) {
        throw FileError(entry->folder(), "its frames, numbered " + range(*entry) +
                                             ", start after those of " +
                                             entries.front()->folder().string() +
                                             " end; give simultaneous frames the same number");
      }
      last = std::max(last, entry->last());
    }
    frame_count_ = static_cast<int>(last - first_ + 1);
  }

  static std::string range(const FrameFolder& entry) {
    return std::to_string(entry.first()) + " to " + std::to_string(entry.last());
  }

  RecordingFolders folders_;
  std::vector<View> views_;
  std::int64_t first_ = 0;
  int frame_count_ = 0;
  std::string description_;
};

}  // namespace hypersample::io
