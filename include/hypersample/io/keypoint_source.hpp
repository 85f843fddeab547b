// A recording's keypoints, one frame at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/body/skeleton.hpp"
#include "hypersample/io/detail/recording/point_names.hpp"
#include "hypersample/io/openpose.hpp"
#include "hypersample/io/recording.hpp"

namespace hypersample::io {

/// The one known layout with `points` points. `file` has that many, and is named in the error if
/// there is no such layout or several. 17 points are COCO's, which nearly every detector gives;
/// `likeliest_layout` tells Human3.6M's from them.
inline KeypointLayout layout_with(int points, const Path& file) {
  if (points == coco17.size()) return coco17;
  std::vector<KeypointLayout> fitting;
  std::ranges::copy_if(keypoint_layouts, std::back_inserter(fitting),
                       [points](const KeypointLayout& layout) { return layout.size() == points; });
  if (fitting.size() == 1) return fitting.front();
  const std::string fault = joined("has ", points, " points per person, which fits ");
  if (!fitting.empty()) {
    throw OptionNeeded(
        file, joined(fault, "several layouts (", listed(fitting, &KeypointLayout::name), ')'),
        "layout");
  }
  const auto name = [](const KeypointLayout& layout) {
    return joined(layout.name, " (", layout.size(), ')');
  };
  throw FileError(file, joined(fault, "no layout: ", listed(keypoint_layouts, name)));
}

/// The recording must outlive the source.
class KeypointSource {
 public:
  /// For each view, x, y, score of each point of each person; empty for nobody or for no file.
  using Frame = std::vector<std::vector<float>>;

  /// Files that name their points give the layout. For others, it is `layout`, or is worked out
  /// from the first file that shows somebody.
  explicit KeypointSource(const Recording& recording, std::optional<KeypointLayout> layout = {},
                          KeypointLayout (*choose)(int, const Path&) = layout_with)
      : recording_(&recording), frame_(recording.views().size()) {
    collect_names();
    if (!names_.empty()) {
      const auto human = respelled(names_, halpe26.points);
      const auto known = [](const std::string& name) {
        return std::ranges::count(halpe26.points, name) > 0;
      };
      layout = own(std::ranges::count_if(human, known) >= 8 ? human : names_);
    }
    for (int frame = 0; frame < recording.frame_count(); ++frame) {
      for (std::size_t view = 0; view < frame_.size(); ++view) {
        if (const int points = read_view(view, frame)) {
          layout_ = layout ? *layout : choose(points, file_);
          check(points);
          return;
        }
      }
    }
    throw FileError(recording.folders().keypoints, "there is nobody in any of its files");
  }
  explicit KeypointSource(Recording&&, std::optional<KeypointLayout> = {}) = delete;

  /// A `choose` for callers that tell layouts of one length apart later, with `set_layout`.
  static KeypointLayout first_that_fits(int points, const Path& file) {
    const auto* found = std::ranges::find(keypoint_layouts, points, &KeypointLayout::size);
    return found != keypoint_layouts.end() ? *found : layout_with(points, file);
  }
  void set_layout(const KeypointLayout& layout) {
    require(layout.size() == layout_.size(), "the layout has another number of points");
    layout_ = layout;
  }

  /// Where the files name the points of a person, they are spelled as in the human preset.
  /// Layouts are valid as long as the source.
  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }

  /// The points' names as the files spell them; empty if they have none.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// The layout with its names spelled as the landmarks of `skeleton` that they mean.
  template <class S>
  KeypointLayout layout_for(const Skeleton<S>& skeleton) {
    std::vector<std::string_view> landmarks;
    for (const Landmark& landmark : skeleton.landmarks) landmarks.push_back(landmark.name.view());
    const std::vector<std::string> usual(layout_.points.begin(), layout_.points.end());
    return {layout_.name, own(respelled(names_.empty() ? usual : names_, landmarks)).points};
  }

  /// Valid until the next call. Frames may be read in any order.
  const Frame& read(int frame) {
    for (std::size_t view = 0; view < frame_.size(); ++view) check(read_view(view, frame));
    return frame_;
  }

  /// The same, of one view.
  std::span<const float> read(int view, int frame) {
    check(read_view(view, frame));
    return frame_[view];
  }

 private:
  struct Spelling {
    std::vector<std::string> names;
    std::vector<std::string_view> views;
  };

  KeypointLayout own(std::vector<std::string> names) {
    Spelling& spelling = *spellings_.emplace_back(std::make_unique<Spelling>());
    spelling.names = std::move(names);
    spelling.views.assign(spelling.names.begin(), spelling.names.end());
    return {"named by the files", spelling.views};
  }

  /// Each camera's table may list its own points, in its own order.
  void collect_names() {
    const Entry* unnamed = nullptr;
    for (const Recording::View& view : recording_->views()) {
      std::vector<std::size_t>& places = places_.emplace_back();
      const Entry& entry = view.keypoints;
      if (!entry.table || entry.table->names.empty()) {
        if (!entry.empty()) unnamed = &entry;
        continue;
      }
      for (const std::string& name : respelled(entry.table->names, names_)) {
        places.push_back(std::ranges::find(names_, name) - names_.begin());
        if (places.back() == names_.size()) names_.push_back(name);
      }
    }
    if (unnamed != nullptr && !names_.empty()) {
      throw FileError(unnamed->path, "does not name its points, as the other cameras' files do");
    }
  }

  int read_view(std::size_t view, int frame) {
    const Entry& entry = recording_->views()[view].keypoints;
    std::vector<float>& keypoints = frame_[view];
    keypoints.clear();
    const std::optional<std::int64_t> number = recording_->number(entry, frame);
    if (!number) return 0;
    file_ = entry.file(*number);
    if (file_.empty()) return 0;
    if (!entry.table) return reader_.read(file_, keypoints);
    entry.table->copy_frame(*number, names_.empty() ? keypoints : unplaced_);
    if (names_.empty()) return keypoints.empty() ? 0 : entry.table->points;
    const std::vector<std::size_t>& places = places_[view];
    keypoints.resize(unplaced_.size() / places.size() * names_.size());
    for (std::size_t i = 0; i < unplaced_.size() / 3; ++i) {
      const std::size_t place = i / places.size() * names_.size() + places[i % places.size()];
      std::copy_n(&unplaced_[3 * i], 3, &keypoints[3 * place]);
    }
    return keypoints.empty() ? 0 : static_cast<int>(names_.size());
  }

  void check(int points) const {
    if (points == 0 || points == layout_.size()) return;
    throw FileError(file_,
                    joined("has ", points, " points per person, but the recording's layout, ",
                           layout_.name, ", has ", layout_.size()));
  }

  const Recording* recording_;
  KeypointLayout layout_;
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<Spelling>> spellings_;
  std::vector<std::vector<std::size_t>> places_;  // of each view's points in `names_`
  std::vector<float> unplaced_;
  OpenPoseReader reader_;
  Path file_;  // the last one read
  Frame frame_;
};

}  // namespace hypersample::io
