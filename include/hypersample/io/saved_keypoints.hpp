// Writes what a scan found as OpenPose's JSON.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hypersample/io/entry.hpp"
#include "hypersample/io/openpose.hpp"

namespace hypersample::io {

/// Throws unless the folder is new or empty: old files would pass for frames of this take.
inline void check_keypoint_folder(const Path& folder) {
  if (std::filesystem::exists(folder) &&
      !(std::filesystem::is_directory(folder) && std::filesystem::is_empty(folder))) {
    throw FileError(folder, "is there already; keypoints are saved in a new or empty folder");
  }
}

/// A folder for each camera, with a file for each of its frames.
inline void save_keypoints(const Path& folder, const std::vector<ScannedEntry>& scanned) {
  check_keypoint_folder(folder);
  std::vector<float> keypoints;
  for (const auto& [entry, masks] : scanned) {
    const Entry::Run files{0, 0, entry.name + '_', "_keypoints.json", 12};
    for (std::int64_t number = entry.first; number <= entry.last; ++number) {
      entry.table->copy_frame(number, keypoints);
      write_openpose(folder / entry.name / files.name(number), keypoints, entry.table->points);
    }
  }
}

}  // namespace hypersample::io
