// The formats that poses are written in.
#pragma once

#include <cstdint>

#include "hypersample/io/folder.hpp"

namespace hypersample::io {

enum class PoseFormat : std::uint8_t { pose_csv, angle_csv, trc, bvh, c3d };

/// A report or an overlay video, which `ReportOutputs` writes.
inline bool is_report(const Path& path) {
  return has_extension(path, ".html") || has_extension(path, ".mp4");
}

/// By the extension, in any letter case.
inline PoseFormat pose_format(const Path& path) {
  if (has_extension(path, ".trc")) return PoseFormat::trc;
  if (has_extension(path, ".bvh")) return PoseFormat::bvh;
  if (has_extension(path, ".c3d")) return PoseFormat::c3d;
  if (!has_extension(path, ".csv")) {
    throw FileError(path,
                    "--out takes a .csv file, or .angles.csv, .trc, .bvh, .c3d, .html or .mp4");
  }
  return has_extension(path.stem(), ".angles") ? PoseFormat::angle_csv : PoseFormat::pose_csv;
}

}  // namespace hypersample::io
