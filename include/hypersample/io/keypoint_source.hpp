// A recording's keypoints, one frame at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/io/openpose.hpp"
#include "hypersample/io/recording.hpp"

namespace hypersample::io {

/// The one known layout with `points` points. `file` has that many, and is named in the error if
/// there is no such layout or several.
inline KeypointLayout layout_with(int points, const Path& file) {
  std::vector<KeypointLayout> fitting;
  std::ranges::copy_if(keypoint_layouts, std::back_inserter(fitting),
                       [points](const KeypointLayout& layout) { return layout.size() == points; });
  if (fitting.size() == 1) return fitting.front();
  const auto name = [](const KeypointLayout& layout) {
    return std::string(layout.name) + " (" + std::to_string(layout.size()) + ')';
  };
  throw FileError(file, "has " + std::to_string(points) + " points per person, " +
                            (fitting.empty() ? "which fits no --layout: " +
                                                   detail::listed(keypoint_layouts, name)
                                             : "which fits several layouts; give --layout as one "
                                               "of " +
                                                   detail::listed(fitting, name)));
}

/// The recording must outlive the source.
class KeypointSource {
 public:
  /// For each view, x, y, score of each point of each person; empty for nobody or for no file.
  using Frame = std::vector<std::vector<float>>;

  /// Without `layout`, it is worked out from the first file that shows somebody.
  explicit KeypointSource(const Recording& recording, std::optional<KeypointLayout> layout = {})
      : recording_(&recording), frame_(recording.views().size()) {
    for (int frame = 0; frame < recording.frame_count(); ++frame) {
      for (std::size_t view = 0; view < frame_.size(); ++view) {
        if (const int points = read_view(view, frame)) {
          layout_ = layout ? *layout : layout_with(points, file_);
          check(points);
          return;
        }
      }
    }
    throw FileError(recording.folders().keypoints, "there is nobody in any of its files");
  }
  explicit KeypointSource(Recording&&, std::optional<KeypointLayout> = {}) = delete;

  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }

  /// Valid until the next call.
  const Frame& read(int frame) {
    for (std::size_t view = 0; view < frame_.size(); ++view) check(read_view(view, frame));
    return frame_;
  }

 private:
  int read_view(std::size_t view, int frame) {
    frame_[view].clear();
    file_ = recording_->file(recording_->views()[view].keypoints, frame);
    return file_.empty() ? 0 : reader_.read(file_, frame_[view]);
  }

  void check(int points) const {
    if (points == 0 || points == layout_.size()) return;
    throw FileError(file_, "has " + std::to_string(points) + " points per person, but the " +
                               "recording's layout, " + std::string(layout_.name) + ", has " +
                               std::to_string(layout_.size()));
  }

  const Recording* recording_;
  KeypointLayout layout_;
  OpenPoseReader reader_;
  Path file_;  // the last one read
  Frame frame_;
};

}  // namespace hypersample::io
