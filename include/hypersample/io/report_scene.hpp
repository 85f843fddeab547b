// What a report or an overlay video shows: cameras, and people as stick figures.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/camera/ground.hpp"
#include "hypersample/camera/up_axis.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/report_rivals.hpp"
#include "hypersample/pipeline/angles.hpp"

namespace hypersample::io {

/// Joins a landmark to one nearer to the root.
struct Bone {
  enum class Side : std::uint8_t { middle, left, right };
  int from = 0, to = 0;
  Side side = Side::middle;
};

namespace detail {

/// Of the landmarks on `part`, the nearest to `point`, and an unpaired one if there is any; or -1.
inline int central_landmark(const Skeleton<float>& skeleton, int part, const Vec3<float>& point) {
  int best = -1;
  std::pair<bool, float> least;
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const Site<float>& site = skeleton.sites[skeleton.landmarks[k].site];
    const std::pair rank(skeleton.landmarks[k].mirror >= 0, norm(site.position - point));
    if (site.part != part || (best >= 0 && rank >= least)) continue;
    best = k;
    least = rank;
  }
  return best;
}

/// The landmark that `landmark` hangs from, or -1 for the root's.
inline int landmark_above(const Skeleton<float>& skeleton, int landmark) {
  Vec3<float> point;
  for (int part = skeleton.sites[skeleton.landmarks[landmark].site].part; part >= 0;
       part = skeleton.parts[part].parent) {
    const int pivot = skeleton.parts[part].pivot;
    const auto at_pivot = std::ranges::find(skeleton.landmarks, pivot, &Landmark::site);
    if (at_pivot != skeleton.landmarks.end())
      return static_cast<int>(at_pivot - skeleton.landmarks.begin());
    const int central = central_landmark(skeleton, part, point);
    if (central >= 0 && central != landmark) return central;
    if (pivot >= 0) point = skeleton.sites[pivot].position;
  }
  return -1;
}

}  // namespace detail

/// A stick figure through the landmarks of any body. Of a mirrored pair, the first is the left.
inline std::vector<Bone> stick_figure(const Skeleton<float>& skeleton) {
  using enum Bone::Side;
  std::vector<Bone> bones;
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const int above = detail::landmark_above(skeleton, k);
    const int mirror = skeleton.landmarks[k].mirror;
    const Bone::Side side = k < mirror ? left : right;
    if (above >= 0) bones.push_back({above, k, mirror < 0 ? middle : side});
  }
  return bones;
}

/// In the tracker's unit. People may be added in any order of frames.
struct Scene {
  struct Figure {
    Status status = Status::lost;
    std::vector<Eigen::Vector3f> joints;
    std::vector<Eigen::Matrix3f> covariances;
    std::vector<Rival> rivals;
    std::vector<float> misfits;       ///< see `Estimate::misfit`
    std::vector<Vec2<float>> angles;  ///< each one's value and deviation; NaN if unknown
  };
  using Figures = std::map<int, Figure>;  ///< by frame

  Scene(const Skeleton<float>& skeleton, std::vector<Camera<float>> rig, double rate)
      : landmarks(landmark_names(skeleton)),
        bones(stick_figure(skeleton)),
        cameras(std::move(rig)),
        fps(rate),
        ground{up_from_cameras(cameras), std::nullopt},
        angles_(skeleton) {
    require(fps > 0 && !cameras.empty(), "a scene needs a camera and a positive frame rate");
    while (camera_names.size() < cameras.size())
      camera_names.push_back(joined("camera ", camera_names.size() + 1));
    for (const JointAngle& angle : angles_.angles()) {
      if (is_shown(angle)) angle_names.push_back(angle.name);
    }
  }

  template <BodySize Size>
  void add(int frame, const Estimate<float, Size>& estimate, int person = 0) {
    Figure& added = figure(frame, person);
    added.status = estimate.status;
    if (estimate.status == Status::lost) return;
    require(estimate.joints.size() == std::ssize(landmarks), "the estimate is not of this body");
    added.joints.assign(estimate.joints.begin(), estimate.joints.end());
    added.covariances.assign(estimate.covariances.begin(), estimate.covariances.end());
    added.misfits.assign(estimate.misfits.begin(), estimate.misfits.end());
    added.angles.clear();
    if (angle_names.empty()) return;
    for (const JointAngle& angle : angles_.measure(estimate)) {
      if (is_shown(angle)) added.angles.push_back(cast<float>(Vec2{angle.value, angle.deviation}));
    }
  }

  /// From `rivals(tracker, estimate)`.
  void add(int frame, std::vector<Rival> rivals, int person = 0) {
    for (const Rival& rival : rivals)
      require(rival.joints.size() == landmarks.size(), "the rival is not of this body");
    if (!rivals.empty()) figure(frame, person).rivals = std::move(rivals);
  }

  std::vector<std::string> landmarks;
  std::vector<Bone> bones;
  std::vector<Camera<float>> cameras;
  std::vector<std::string> camera_names;  ///< one per camera
  std::vector<int> left_out;              ///< the cameras that the tracker was not given
  std::vector<std::string> angle_names;   ///< clear them to have none measured
  double fps;
  Ground ground;
  double metres_per_unit = 1;   ///< plots are in this unit, as `to_record` gives it
  std::string unit_name = "m";  ///< of that unit
  std::string title = "Take";
  std::vector<std::string> diagnosis;
  std::vector<std::string> corrections;  ///< what was put right, which the verdict repeats
  int frame_count = 0;                   ///< grows to hold what is added
  std::map<int, Figures> people;

 private:
  /// The root's angles need the vertical, which is only settled at the end.
  static bool is_shown(const JointAngle& angle) { return !angle.slides && !angle.of_root; }

  Figure& figure(int frame, int person) {
    require(frame >= 0, "the frame is negative");
    frame_count = std::max(frame_count, frame + 1);
    return people[person][frame];
  }

  JointAngles angles_;
};

}  // namespace hypersample::io
