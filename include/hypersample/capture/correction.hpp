// What is wrong with one camera's frames, as what to do about it.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hypersample/camera/camera.hpp"
#include "hypersample/capture/clock.hpp"

namespace hypersample {

/// An affine map, by its columns.
struct PixelMap {
  Vec2<double> x{1, 0}, y{0, 1}, shift{};

  [[nodiscard]] Vec2<double> operator()(const Vec2<double>& pixel) const {
    return pixel.x * x + pixel.y * y + shift;
  }
  [[nodiscard]] double determinant() const { return x.x * y.y - x.y * y.x; }
  [[nodiscard]] bool is_identity() const { return x.x == 1 && y.y == 1; }
  [[nodiscard]] PixelMap inverse() const {
    const double scale = 1 / determinant();
    PixelMap result{{scale * y.y, -scale * x.y}, {-scale * y.x, scale * x.x}};
    result.shift = -1.0 * result(shift);
    return result;
  }
};

/// A camera's frames from `first` until its next stretch.
struct CameraStretch {
  int first = 0;
  /// If it stood otherwise than calibrated: takes what it saw to the calibrated camera's axes.
  std::optional<Mat3<double>> turn{};
  bool left_out = false;
};

struct CameraCorrection {
  /// The camera's frame `f + offset` shows the instant of frame `f`: -3 is 3 frames early.
  double offset = 0;
  bool left_out = false;
  double rate = 1;  ///< these two and the offset are those of its `Clock`
  std::vector<ClockSkip> skips{};
  int source = -1;    ///< the camera under whose name its frames are, if not its own
  PixelMap pixels{};  ///< from mirrored, turned or resized video to the calibrated image
  std::vector<CameraStretch> stretches{};  ///< rising; none unless it was moved
  Camera<double> camera{};                 ///< to track with, in the given frame and unit
  std::vector<std::string> remarks{};  ///< a sentence for each correction, or on why it is left out

  [[nodiscard]] Clock clock() const { return {offset, rate, skips}; }
  void set_clock(const Clock& clock) {
    offset = clock.offset;
    rate = clock.rate;
    skips = clock.skips;
  }

  [[nodiscard]] CameraStretch stretch_of(int frame) const {
    const auto next = std::ranges::upper_bound(stretches, frame, {}, &CameraStretch::first);
    return next == stretches.begin() ? CameraStretch{} : next[-1];
  }

  /// Where the camera shows what was at `pixel` before a `turn` of its axes.
  [[nodiscard]] std::optional<Vec2<double>> turned(const Vec2<double>& pixel,
                                                   const Mat3<double>& turn) const {
    const PixelRay<double> ray = camera.ray(pixel);
    const Vec3<double> direction = turn * (camera.rotation * ray.direction);
    if (!ray.valid || !camera.faces(direction)) return std::nullopt;
    return camera.to_pixel(direction);
  }
};

/// The instants of the timeline, for cameras with so many frames. It lasts while a camera on its
/// own clock does, or any two.
inline int timeline_length(std::span<const CameraCorrection> corrections,
                           std::span<const int> frames) {
  std::vector<int> ends{0, 0};
  for (std::size_t view = 0; view < corrections.size(); ++view) {
    const Clock clock = corrections[view].clock();
    const double last = clock.instant_of(frames[view] - 1);
    if (!corrections[view].left_out)
      ends.insert(ends.end(), clock.is_identity() ? 2 : 1, static_cast<int>(last + 1.5));
  }
  std::ranges::sort(ends);
  return ends[ends.size() - 2];
}

}  // namespace hypersample
