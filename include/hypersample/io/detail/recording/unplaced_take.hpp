// A recording without a calibration, as footage.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detail/body/learned.hpp"
#include "hypersample/io/detail/recording/footage.hpp"
#include "hypersample/io/detail/recording/image_size.hpp"

namespace hypersample::io::detail {

/// A view for each entry of the keypoints' folder, in natural order.
class UnplacedTake {
 public:
  using Say = std::function<void(const std::string&)>;

  UnplacedTake(const TakeOptions& options, const CalibrationHints& hints, const Say& say)
      : recording_(list_cameras(options, hints, say), options.folders, options.fps),
        source_(recording_, options.layout, KeypointSource::first_that_fits),
        names_(recording_.camera_names()),
        cameras_(recording_.cameras()) {
    recording_.keep_frames(options.frames);
    constexpr double usual_rate = 30;
    if (!recording_.fps()) say("no frame rate was given, so seconds are counted at 30 Hz");
    footage_ = keypoint_footage(recording_, source_, recording_.fps().value_or(usual_rate));
    const KeypointSample sample = sample_keypoints(footage_);
    const Body<float, human_size> body = human_body();
    layout_ = settle_layout(source_, options, body.skeleton(), sample);
    if (!names_a_person(layout_, body.skeleton())) {
      throw FileError(
          options.folders.keypoints,
          "its points are not named as a person's, and only a person can be calibrated from");
    }
    if (!hints.lenses.empty()) return;
    SeenPixels all;
    for (int view = 0; view < std::ssize(names_); ++view) all.add(sample, view);
    for (int view = 0; view < std::ssize(names_); ++view)
      settle_size(view, hints, SeenPixels().add(sample, view), all.likeliest_size(), say);
  }
  UnplacedTake(const UnplacedTake&) = delete;
  UnplacedTake& operator=(const UnplacedTake&) = delete;

  /// Their lenses, or only their sizes.
  [[nodiscard]] const std::vector<Camera<double>>& cameras() const { return cameras_; }
  [[nodiscard]] const KeypointFootage& footage() const { return footage_; }
  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  static Calibration list_cameras(const TakeOptions& options, const CalibrationHints& hints,
                                  const Say& say) {
    const Path& folder = options.folders.keypoints;
    const bool pictured = !options.folders.images.empty() || !options.folders.masks.empty();
    std::vector<std::string> names;
    Calibration cameras;
    const Content content = options.folders.scanned ? Content::images : Content::keypoints;
    const auto& held = options.folders.held_keypoints;
    for (const Entry& entry : held ? *held : find_entries(folder, content, {})) {
      cameras.push_back({names.emplace_back(entry.name), {}, !pictured});
    }
    if (hints.sizes.size() > 1 && hints.sizes.size() != names.size()) {
      throw FileError(folder, joined("it has ", names.size(), " cameras (", listed(names),
                                     "), but ", hints.sizes.size(), " sizes were given"));
    }
    if (hints.lenses.empty()) return cameras;
    const Calibration lenses = read_lenses(hints.lenses);
    std::vector<std::string> owners(lenses.size());
    std::ranges::transform(lenses, owners.begin(), &NamedCamera::name);
    std::vector<int> entries(1, 0);
    if (lenses.size() > 1) entries = pair_with_cameras(owners, names, folder).entries;
    for (int view = 0; NamedCamera & camera : cameras) {
      const auto lens =
          lenses.size() == 1 ? 0 : std::ranges::find(entries, view++) - entries.begin();
      if (lens == std::ssize(lenses))
        throw FileError(hints.lenses, "there is no lens for camera " + camera.name);
      camera = {camera.name, lenses[lens].camera, lenses[lens].sized};
      if (owners[lens] != camera.name)
        say(joined("camera ", camera.name, " has the lens of ", owners[lens]));
    }
    return cameras;
  }

  void settle_size(int view, const CalibrationHints& hints, const SeenPixels& seen,
                   ImageSize common, const Say& say) {
    Camera<double>& camera = cameras_[view];
    ImageSize size{camera.width, camera.height};
    if (!hints.sizes.empty()) {
      const ImageSize given = hints.sizes[hints.sizes.size() > 1 ? view : 0];
      size = seen.oriented(given);
      if (size != given)
        say(joined("camera ", names_[view], " is taken as ", size.width, 'x', size.height,
                   ", by its keypoints"));
      if (seen.share_outside(size) > 0.5) {
        throw FileError(
            recording_.views()[view].keypoints.path,
            joined("most of its keypoints lie outside an image of ", size.width, 'x', size.height));
      }
    } else if (size.width == 0) {
      size = seen.likeliest_size(common);
      say(joined("no size was given, so camera ", names_[view], " is taken as ", size.width, 'x',
                 size.height, ", by its keypoints"));
    }
    camera = Camera<double>::looking_at({}, {0, 0, 1}, {0, -1, 0}, size.width, size.height,
                                        hints.focal.value_or(1));
  }

  Recording recording_;
  KeypointSource source_;
  std::vector<std::string> names_;
  std::vector<Camera<double>> cameras_;
  KeypointLayout layout_;
  KeypointFootage footage_;
};

}  // namespace hypersample::io::detail
