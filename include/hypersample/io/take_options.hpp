// Where a take's files are, and what they do not tell.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/io/file.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample::io {

struct Entry;
struct ScannedEntry;

/// An empty path is a kind of input that the recording lacks.
struct RecordingFolders {
  Path keypoints{};
  Path masks{};
  Path images{};
  Path backgrounds{};  ///< the scene with nobody in it
  /// What `scan_images` found, which stands in for the files of `keypoints` and `masks`.
  std::shared_ptr<const std::vector<ScannedEntry>> scanned{};
  /// Entries in memory, each with a `table` or with `draw`. Their folder's path then only stands
  /// for them in messages.
  std::shared_ptr<const std::vector<Entry>> held_keypoints{}, held_masks{};
};

/// In the numbers of the input's own frames, without `end` itself. Either may be left open.
struct FrameRange {
  std::optional<std::int64_t> begin{}, end{};
};

/// What is empty is worked out if it can be; otherwise `OptionNeeded` names it.
struct TakeOptions {
  Path calibration{};
  RecordingFolders folders{};
  Path initial_pose{}, body{};
  std::optional<double> fps{};
  std::optional<Vec3<double>> up{};         ///< a unit vector in the calibration's frame
  std::optional<double> metres_per_unit{};  ///< of the calibration's lengths
  std::optional<KeypointLayout> layout{};
  int threads = 1;  ///< the others decode images ahead of the caller
  /// For a detector, which takes each frame alone: the rate may stay unknown, images need no
  /// backgrounds, and a unit that no subject shows is taken from where the cameras are.
  bool stills = false;
  bool keep_calibration = false;  ///< no camera's pose is corrected
  FrameRange frames{};
  /// If any, they are the calibration, whose path then only stands for them in messages.
  Calibration cameras{};
};

}  // namespace hypersample::io
