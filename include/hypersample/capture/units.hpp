// Works out a calibration's unit of length from the size of the subject in it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/likelihood/keypoints.hpp"

namespace hypersample {

struct LengthUnit {
  std::string_view name;  ///< empty if no usual unit gives the subject a usual size
  double metres = 1;
};

/// The unit in which a subject that measures `size` times its generic body has a usual size.
/// Failing that, the unit that makes it exactly generic, which tracks just as well.
inline LengthUnit unit_for(double size) {
  for (const LengthUnit& unit :
       {LengthUnit{"metres", 1}, {"centimetres", 0.01}, {"millimetres", 0.001}}) {
    if (usual_scale(size * unit.metres)) return unit;
  }
  return {{}, 1 / size};
}

/// For a lone camera, which cannot measure its subject: the unit in which it stands a usual
/// distance from the world's origin. One at the origin has no length to scale.
inline std::optional<LengthUnit> unit_by_distance(const Camera<double>& camera) {
  const double distance = norm(camera.translation);
  if (distance < 40) return LengthUnit{"metres", 1};
  if (distance > 100 && distance < 900) return LengthUnit{"centimetres", 0.01};
  if (distance > 1500) return LengthUnit{"millimetres", 0.001};
  return std::nullopt;
}

/// The size of a cloud of landmarks relative to the body.
template <class S>
std::optional<S> subject_size(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
  Kinematics<S> kinematics;
  return relative_size(kinematics.place(skeleton, Pose<S>::typical(skeleton)), cloud);
}

/// The main person's median size relative to the body, over the first frames in which two views
/// agree on somebody. `read(frame)` gives `Detections`.
template <class S, class Read>
std::optional<S> subject_size(const Skeleton<S>& skeleton, KeypointLikelihood<S> likelihood,
                              int frames, Read read) {
  constexpr std::size_t enough = 7;
  std::vector<S> sizes;
  for (int frame = 0; frame < frames && sizes.size() < enough; ++frame) {
    const LandmarkCloud<S> cloud{likelihood.locate(read(frame), {&skeleton, {}, {}}), true};
    if (cloud.points.empty()) continue;
    if (const auto size = subject_size(skeleton, cloud)) sizes.push_back(*size);
  }
  return median(sizes);
}

}  // namespace hypersample
