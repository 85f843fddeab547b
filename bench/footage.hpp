// A take held in memory, so that no benchmark times decoding.
#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include "simulation/take.hpp"

namespace bench {

struct Footage {
  static constexpr int max_cameras = 3, max_frames = 240;

  std::vector<hs::Camera<float>> cameras;
  hs::KeypointLayout layout;
  double rate = 0;  ///< frames per second
  std::vector<simulation::Keypoints> keypoints;
  std::vector<std::vector<simulation::Mask>> masks;
  std::vector<simulation::Joints> truth;

  [[nodiscard]] int frames() const { return static_cast<int>(truth.size()); }
};

struct ImageSize {
  const char* name;
  int width, height;
};
inline constexpr std::array<ImageSize, 3> image_sizes{
    {{"VGA", 640, 480}, {"1080p", 1920, 1080}, {"4K", 3840, 2160}}};

Footage simulate_footage(const simulation::TakeOptions& options = {},
                         int frames = Footage::max_frames);

/// The first cameras and frames of a folder laid out as `simulation::write_take` does, in metres.
Footage read_footage(const std::filesystem::path& folder);

}  // namespace bench
