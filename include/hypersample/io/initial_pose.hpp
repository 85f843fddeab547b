// The pose that tracking starts from: the first frame of a pose CSV, a TRC or a BVH file.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/capture/units.hpp"
#include "hypersample/io/bvh.hpp"
#include "hypersample/io/detail/recording/point_names.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/pose_csv.hpp"
#include "hypersample/io/trc.hpp"
#include "hypersample/learn/retarget.hpp"

namespace hypersample::io {

template <class S>
struct InitialPose {
  std::vector<Eigen::Vector3<S>> joints;  ///< one for each landmark; NaN if the file lacks it
  S size = 1;                             ///< of the subject in `joints`, relative to the skeleton
  bool upright = false;  ///< with y up and in metres, else in the calibration's frame and unit

  /// In the calibration's frame and in metres, as `Tracker::start` takes them.
  [[nodiscard]] std::vector<Eigen::Vector3<S>> in(const World& world) const {
    const Quat<double> back = inverse(world.turn());
    std::vector<Eigen::Vector3<S>> result = joints;
    for (Eigen::Vector3<S>& joint : result) {
      const Vec3<double> given = cast<double>(from_eigen(joint));
      joint = to_eigen(cast<S>(upright ? back * given : world.metres_per_unit * given));
    }
    return result;
  }

  /// For an upright pose, which says nothing of the calibration's unit: the smallest usual one at
  /// which most of several cameras have most of the pose in view.
  [[nodiscard]] std::optional<LengthUnit> unit_in_view(std::span<const Camera<double>> cameras,
                                                       const Vec3<double>& up) const {
    for (const LengthUnit& unit :
         {LengthUnit{"millimetres", 0.001}, {"centimetres", 0.01}, {"metres", 1}}) {
      int seen = 0;
      int known = 0;
      for (const Eigen::Vector3<S>& joint : in({up})) {
        for (const Camera<double>& camera : cameras.first(joint.allFinite() ? cameras.size() : 0)) {
          const Vec3<double> point =
              camera.to_camera((1 / unit.metres) * cast<double>(from_eigen(joint)));
          const auto [x, y] = camera.to_pixel(point);
          seen += camera.faces(point) && x >= 0 && y >= 0 && x < camera.width && y < camera.height
                      ? 1
                      : 0;
          ++known;
        }
      }
      if (cameras.size() > 1 && 10 * seen > 7 * known) return unit;
    }
    return std::nullopt;
  }
};

namespace detail {

/// A rig names its joints after bones: its LeftArm starts at LShoulder, and its LeftShoulder does
/// not. So limbs are found from the hierarchy, unless the file has landmarks' own names.
inline PoseTable first_frame_of_bvh(const Path& path, const std::vector<std::string>& landmarks) {
  const Motion motion = read_bvh(path);
  if (motion.frame_count() == 0) throw FileError(path, "there are no frames");
  const std::vector<Motion::Placement> placed = motion.world(0);
  PoseTable table{{}, {PoseRow{}}};
  const auto add = [&](const std::string& name, int joint) {
    if (joint < 0) return;
    table.names.push_back(name);
    table.rows[0].joints.push_back({placed[joint].position});
  };
  const hs::detail::HumanRig rig(motion);
  for (const auto& [side, prefix] :
       {std::pair<const char*, std::string>{"left", "L"}, {"right", "R"}}) {
    const int elbow = rig.forearm(side);
    const int knee = rig.shin(side);
    add(prefix + "Shoulder", rig.above(elbow));
    add(prefix + "Elbow", elbow);
    add(prefix + "Wrist", rig.below(elbow));
    add(prefix + "Hip", rig.above(knee));
    add(prefix + "Knee", knee);
    add(prefix + "Ankle", rig.below(knee));
  }
  const auto named = [&](const std::string& name) { return motion.find(name) >= 0; };
  if (!table.names.empty() && std::ranges::count_if(landmarks, named) * 2 < std::ssize(landmarks))
    return table;
  table = {{}, {PoseRow{}}};
  for (int joint = 0; joint < std::ssize(motion.joints); ++joint)
    add(motion.joints[joint].name, joint);
  return table;
}

}  // namespace detail

/// Joints meet landmarks by name. BVH gives no unit, so that is worked out from the subject's size.
template <class S>
InitialPose<S> read_initial_pose(const Path& path, const Skeleton<S>& skeleton) {
  const std::vector<std::string> landmarks = landmark_names(skeleton);
  const bool is_trc = has_extension(path, ".trc");
  const bool is_bvh = has_extension(path, ".bvh");
  MarkerTable table = is_trc ? read_trc(path)
                             : MarkerTable{is_bvh ? detail::first_frame_of_bvh(path, landmarks)
                                                  : read_pose_csv(path)};
  table.names = respelled(table.names, landmarks);
  InitialPose<S> pose{
      landmark_positions(skeleton, table, table.rows.front(), table.metres_per_unit), 1,
      is_trc || is_bvh};
  const auto size = subject_size(skeleton, LandmarkCloud<S>{pose.joints});
  if (!size) {
    throw FileError(path, "its first row has no two neighbouring joints, such as LHip and LKnee");
  }
  const auto scale = static_cast<S>(is_bvh ? unit_for(*size).metres : 1);
  for (Eigen::Vector3<S>& joint : pose.joints) joint *= scale;
  pose.size = scale * *size;
  return pose;
}

}  // namespace hypersample::io
