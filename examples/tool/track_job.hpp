// One run of `hypersample track` as the trackers see it, and the loop that they go through. The
// trackers compile without the readers.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/capture/census.hpp"
#include "hypersample/image/image_view.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/report_rivals.hpp"
#include "hypersample/pipeline/smoother.hpp"
#include "progress.hpp"
#include "track_options.hpp"

struct TrackJob {
  const TrackOptions& options;
  hs::AnyExecutor executor;
  int frames;
  double fps;
  hs::Body<float> body;
  std::vector<hs::Camera<float>> cameras;
  hs::Ground ground;
  hs::KeypointLayout layout;
  std::vector<Eigen::Vector3f> initial_joints;
  std::function<const std::vector<std::vector<float>>&(int frame)> keypoints;
  std::function<const std::vector<hs::MaskView>&(int frame)> masks;
  std::function<void(int person, const hs::Estimate<float>&)> write;
  /// Takes a person's final shape, and whether its bones were fitted.
  std::function<void(int person, const hs::Skeleton<float>&, bool fitted)> finish;
  /// Empty unless a report shows them.
  std::function<void(int person, double time, std::vector<hs::io::Rival>)> write_rivals;
  bool alone = false;  ///< the keypoints show nobody but the subject

  [[nodiscard]] hs::TrackerOptions tracker_options() const {
    return {.seed = options.seed, .ground = ground};
  }

  void check(const hs::Error& error) const {
    if (error) throw hs::io::FileError(options.calibration, std::string(error.message));
  }

  /// Follows one person. `read(frame)` gives the tracker's observation, and `each` takes its
  /// result.
  template <class Tracker, class Read, class Each>
  void follow(Tracker& tracker, Read read, Each each) const {
    if (!initial_joints.empty()) {
      if (const hs::Error error = tracker.start(std::span(initial_joints))) {
        throw hs::io::FileError(options.initial_pose, std::string(error.message));
      }
    }
    Progress progress("tracking", frames);
    for (int frame = 0; frame < frames; ++frame) {
      const auto& estimate = tracker.update(frame / fps, read(frame));
      check(estimate.error);
      each(estimate);
      progress.advance();
    }
  }

  template <class Tracker>
  [[nodiscard]] hs::Smoother<Tracker> smoothed(Tracker tracker) const {
    hs::Smoother smoother(std::move(tracker), {.rigid = options.rigid});
    if (options.online) smoother.stay_online();
    return smoother;
  }

  template <class Smoother, class Estimate>
  void note_rivals(int person, const Smoother& smoother, const Estimate& estimate) const {
    if (!write_rivals) return;
    write_rivals(person, estimate.time, hs::io::rivals(smoother.tracker(), estimate));
  }

  [[nodiscard]] hs::TakeSmoother<float>::Emit writer(int person) const {
    return [this, person](const hs::Estimate<float>& estimate) { write(person, estimate); };
  }

  template <class Smoother>
  void conclude(int person, Smoother& smoother) const {
    smoother.flush(writer(person), executor);
    finish(person, smoother.skeleton(), smoother.body().fitted());
  }

  template <class Tracker, class Read>
  void follow_and_smooth(Tracker tracker, Read read) const {
    hs::Smoother smoother = smoothed(std::move(tracker));
    if (alone) smoother.assume_alone();
    follow(smoother, read, [&](const auto& estimate) {
      note_rivals(0, smoother, estimate);
      smoother.drain(writer(0), executor);
    });
    conclude(0, smoother);
  }
};

std::vector<hs::Census::Person> count_people(const TrackJob& job);
void track_keypoints(const TrackJob& job);
void track_masks(const TrackJob& job);
void track_both(const TrackJob& job);
void track_by_sampling(const TrackJob& job);
