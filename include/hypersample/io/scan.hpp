// Runs a pose network through a recording's images once, so that all that takes keypoints and masks
// takes plain video too.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hypersample/capture/lookout.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detail/network/sight_store.hpp"
#include "hypersample/io/image_source.hpp"
#include "hypersample/io/threads.hpp"

namespace hypersample::io {

struct ScanOptions {
  /// About how many of a camera's images the network is shown in a second. Cameras take turns, and
  /// the frames between are filled in from both sides. Infinity shows it all.
  double rate = 16;
  std::function<void(int done, int total)> progress = [](int /*done*/, int /*total*/) {};
  std::function<void(const std::string&)> say = [](const std::string& /*line*/) {};
};

namespace detail {

/// Each view is looked at once in a round, and at the recording's first and last frames.
struct Turns {
  const Recording& recording;
  int period;
  int last = last_shared();

  /// Videos often differ by a frame or two. For so short a time a pose is better predicted than
  /// drawn to the one camera that is left.
  [[nodiscard]] int last_shared() const {
    const int end = recording.frame_count();
    for (int frame = end - 1; frame >= std::max(end - 1 - period, 0); --frame) {
      const auto present = [&](const Recording::View& view) {
        return recording.number(view.images, frame).has_value();
      };
      if (std::ranges::count_if(recording.views(), present) > 1) return frame;
    }
    return end - 1;
  }
  [[nodiscard]] int rounds() const {
    const int latest = std::min(period, static_cast<int>(recording.views().size())) - 1;
    return (last + latest + period - 1) / period + 1;
  }
  /// -1 if the view has no frame in that round.
  [[nodiscard]] int frame(int view, int round) const {
    const auto due = [&](int at) {
      return at < 0 ? -1 : std::clamp(at * period - view % period, 0, last);
    };
    for (int frame = due(round); frame > due(round - 1); --frame) {
      if (recording.number(recording.views()[view].images, frame)) return frame;
    }
    return -1;
  }
};

inline Recording images_to_scan(const TakeOptions& take) {
  Calibration cameras = take.cameras;
  std::vector<std::string> unposed;
  if (take.calibration.empty()) {
    for (const Entry& entry : find_entries(take.folders.images, Content::images, {})) {
      cameras.push_back({entry.name, {}, false});
    }
  } else if (cameras.empty()) {
    cameras = read_calibration(take.calibration, unposed);
  }
  Recording recording(cameras, {.images = take.folders.images}, take.fps);
  recording.keep_frames(take.frames);
  return recording;
}

}  // namespace detail

/// Gives `take` the main person's keypoints and masks, as if they were files beside
/// the images. The calibration may be missing. `make(threads)` gives a `PoseNetwork` that may use
/// so many threads; there are several if `take.threads` allows. Their layout must outlive the
/// result.
template <std::invocable<int> Make>
void scan_images(TakeOptions& take, Make make, const ScanOptions& options = {}) {
  const Recording recording = detail::images_to_scan(take);
  const std::optional<double> fps = recording.fps();
  if (!fps)
    throw OptionNeeded(take.folders.images, "numbered frames do not tell their rate", "fps");
  const detail::Turns turns{recording, std::max(static_cast<int>(*fps / options.rate + 0.25), 1)};
  const int views = static_cast<int>(recording.views().size());
  const int workers = std::min(take.threads, views);
  std::vector<std::invoke_result_t<Make, int>> networks;
  networks.reserve(workers);
  while (std::ssize(networks) < workers) networks.push_back(make(take.threads / workers));
  auto readers = detail::view_readers<Rgb>(recording, &Recording::View::images);
  std::vector<std::shared_ptr<detail::SightStore>> stores;
  for (int view = 0; view < views; ++view) {
    stores.push_back(std::make_shared<detail::SightStore>(networks[0].layout()));
    readers[view] = [&turns, view, read = readers[view]](int round, ColourImage& image) {
      const int frame = turns.frame(view, round);
      frame < 0 ? image.pixels.clear() : read(frame, image);
    };
  }
  detail::PixelSource<Rgb> source(recording, std::move(readers), take.threads);
  auto lookout =
      Lookout(std::span(networks.data(), networks.size()),
              take.calibration.empty() ? std::vector<Camera<float>>{} : recording.cameras<float>(),
              thread_executor(static_cast<int>(networks.size())));
  std::vector<int> looked(views, -1);
  std::set<int> damaged;
  for (int round = 0; round < turns.rounds(); ++round) {
    const auto& images = source.read(round);
    const std::span<const Sight> sights = lookout.look(round * turns.period / *fps, images);
    for (int view = 0; view < views; ++view) {
      const Entry& entry = recording.views()[view].images;
      const int frame = turns.frame(view, round);
      const auto number = frame < 0 ? std::nullopt : recording.number(entry, frame);
      if (!number) continue;
      if (!images[view].empty()) {
        stores[view]->add(*number, sights[view],
                          frame - std::exchange(looked[view], frame) <= 2 * turns.period);
      } else if (entry.video && damaged.insert(view).second) {
        options.say(detail::damage_note(entry, frame));
      }
    }
    const int done = std::min(round * turns.period + 1, recording.frame_count() - 1);
    if (done > 0 && round + 1 < turns.rounds()) options.progress(done, recording.frame_count());
  }
  options.progress(recording.frame_count(), recording.frame_count());

  const auto scanned = std::make_shared<std::vector<ScannedEntry>>();
  for (int view = 0; view < views; ++view) {
    const Recording::View& own = recording.views()[view];
    const Entry& images = own.images;
    const Entry bare{.name = images.name,
                     .path = images.path,
                     .first = images.first,
                     .last = images.last,
                     .count = images.count};
    ScannedEntry& entry = scanned->emplace_back(ScannedEntry{bare, bare});
    entry.keypoints.table = stores[view]->table();
    entry.masks.draw =
        detail::SightStore::drawer(stores[view], own.camera.width, own.camera.height);
    if (entry.keypoints.table->rows.empty())
      options.say("nobody is found in " + images.path.string());
  }
  if (std::ranges::all_of(stores, [](const auto& store) { return store->table()->rows.empty(); })) {
    throw FileError(take.folders.images, "the pose network finds nobody in its images");
  }
  take.folders = {take.folders.images, take.folders.images, take.folders.images, {}, scanned};
  take.layout = networks[0].layout();
}

}  // namespace hypersample::io
