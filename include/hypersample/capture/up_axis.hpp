// Works out which axis of a calibration points up, from the cameras and from people's trunks.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/camera/camera.hpp"

namespace hypersample {

struct Axis {
  std::string_view name;
  Vec3<double> direction;
};

inline constexpr std::array<Axis, 6> world_axes{{{"x", {1, 0, 0}},
                                                 {"y", {0, 1, 0}},
                                                 {"z", {0, 0, 1}},
                                                 {"-x", {-1, 0, 0}},
                                                 {"-y", {0, -1, 0}},
                                                 {"-z", {0, 0, -1}}}};

/// Most people are upright most of the time, and most cameras are held level. Either alone decides
/// if the other says nothing; if they contradict each other there is no answer.
class UpAxisFinder {
 public:
  template <class S>
  void add_camera(const Camera<S>& camera) {
    ++cameras_;
    for (std::size_t i = 0; i < world_axes.size(); ++i) {
      const Vec3<double> seen = cast<double>(camera.rotation) * world_axes[i].direction;
      if (std::abs(seen.x) < 0.35 && -seen.y > 0.25) ++level_cameras_[i];
      camera_up_[i] -= seen.y;
    }
  }

  /// `joints` has a position for each landmark. A skeleton without hips and shoulders says nothing.
  template <class S, class Joints>
  void add_pose(const Skeleton<S>& skeleton, const Joints& joints) {
    Vec3<double> trunk;
    for (const std::string_view name : {"LShoulder", "RShoulder", "LHip", "RHip"}) {
      const int landmark = skeleton.find_landmark(name);
      if (landmark < 0) return;
      trunk += (name.ends_with("Hip") ? -1.0 : 1.0) * cast<double>(from_eigen(joints[landmark]));
    }
    if (!std::isnormal(norm(trunk))) return;
    trunks_ += normalised(trunk);
    ++poses_;
  }

  [[nodiscard]] std::optional<Axis> axis() const {
    std::optional<std::size_t> by_trunk;
    for (std::size_t i = 0; i < world_axes.size(); ++i) {
      if (dot(trunks_, world_axes[i].direction) > 0.8 * poses_) by_trunk = i;
    }
    const auto level = [this](std::size_t i) { return 2 * level_cameras_[i] > cameras_; };
    const std::size_t by_cameras = std::ranges::max_element(camera_up_) - camera_up_.begin();
    if (by_trunk && (level(*by_trunk) || !level(by_cameras))) return world_axes[*by_trunk];
    if (by_trunk || !level(by_cameras)) return std::nullopt;
    // Cameras that look steeply down from one side are as level about a horizontal axis.
    for (std::size_t i = 0; i < world_axes.size(); ++i) {
      if (i != by_cameras && level(i) && 2 * camera_up_[i] > camera_up_[by_cameras]) return {};
    }
    return world_axes[by_cameras];
  }

 private:
  std::array<int, 6> level_cameras_{};
  std::array<double, 6> camera_up_{};
  Vec3<double> trunks_;
  int cameras_ = 0, poses_ = 0;
};

}  // namespace hypersample
