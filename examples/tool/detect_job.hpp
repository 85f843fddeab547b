// One run of `hypersample detect`: its outputs, and the recording that it may have.
#pragma once

#include <deque>
#include <functional>

#include "detect_options.hpp"
#include "hypersample/io/detections.hpp"
#include "hypersample/io/pixels.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/recording.hpp"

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

void detect_in_images(DetectJob& job);
void detect_in_photos(const DetectOptions& options);
void detect_in_keypoints(DetectJob& job);
void detect_in_masks(DetectJob& job);
