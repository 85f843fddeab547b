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
  find_fps();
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
  for (const auto& view : recording.views()) up_finder_.add_camera(view.camera);
  std::optional<io::InitialPose<float>> initial;
  if (!options.initial_pose.empty())
    initial = io::read_initial_pose(options.initial_pose, body.skeleton());
  find_unit(initial);
  cameras = recording.cameras<float>(metres_per_unit_);
  if (initial)
    initial_joints_ = initial->in({initial->upright ? up() : io::World{}.up, metres_per_unit_});
  std::vector<io::Path> inputs = recording.paths();
  inputs.insert(inputs.end(), {options.calibration, options.initial_pose});
  outputs_.emplace(options.outputs, body.skeleton(), inputs);
}

void TrackJob::find_fps() {
  const std::optional<double> fps = options.fps ? options.fps : recording.fps();
  if (!fps) throw std::runtime_error("numbered frames do not tell their rate: give --fps");
  fps_ = *fps;
  if (!options.fps) std::cerr << "frames per second, by the videos: " << fps_ << '\n';
}

hs::Vec3<double> TrackJob::up() {
  if (up_) return *up_;
  const std::optional<hs::Axis> axis = up_finder_.axis();
  if (!axis) throw io::FileError(options.calibration, "which way is up is unclear: give --up");
  std::cerr << "up axis, by the cameras and the person: " << axis->name << '\n';
  return up_.emplace(axis->direction);
}

void TrackJob::find_unit(const std::optional<io::InitialPose<float>>& initial) {
  if (options.metres_per_unit) {
    metres_per_unit_ = *options.metres_per_unit;
    return;
  }
  std::optional<float> size;
  if (initial && !initial->upright) {
    size = initial->size;
  } else if (keypoints && recording.views().size() > 1) {
    size = hs::subject_size(body.skeleton(), {recording.cameras<float>(), keypoints->layout()},
                            recording.frame_count(),
                            [&](int frame) -> auto& { return keypoints->read(frame); });
  } else if (initial) {
    const auto unit = initial->unit_in_view(recording.cameras(), up());
    if (!unit) throw io::FileError(options.calibration, "its unit is unclear: give --unit");
    std::cerr << "unit, by the initial pose: " << unit->name << '\n';
    metres_per_unit_ = unit->metres;
    return;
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

void TrackJob::write(const io::PoseRecord& record) {
  ++frames_by_status_.at(static_cast<std::size_t>(record.status));
  outputs_.value().write(record);
}

void TrackJob::finish(const hs::Skeleton<float>& fitted) {
  const auto [tracked, predicted, lost] = frames_by_status_;
  if (tracked == 0) {
    throw io::FileError(keypoints ? options.keypoints : options.masks,
                        "nobody could be tracked in any frame; check the calibration and its unit" +
                            std::string(initial_joints_.empty() ? "" : ", and the initial pose"));
  }
  io::PoseOutputs& outputs = outputs_.value();
  outputs.commit({outputs.needs_up() ? up() : io::World{}.up, metres_per_unit_}, fps_, fitted);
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
