// What a camera's keypoints tell of the size of its images.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "hypersample/capture/keypoint_sample.hpp"
#include "hypersample/io/calibration_hints.hpp"

namespace hypersample::io::detail {

class SeenPixels {
 public:
  SeenPixels& add(const KeypointSample& sample, int view) {
    for (const KeypointFrame& frame : sample.frames) {
      const std::vector<float>& values = frame[view];
      for (std::size_t i = 0; i + 2 < values.size(); i += 3) {
        if (values[i + 2] > 0 && std::isfinite(values[i] + values[i + 1]))
          pixels_.push_back({values[i], values[i + 1]});
      }
    }
    return *this;
  }

  [[nodiscard]] double share_outside(ImageSize size) const {
    const auto outside = [&](const Vec2<double>& p) {
      return p.x > size.width || p.y > size.height;
    };
    return static_cast<double>(std::ranges::count_if(pixels_, outside)) /
           (static_cast<double>(pixels_.size()) + 1);
  }

  /// That size, or the same on its side if only so it holds the keypoints.
  [[nodiscard]] ImageSize oriented(ImageSize size) const {
    const ImageSize turned{size.height, size.width};
    return share_outside(size) > 0.05 && share_outside(turned) < stray_share ? turned : size;
  }

  /// Of the usual sizes that hold the keypoints, the one in whose middle they are. A rig's cameras
  /// are mostly alike, so the size that is `common` to them is likelier.
  [[nodiscard]] ImageSize likeliest_size(ImageSize common = {}) const {
    constexpr auto usual = std::to_array<ImageSize>({{640, 480},
                                                     {1024, 768},
                                                     {1280, 720},
                                                     {1280, 1024},
                                                     {1600, 1200},
                                                     {1920, 1080},
                                                     {2704, 1520},
                                                     {3840, 2160},
                                                     {7680, 4320}});
    Vec2<double> mean;
    for (const Vec2<double>& pixel : pixels_)
      mean = mean + (1 / static_cast<double>(pixels_.size())) * pixel;
    std::vector<ImageSize> sizes(usual.begin(), usual.end());
    for (const auto [width, height] : usual) sizes.push_back({height, width});
    return std::ranges::min(sizes, {}, [&](ImageSize size) {
      const double off_centre =
          square(mean.x / size.width - 0.5) + square(mean.y / size.height - 0.5);
      const double odds = (size.width > size.height ? 0 : 0.01) +
                          (size.width * size.height == 1920 * 1080 ? 0 : 0.01) +
                          (size == common ? 0 : 0.05);
      return off_centre + odds + (share_outside(size) < stray_share ? 0 : 1);
    });
  }

 private:
  static constexpr double stray_share = 0.01;

  std::vector<Vec2<double>> pixels_;
};

}  // namespace hypersample::io::detail
