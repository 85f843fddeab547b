// Silhouettes from several cameras, through points on their outlines.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/detail/contour_tracer.hpp"
#include "hypersample/likelihood/detail/silhouette/contour_scorer.hpp"
#include "hypersample/likelihood/detail/silhouette/floor_shadows.hpp"
#include "hypersample/likelihood/masks.hpp"

namespace hypersample {

/// Lengths are metres on a body of scale 1.
struct ContourOptions {
  int points = 120;           ///< per view
  float deviation = 0.014F;   ///< of a point from the body's outline
  float freedom = 1.5F;       ///< of Student's t
  float normal_cost = 0.07F;  ///< added to a gap for normals at right angles, to choose a capsule
  float margin = 0.35F;       ///< around the last pose; the mask further out is not looked at
  float least_blob = 0.08F;   ///< the side of a square as large as the smallest blob that counts
  float least_hole = 0.06F;   ///< and as the smallest hole
  /// If the floor is known, shadows on it are left out of the outlines.
  Ground ground{.level = std::nullopt};
  float clutter = 0.065F;  ///< a point further from the body is more likely something else's

  static constexpr int max_points = 256;

  [[nodiscard]] Error validate() const {
    const bool good = points >= 8 && points <= max_points && deviation > 0 && freedom > 0 &&
                      normal_cost >= 0 && margin >= 0 && least_blob >= 0 && least_hole >= 0 &&
                      std::isfinite(clutter) && square(clutter / deviation) > freedom;
    return good ? ground.validate() : Error{"a contour option is out of range"};
  }
};

/// In a `SumLikelihood`. Neighbouring contour points share their errors, which keypoints do not.
inline constexpr float contour_weight_beside_keypoints = 0.15F;

/// The observation is a range with one `MaskView` per camera. It needs a pose to look around.
/// Given a `std::array` of cameras, it never touches the heap.
template <class S, int Views = dynamic>
class ContourLikelihood {
 public:
  static constexpr int max_views = Views == dynamic ? 32 : Views;
  static constexpr bool outlines = true;
  using Scorer = ContourScorer<S, max_views * ContourOptions::max_points>;

  template <std::ranges::range Cameras>
  // NOLINTNEXTLINE(modernize-pass-by-value): any range of cameras will do, not only a Rig
  explicit ContourLikelihood(const Cameras& cameras, const ContourOptions& options = {})
      : rig_(cameras), options_(options), points_(rig_.size()), views_(rig_.size()) {}

  template <class T>
  [[nodiscard]] ContourLikelihood<T, Views> cast() const {
    return ContourLikelihood<T, Views>(rig_, options_);
  }

  [[nodiscard]] Error validate() const {
    if (rig_.size() > max_views) return {"there are more than 32 cameras"};
    const Error error = rig_.validate();
    return error ? error : options_.validate();
  }
  [[nodiscard]] static Error check_body(const Skeleton<S>& skeleton) {
    const bool fits = skeleton.capsule_count() <= FlatBody<S>::max_capsules;
    return fits ? Error{} : Error{"contours take a body of up to 64 capsules"};
  }
  template <MaskRange Masks>
  [[nodiscard]] Error check(const Masks& masks) const {
    return check_masks(rig_, masks);
  }

  [[nodiscard]] const Rig<S, Views>& rig() const { return rig_; }
  Error move_cameras(const std::ranges::range auto& cameras) { return rig_.move_to(cameras); }

  template <MaskRange Masks>
  Scorer bind(const Masks& masks, const PlacedPose<S>& pose) {
    require(!check_body(*pose.skeleton), "the body has too many capsules for contours");
    views_.clear();
    for (int view = 0; view < rig_.size() && pose.known(); ++view) bind_view(masks, view, pose);
    const S scale = pose.skeleton->scale;
    return {views_,
            {static_cast<S>(options_.freedom)},
            1 / square(static_cast<S>(options_.deviation) * scale),
            static_cast<S>(options_.normal_cost) * scale,
            static_cast<S>(square(options_.clutter / options_.deviation))};
  }

 private:
  using L = NativeLanes<S>;
  using Points = Storage<ContourPoint<S>, ContourOptions::max_points>;
  static constexpr int least_points = 8;

  template <class Masks>
  void bind_view(const Masks& masks, int view, const PlacedPose<S>& pose) {
    const MaskView mask = masks[view];
    const Camera<S>& camera = rig_[view];
    const Vec3<S> centre = pose.frames[0].pivot;
    if (mask.empty() || !camera.faces(camera.to_camera(centre))) return;
    const auto plane = SubjectPlane<S>::facing(camera.position(), centre);
    const auto pixels = [&](float metres) {
      return metres * static_cast<float>(pose.skeleton->scale * camera.focal.y / plane.distance);
    };
    const ContourScales scales{square(pixels(options_.least_blob)),
                               square(pixels(options_.least_hole)), pixels(0.015F), pixels(0.04F),
                               square(pixels(0.3F))};
    Points& points = points_[view];
    points.clear();
    const PixelBox box = box_around(camera, pose, pixels(options_.margin));
    const auto add = [&](const Vec2<float>& point, const Vec2<float>& normal) {
      points.push_back({hs::cast<S>(point), hs::cast<S>(normal)});
    };
    // A blob that is larger than a limb and does not touch the body is somebody or something else.
    const FlatBody<S> flats(plane, pose, 0);
    const auto touches = [&](const Vec2<float>& pixel) {
      const Vec3<S> ray = camera.ray(hs::cast<S>(pixel)).direction;
      const Vec2<S> point = plane.project(ray, plane.magnification(ray));
      return flats[static_cast<int>(flats.nearest(point, {}))].touch(point).gap <
             S(0.05) * pose.skeleton->scale;
    };
    tracer_(mask, box, scales, options_.points, add, touches);
    move_to_plane(camera, plane, points);
    const std::span<const ContourPoint<S>> all = points;
    const int lit = options_.ground.level
                        ? shadows_last<S>(options_.ground, rig_, masks, view, plane, points)
                        : points.size();
    const auto inset = static_cast<int>(pixels(options_.margin));
    const bool complete = mask.contains(box.left + inset, box.top + inset) &&
                          mask.contains(box.right - inset, box.bottom - inset);
    if (lit < least_points) return;
    views_.push_back({plane, all.first(lit), complete ? all : all.first(0), view,
                      camera.focal.y / plane.distance});
  }

  static PixelBox box_around(const Camera<S>& camera, const PlacedPose<S>& pose, float margin) {
    constexpr float distant = 1e6F;
    Vec2<float> low{distant, distant};
    Vec2<float> high{-distant, -distant};
    for (const Capsule& capsule : pose.skeleton->capsules) {
      for (const int site : {capsule.start, capsule.end}) {
        const Vec3<S> point = camera.to_camera(pose.sites[site]);
        if (!camera.faces(point)) continue;
        const Vec2<float> pixel = hs::cast<float>(camera.to_pixel(point));
        low = {min(pixel.x, low.x), min(pixel.y, low.y)};
        high = {max(pixel.x, high.x), max(pixel.y, high.y)};
      }
    }
    const auto whole = [](float x) { return static_cast<int>(clamp(x, -distant, distant)); };
    return {whole(low.x - margin), whole(low.y - margin), whole(high.x + margin) + 1,
            whole(high.y + margin) + 1};
  }

  /// From pixels to the plane, dropping points that the lens model has no ray for.
  static void move_to_plane(const Camera<S>& camera, const SubjectPlane<S>& plane, Points& points) {
    int kept = 0;
    for (int first = 0; first < points.size(); first += lane_count<L>) {
      const int count = std::min(lane_count<L>, points.size() - first);
      const auto gather = [&](Vec2<S> ContourPoint<S>::* field) {
        const auto at = [&](int lane) { return points[first + std::min(lane, count - 1)].*field; };
        return Vec2<L>{make_lanes<L>([&](int lane) { return at(lane).x; }),
                       make_lanes<L>([&](int lane) { return at(lane).y; })};
      };
      const Vec2<L> pixel = gather(&ContourPoint<S>::position);
      const Vec2<L> normal = gather(&ContourPoint<S>::normal);
      const PixelRay<L> here = camera.ray(pixel);
      const PixelRay<L> out = camera.ray(pixel + L(2) * normal);
      const Vec2<L> position = plane.project(here.direction, plane.magnification(here.direction));
      const Vec2<L> step =
          plane.project(out.direction, plane.magnification(out.direction)) - position;
      const L length = select(here.valid && out.valid, sqrt(dot(step, step)), L(0));
      for (int lane = 0; lane < count; ++lane) {
        if (!(get_lane(length, lane) > 0)) continue;
        points[kept++] = {extract(position, lane),
                          (1 / get_lane(length, lane)) * extract(step, lane)};
      }
    }
    points.resize(kept);
  }

  Rig<S, Views> rig_;
  ContourOptions options_;
  ContourTracer tracer_;
  Storage<Points, Views> points_;
  Storage<ContourView<S>, Views> views_;
};

template <std::ranges::range Cameras, class... Rest>
ContourLikelihood(const Cameras&, const Rest&...)
    -> ContourLikelihood<CameraScalar<Cameras>, view_count<Cameras>>;

}  // namespace hypersample
