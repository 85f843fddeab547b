// Works out which axis of a calibration points up, from the cameras and from people's trunks.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/camera/up_axis.hpp"

namespace hypersample {

/// Most people are upright most of the time, and most cameras are held level. Either alone decides
/// if the other says nothing; if they contradict each other there is no answer.
class UpAxisFinder {
 public:
  template <class S>
  void add_camera(const Camera<S>& camera) {
    tops_.add(camera);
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
    const std::size_t by_cameras = tops_.nearest_axis();
    const bool level = tops_.level(by_cameras);
    if (by_trunk && (tops_.level(*by_trunk) || !level)) return world_axes[*by_trunk];
    if (by_trunk || !level) return std::nullopt;
    // Cameras that look steeply down from one side are as level about a horizontal axis.
    for (std::size_t i = 0; i < world_axes.size(); ++i) {
      if (i != by_cameras && tops_.level(i) && 2 * tops_.along(i) > tops_.along(by_cameras))
        return std::nullopt;
    }
    return world_axes[by_cameras];
  }

 private:
  CameraTops tops_;
  Vec3<double> trunks_;
  int poses_ = 0;
};

}  // namespace hypersample
