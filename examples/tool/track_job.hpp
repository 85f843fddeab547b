// One run of `hypersample track`: its opened inputs, and the loop that any tracker goes through.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "progress.hpp"
#include "track_options.hpp"

class TrackJob {
 public:
  /// Opens the inputs, works out what was not given, and says what it found.
  explicit TrackJob(const TrackOptions& given);
  TrackJob(const TrackJob&) = delete;
  TrackJob& operator=(const TrackJob&) = delete;

  /// `read(frame)` gives the tracker's observation.
  template <class Tracker, class Read>
  void run(Tracker tracker, Read read) {
    if (!initial_joints_.empty()) {
      if (const hs::Error error = tracker.start(std::span(std::as_const(initial_joints_)))) {
        throw hs::io::FileError(options.initial_pose, std::string(error.message));
      }
    }
    Progress progress("tracking", recording.frame_count());
    for (int frame = 0; frame < recording.frame_count(); ++frame) {
      const auto& estimate = tracker.update(frame / fps_, read(frame));
      if (estimate.error)
        throw hs::io::FileError(options.calibration, std::string(estimate.error.message));
      write(hs::io::to_row(estimate, frame, metres_per_unit_));
      progress.advance();
    }
    finish();
  }

  const TrackOptions& options;
  const hs::Body<float, hs::human_size> body = hs::human_body();
  const hs::io::Recording recording;
  std::optional<hs::io::KeypointSource> keypoints;
  std::optional<hs::io::MaskSource> masks;
  std::vector<hs::Camera<float>> cameras;  ///< in metres

 private:
  void find_unit();
  void write(const hs::io::PoseRow& row);
  void finish();

  double fps_ = 0, metres_per_unit_ = 1;
  std::vector<Eigen::Vector3f> initial_joints_;
  std::deque<hs::io::PoseCsvWriter> writers_;
  std::array<int, 3> frames_by_status_{};
};

// Each compiles on its own.
void track_jointly(TrackJob& job);
void track_by_sampling(TrackJob& job);
