// A simulated take's cameras and keypoints in the other forms that likelihoods take.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "hypersample/image/heatmaps.hpp"
#include "simulation/take.hpp"

namespace test {

using Cameras = std::vector<hs::Camera<float>>;

inline std::array<hs::Camera<float>, 3> fixed_rig(const Cameras& cameras) {
  return {cameras.at(0), cameras.at(1), cameras.at(2)};
}

inline std::vector<hs::Camera<double>> double_rig(const Cameras& cameras) {
  std::vector<hs::Camera<double>> result;
  result.reserve(cameras.size());
  for (const auto& camera : cameras) result.push_back(camera.cast<double>());
  return result;
}

/// A Gaussian as high as its score at each HALPE-26 keypoint of everyone in 640x480 images.
class HeatmapImages {
 public:
  static constexpr int channels = hs::halpe26.size(), width = 80, height = 60;
  static constexpr float pitch = 8, origin = 3.5;

  explicit HeatmapImages(const simulation::Keypoints& keypoints)
      : values_(keypoints.size(), std::vector<float>(std::size_t{channels} * width * height)) {
    for (std::size_t view = 0; view < keypoints.size(); ++view) {
      for (std::size_t point = 0; 3 * point < keypoints[view].size(); ++point) {
        draw(&keypoints[view][3 * point], &values_[view][point % channels * width * height]);
      }
      views.push_back(
          {values_[view].data(), channels, width, height, {origin, origin}, {pitch, pitch}});
    }
  }
  HeatmapImages(const HeatmapImages&) = delete;
  HeatmapImages& operator=(const HeatmapImages&) = delete;

  std::vector<hs::Heatmaps> views;

 private:
  static void draw(const float* keypoint, float* map) {
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const float squared = hs::square(static_cast<float>(x) - (keypoint[0] - origin) / pitch) +
                              hs::square(static_cast<float>(y) - (keypoint[1] - origin) / pitch);
        if (squared < 36) map[y * width + x] += keypoint[2] * std::exp(-squared / 4);
      }
    }
  }

  std::vector<std::vector<float>> values_;
};

}  // namespace test
