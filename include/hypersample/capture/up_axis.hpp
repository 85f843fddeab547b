// Works out which way is up in a calibration, from the cameras and from the people in it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/capture/floor.hpp"

namespace hypersample {

/// Most people are upright most of the time, and most cameras are held level. Either alone decides
/// if the other says nothing; if they contradict each other there is no answer.
class UpAxisFinder {
 public:
  template <class S>
  void add_camera(const Camera<S>& camera) {
    tops_.add(camera);
    floor_.add_camera(camera);
    rotations_.push_back(cast<double>(camera.rotation));
  }

  /// As `FloorFinder::add_pose`. A skeleton without hips and shoulders says nothing.
  template <class S, class Joints>
  void add_pose(const Skeleton<S>& skeleton, const Joints& joints, double time = 0) {
    floor_.add_pose(skeleton, joints, time);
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

  /// The nearest of the world's own.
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

  /// At any tilt. Only a world that is not laid out along one of its axes gets a floor's level.
  [[nodiscard]] std::optional<Floor> vertical() const {
    const std::optional<Axis> own = axis();
    const std::optional<Floor> along_own =
        own ? std::optional(Floor{own->direction}) : std::nullopt;
    const std::optional<Floor> free = floor_.floor();
    // In a camera's own frame, an axis is only as upright as the tripod was.
    const bool laid_out = std::ranges::none_of(rotations_, [](const Mat3<double>& rotation) {
      return rotation.x.x + rotation.y.y + rotation.z.z > 3 - 1e-4;
    });
    if (!free || (laid_out && own && rotations_.size() == 1)) return along_own;

    const auto level = [&](const Mat3<double>& rotation) {
      return looks_level(rotation, free->up);
    };
    const bool lying = 2 * std::ranges::count_if(rotations_, level) <= std::ssize(rotations_) &&
                       tops_.level(tops_.nearest_axis());
    if (lying) return laid_out ? along_own : std::nullopt;
    if (!laid_out) return free;
    const auto nearness = [&](const Axis& each) { return dot(each.direction, free->up); };
    const Vec3<double> nearest = own.value_or(std::ranges::max(world_axes, {}, nearness)).direction;
    const Floor found = floor_.floor(nearest).value_or(*free);
    return dot(found.up, nearest) < 1 ? found : Floor{nearest};
  }

 private:
  CameraTops tops_;
  FloorFinder floor_;
  std::vector<Mat3<double>> rotations_;
  Vec3<double> trunks_;
  int poses_ = 0;
};

}  // namespace hypersample
