// One run of `hypersample track`: its opened inputs, and the loop that any tracker goes through.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/capture/up_axis.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/initial_pose.hpp"
#include "hypersample/io/keypoint_source.hpp"
#include "hypersample/io/mask_source.hpp"
#include "hypersample/io/pose_outputs.hpp"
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
      if (estimate.status == hs::Status::tracked)
        up_finder_.add_pose(body.skeleton(), estimate.joints);
      write(hs::io::to_record(estimate, frame, metres_per_unit_));
      progress.advance();
    }
    finish(tracker.skeleton());
  }

  const TrackOptions& options;
  const hs::Body<float, hs::human_size> body = hs::human_body();
  const hs::io::Recording recording;
  std::optional<hs::io::KeypointSource> keypoints;
  std::optional<hs::io::MaskSource> masks;
  std::vector<hs::Camera<float>> cameras;  ///< in metres

 private:
  void find_fps();
  void find_unit(const std::optional<hs::io::InitialPose<float>>& initial);
  /// Works it out on the first call, from the cameras and the poses so far.
  hs::Vec3<double> up();
  void write(const hs::io::PoseRecord& record);
  void finish(const hs::Skeleton<float>& fitted);

  double fps_ = 0, metres_per_unit_ = 1;
  std::vector<Eigen::Vector3f> initial_joints_;
  std::optional<hs::Vec3<double>> up_ = options.up;
  hs::UpAxisFinder up_finder_;
  std::optional<hs::io::PoseOutputs> outputs_;
  std::array<int, 3> frames_by_status_{};
};

// Each compiles on its own.
void track_jointly(TrackJob& job);
void track_by_sampling(TrackJob& job);
