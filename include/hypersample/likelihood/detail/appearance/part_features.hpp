// The HOG windows that the detector's classifiers look through: around a part, and around a person.
#pragma once

#include <optional>
#include <string_view>

#include "hypersample/body/human.hpp"
#include "hypersample/body/kinematics.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/cell_grid.hpp"

namespace hypersample {

/// A part that has a classifier; left and right share one.
struct PartKind {
  std::string_view from, to;  ///< landmarks, less the side's letter
  bool paired = true;
  float cell = 0;  ///< metres

  /// The two landmarks' indices; `side` is "L" or "R".
  [[nodiscard]] std::array<int, 2> ends(const Skeleton<float>& skeleton,
                                        std::string_view side) const {
    if (!paired) side = "";
    return {skeleton.find_landmark(Name(side, from).view()),
            skeleton.find_landmark(Name(side, to).view())};
  }
};

inline constexpr std::array<PartKind, 6> part_kinds{{{"Hip", "Neck", false, 0.11F},
                                                     {"Neck", "Head", false, 0.065F},
                                                     {"Shoulder", "Elbow", true, 0.05F},
                                                     {"Elbow", "Wrist", true, 0.045F},
                                                     {"Hip", "Knee", true, 0.07F},
                                                     {"Knee", "Ankle", true, 0.06F}}};
/// For each part of the human preset, its kind or -1.
inline constexpr std::array<int, human_size.parts> kind_of_part{0, -1, -1, 1, 2, 2,  3,
                                                                3, 4,  4,  5, 5, -1, -1};
inline constexpr int part_columns = 5, part_rows = 7;
inline constexpr int part_features = part_columns * part_rows * orientation_bins;

/// A part in an image.
struct PartSegment {
  Vec2<float> from, to;  ///< pixels
  float scale = 1;       ///< pixels per metre of a generic body

  /// The grid runs from the part's start to a little past its end, to see a hand or a foot.
  [[nodiscard]] CellGrid grid(const GradientPyramid& pyramid, int kind,
                              bool mirrored = false) const {
    const Vec2<float> axis = to - from;
    const float length = std::sqrt(dot(axis, axis)) + 1e-3F;
    const Patch patch{from + 0.62F * axis, (1 / length) * axis, scale, mirrored};
    const float step = max(length / scale, 0.14F) * (1.5F / part_rows);
    return {pyramid, patch, {part_columns, part_rows, part_kinds[kind].cell, step}};
  }
};

inline float pixels_per_metre(const Camera<float>& camera, const Vec3<float>& point) {
  return camera.focal.y / norm(camera.to_camera(point));
}

/// Where a placed part of the human preset lies in an image; empty if it is behind the camera.
inline std::optional<PartSegment> segment_of(const Camera<float>& camera,
                                             const PlacedPart<float>& part) {
  const float size = part.skeleton->scale;
  const Vec3<float> neck{0, 0.55F * size, 0.06F * size};  // of a typical spine, on the pelvis
  const Vec3<float> from = camera.to_camera(part.pivot());
  const Vec3<float> to = camera.to_camera(part.index == 0 ? part.frame.to_world(neck) : part.tip());
  if (!camera.faces(from) || !camera.faces(to)) return std::nullopt;
  return PartSegment{camera.to_pixel(from), camera.to_pixel(to),
                     size * camera.focal.y / norm(from)};
}

/// Upright windows about the middle of the hips. The first alone serves to scan an image.
inline constexpr std::array<CellLayout, 2> person_layouts{
    {{.columns = 7, .rows = 11, .side = 0.2F},
     {.columns = 8, .rows = 22, .side = 0.09F, .lift = -0.04F}}};
inline constexpr int scan_features = person_layouts[0].features();
inline constexpr int person_features = scan_features + person_layouts[1].features();

/// `Count` is `scan_features` or `person_features`.
template <int Count>
std::array<float, Count> describe_person(const GradientPyramid& pyramid, const Patch& patch) {
  std::array<float, Count> features;  // NOLINT(*-member-init): written below
  float* end = CellGrid(pyramid, patch, person_layouts[0]).describe(features.data());
  if constexpr (Count == person_features) CellGrid(pyramid, patch, person_layouts[1]).describe(end);
  return features;
}

/// The patch about a point of the world, for a person of this size who is upright there.
inline Patch upright_patch(const Camera<float>& camera, const Vec3<float>& point,
                           const Vec3<float>& up, float size = 1) {
  const Vec2<float> centre = camera.project(point);
  const Vec2<float> rise = camera.project(point + 0.1F * up) - centre;
  const float length = std::sqrt(dot(rise, rise));
  return {centre, length > 0 ? (1 / length) * rise : Vec2<float>{0, -1},
          size * pixels_per_metre(camera, point)};
}

}  // namespace hypersample
