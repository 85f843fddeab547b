// What `hypersample track` was asked to do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/math/result.hpp"
#include "hypersample/math/vector3.hpp"

enum class Method : std::uint8_t { joint, paper, printed, sir, apf };

/// An empty path or optional was not given. There is at least one kind of input and one output,
/// every output has a known extension, and no output is an input.
struct TrackOptions {
  std::filesystem::path calibration;
  std::filesystem::path keypoints;
  std::filesystem::path masks;
  std::filesystem::path images, backgrounds;
  std::filesystem::path initial_pose;
  std::filesystem::path body, saved_body;
  std::vector<std::filesystem::path> outputs;
  std::optional<double> fps;
  std::optional<hs::Vec3<double>> up;     ///< a unit vector in the calibration's frame
  std::optional<double> metres_per_unit;  ///< of the calibration's lengths
  std::optional<hs::KeypointLayout> layout;
  Method method = Method::joint;
  bool everybody = false;
  bool online = false;
  std::uint64_t seed = 0;
  int threads = 1;
};

/// Throws an exception whose message is for the user.
void run_track(const TrackOptions& options);
