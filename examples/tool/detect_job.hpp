// One run of `hypersample detect`: its outputs, and the recording that it may have.
#pragma once

#include <deque>
#include <functional>
#include <iostream>

#include "detect_options.hpp"
#include "hypersample/capture/units.hpp"
#include "hypersample/io/calibration.hpp"
#include "hypersample/io/detections.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/image.hpp"
#include "hypersample/io/overlay.hpp"
#include "hypersample/io/pixels.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/recording.hpp"
#include "progress.hpp"

namespace io = hs::io;

using People = hs::Result<std::vector<hs::Detection>>;

class DetectOutputs {
 public:
  /// An overlay of one of several `pictures` has that picture's name added to its own.
  DetectOutputs(const DetectOptions& options, double metres_per_unit, std::int64_t pictures);

  void write(int frame, double time, std::span<const hs::Detection> people);
  /// `canvas()` is called only if an overlay is wanted.
  void draw(const std::string& picture, const hs::Camera<float>& camera,
            std::span<const hs::Detection> people,
            const std::function<hs::io::ColourImage()>& canvas);
  void finish();

  std::vector<hs::io::Path> inputs;  ///< that no overlay may replace

 private:
  double metres_per_unit_;
  bool one_picture_;
  std::deque<hs::io::PoseCsvWriter> tables_;
  std::deque<hs::io::DetectionJsonWriter> lists_;
  std::vector<hs::io::Path> overlays_;
  std::size_t frames_ = 0, occupied_ = 0, people_ = 0;
};

struct DetectJob {
  /// Opens the recording, and says what it found.
  explicit DetectJob(const DetectOptions& given);

  /// Settles the unit, the up direction and the floor. `size` is a person's in the calibration's
  /// unit, relative to a generic body, if several views tell it.
  void place(std::optional<float> size);
  /// `canvas(view)` is that view's picture in the frame last detected.
  void run(const std::function<People(int)>& detect,
           const std::function<hs::io::ColourImage(int)>& canvas) const;

  const DetectOptions& options;
  const hs::io::Recording recording;
  std::vector<hs::Camera<float>> cameras;  ///< in metres, once placed
  hs::DetectorOptions settings;
  double metres_per_unit = 1;
};

inline DetectOutputs::DetectOutputs(const DetectOptions& options, double metres_per_unit,
                                    std::int64_t pictures)
    : metres_per_unit_(metres_per_unit), one_picture_(pictures == 1) {
  const hs::HumanBody body = hs::human_body();
  for (const io::Path& path : options.outputs) {
    if (io::has_extension(path, ".png")) {
      overlays_.push_back(path);
    } else if (io::has_extension(path, ".json")) {
      lists_.emplace_back(path, metres_per_unit);
    } else {
      tables_.emplace_back(path, io::landmark_names(body.skeleton()));
    }
  }
}

inline void DetectOutputs::write(int frame, double time, std::span<const hs::Detection> people) {
  ++frames_;
  occupied_ += people.empty() ? 0 : 1;
  people_ += people.size();
  for (auto& list : lists_) list.write(frame, people);
  for (auto& table : tables_) {
    if (people.empty())
      table.write({frame, time, 0, hs::Status::lost,
                   std::vector<io::JointSample>(hs::human_size.landmarks)});
    for (int person = 0; person < std::ssize(people); ++person) {
      io::PoseRow row = io::to_row(people[person], frame, metres_per_unit_);
      row.time = time;
      row.person = person;
      table.write(row);
    }
  }
}

inline void DetectOutputs::draw(const std::string& picture, const hs::Camera<float>& camera,
                                std::span<const hs::Detection> people,
                                const std::function<io::ColourImage()>& canvas) {
  if (overlays_.empty()) return;
  io::ColourImage image = canvas();
  if (image.pixels.empty()) return;
  for (const hs::Detection& person : people) io::draw_detection(image, camera, person);
  for (io::Path path : overlays_) {
    if (!one_picture_)
      path.replace_filename(path.stem().string() + '_' + picture + path.extension().string());
    io::refuse_overwriting(path, inputs);
    io::write_png(path, image.view());
  }
}

inline void DetectOutputs::finish() {
  std::vector<io::OutputFile*> files;
  files.reserve(tables_.size() + lists_.size());
  for (auto& table : tables_) files.push_back(&table.file());
  for (auto& list : lists_) files.push_back(&list.finish());
  io::commit_together(files);
  if (people_ == 0) std::cerr << "nobody was found\n";
  std::cerr << people_ << " detections in " << occupied_ << " of " << frames_ << " frames\n";
}

inline DetectJob::DetectJob(const DetectOptions& given)
    : options(given),
      recording(io::read_calibration(given.calibration),
                {given.keypoints, given.masks, given.images}),
      cameras(recording.cameras<float>()) {
  std::cerr << recording.description();
  for (const io::Path& output : options.outputs) {
    for (const io::Path& folder : {given.keypoints, given.masks, given.images}) {
      if (folder.empty()) continue;
      const io::Path within = std::filesystem::relative(std::filesystem::absolute(output), folder);
      if (*within.begin() != "..")
        throw io::FileError(output, "is among this run's inputs; write it elsewhere");
    }
  }
}

inline void DetectJob::place(std::optional<float> size) {
  if (options.metres_per_unit) {
    metres_per_unit = *options.metres_per_unit;
  } else {
    const auto unit =
        size ? hs::unit_for(*size) : hs::unit_by_distance(recording.views()[0].camera);
    if (!unit) throw io::FileError(options.calibration, "does not tell its unit: give --unit");
    metres_per_unit = unit->metres;
    std::cerr << "unit, by the " << (size ? "person's size: " : "camera's distance: ")
              << (unit->name.empty() ? "none of m, cm or mm" : unit->name) << '\n';
  }
  cameras = recording.cameras<float>(metres_per_unit);
  settings = {.least_score = options.least_score, .seed = options.seed};
  hs::Ground& ground = settings.ground;
  ground.up = options.up ? hs::cast<float>(*options.up) : hs::up_from_cameras(cameras);
  if (!options.up) {
    std::cerr << "up, if the cameras are upright (else give --up): " << ground.up.x << ' '
              << ground.up.y << ' ' << ground.up.z << '\n';
  }
  ground.level = static_cast<float>(options.floor.value_or(0) * metres_per_unit);
  if (options.no_floor) ground.level.reset();
  if (const auto height = ground.height_of_viewpoint(cameras[0].position())) {
    std::cerr << "floor: " << *height << " m below the first camera (else give --floor)\n";
  } else if (cameras.size() == 1) {
    std::cerr
        << "no floor is known below the camera: distances are those of a person 1.73 m tall\n";
  }
}

inline void DetectJob::run(const std::function<People(int)>& detect,
                           const std::function<io::ColourImage(int)>& canvas) const {
  DetectOutputs outputs(options, metres_per_unit, recording.frame_count() * std::ssize(cameras));
  const double fps = options.fps ? *options.fps : recording.fps().value_or(io::unknown);
  Progress progress("detecting", recording.frame_count());
  for (int frame = 0; frame < recording.frame_count(); ++frame) {
    const People people = detect(frame);
    if (!people) throw io::FileError(options.calibration, people.error().message);
    outputs.write(frame, frame / fps, *people);
    for (int view = 0; view < std::ssize(cameras); ++view) {
      outputs.draw(std::to_string(view + 1) + '_' + std::to_string(1000000 + frame).substr(1),
                   cameras[view], *people, [&] { return canvas(view); });
    }
    progress.advance();
  }
  outputs.finish();
}

void detect_in_images(DetectJob& job);
void detect_in_photos(const DetectOptions& options);
void detect_in_keypoints(DetectJob& job);
void detect_in_masks(DetectJob& job);
