// Where BlazePose's weights are.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "hypersample/io/file.hpp"

namespace hypersample::io {

/// As their makers name them.
inline constexpr std::string_view blazepose_detector = "pose_solution_packed_assets.data";
inline constexpr std::string_view blazepose_landmarks = "pose_landmark_full.tflite";

inline constexpr std::string_view blazepose_advice =
    "run cmake/weights.sh, which is installed as hypersample-weights";

/// The first folder hypersample/blazepose that has the weights: among the user's data, where
/// cmake/weights.sh puts them, then in share/ beside the program's folder, then in the system's.
inline std::optional<Path> find_blazepose() {
  std::vector<Path> places;
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  if (data != nullptr && *data != 0) {
    places.emplace_back(data);
  } else if (home != nullptr) {
    places.push_back(Path(home) / ".local/share");
  }
  std::error_code error;
  const Path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error) places.push_back(program.parent_path().parent_path() / "share");
  places.insert(places.end(), {"/usr/local/share", "/usr/share"});
  for (const Path& place : places) {
    Path folder = place / "hypersample/blazepose";
    if (std::filesystem::exists(folder / blazepose_landmarks, error)) return folder;
  }
  return std::nullopt;
}

}  // namespace hypersample::io
