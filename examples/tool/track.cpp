// `hypersample track`: opens a recording and hands it to the chosen method.
#include <iostream>
#include <stdexcept>

#include "hypersample/capture/units.hpp"
#include "hypersample/io/calibration.hpp"
#include "track_job.hpp"

namespace io = hs::io;

TrackJob::TrackJob(const TrackOptions& given)
    : options(given),
      recording(io::read_calibration(given.calibration), {given.keypoints, given.masks}) {
  std::cerr << recording.description();
  if (!options.fps) throw std::runtime_error("numbered frames do not tell their rate: give --fps");
  fps_ = *options.fps;
  if (options.method != Method::joint && !options.keypoints.empty()) {
    throw std::runtime_error("only --method joint takes --keypoints; the others take --masks");
  }
  if (options.keypoints.empty() && options.initial_pose.empty()) {
    throw std::runtime_error("tracking from masks alone needs --initial-pose");
  }
  if (recording.views().size() < 2 && options.initial_pose.empty()) {
    throw io::FileError(options.keypoints, "one camera cannot place a person: give --initial-pose");
  }
  if (!options.masks.empty()) masks.emplace(recording, options.threads);
  if (!options.keypoints.empty()) {
    keypoints.emplace(recording, options.layout);
    std::cerr << "keypoint layout: " << keypoints->layout().name << '\n';
  }
  if (!options.initial_pose.empty()) {
    const io::PoseTable table = io::read_pose_csv(options.initial_pose);
    initial_joints_ = io::landmark_positions(body.skeleton(), table, table.rows.front());
  }
  find_unit();
  cameras = recording.cameras<float>(metres_per_unit_);
  for (Eigen::Vector3f& joint : initial_joints_) joint *= static_cast<float>(metres_per_unit_);
  for (const auto& path : options.outputs)
    writers_.emplace_back(path, io::landmark_names(body.skeleton()));
}

void TrackJob::find_unit() {
  if (options.metres_per_unit) {
    metres_per_unit_ = *options.metres_per_unit;
    return;
  }
  std::optional<float> size;
  if (!initial_joints_.empty()) {
    size = hs::subject_size(body.skeleton(), hs::LandmarkCloud<float>{initial_joints_});
    if (!size) {
      throw io::FileError(options.initial_pose,
                          "its first row has no two neighbouring joints, such as LHip and LKnee");
    }
  } else if (keypoints) {
    size = hs::subject_size(body.skeleton(), {recording.cameras<float>(), keypoints->layout()},
                            recording.frame_count(),
                            [&](int frame) -> auto& { return keypoints->read(frame); });
  }
  if (!size) {
    throw io::FileError(options.keypoints,
                        "no two cameras agree on a person in any frame; check the calibration, "
                        "and which folder belongs to which camera");
  }
  const hs::LengthUnit unit = hs::unit_for(*size);
  metres_per_unit_ = unit.metres;
  std::cerr << "unit, by the person's size: "
            << (unit.name.empty() ? "none of m, cm or mm" : unit.name) << '\n';
}

void TrackJob::write(const io::PoseRow& row) {
  ++frames_by_status_.at(static_cast<std::size_t>(row.status));
  for (auto& writer : writers_) writer.write(row);
}

void TrackJob::finish() {
  const auto [tracked, predicted, lost] = frames_by_status_;
  if (tracked == 0) {
    throw io::FileError(keypoints ? options.keypoints : options.masks,
                        "nobody could be tracked in any frame; check the calibration and its unit" +
                            std::string(initial_joints_.empty() ? "" : ", and the initial pose"));
  }
  for (auto& writer : writers_) writer.commit();
  std::cerr << tracked << " frames tracked, " << predicted << " predicted, " << lost << " lost\n";
}

void run_track(const TrackOptions& options) {
  TrackJob job(options);
  if (options.method == Method::joint) {
    track_jointly(job);
  } else {
    track_by_sampling(job);
  }
}
