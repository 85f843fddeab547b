// What stands in for a second camera when only one sees a person: each part's tilt out of the
// image, learned from motion capture, and the floor under the feet.
#pragma once

#include <array>
#include <optional>

#include "hypersample/body/human_lifter.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/multiview/lifter.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample {

/// One frame's terms. They are beliefs, not measurements.
template <class S>
struct LoneView {
  struct Tilt {
    int part = 0;
    Vec3<S> mean, precision;
  };
  static constexpr int sole_count = 6;

  Vec3<S> sight;
  std::array<Tilt, Lift::parts> tilts{};
  std::array<int, sole_count> soles{};  ///< the sites of the toes and heels
  Vec3<S> up;
  std::optional<S> level{};  ///< of the floor along `up`, if the person may be on it
  S depth_deviation = 0;     ///< of the whole body along `sight`, beyond what the terms say

  template <class L, class Sink>
  [[gnu::noinline]] L linearise(const PlacedPose<L>& pose, const Stage<S>& stage,
                                Sink& sink) const {
    const StudentLoss<S, 1> loss{4};
    const Vec3<L> along = cast<L>(sight);
    LogSum<L> sum;
    for (const Tilt& tilt : tilts) {
      TurnTerm<L> term{tilt.part, {}, {}};
      const auto add = [&](const Vec3<L>& axis, S mean, S precision) {
        const L miss = dot(axis, along) - mean;
        const L squared = precision * miss * miss;
        const Vec3<L> slope = cross(axis, along);
        const Vec3<L> weighted = (precision * loss.weight(squared)) * slope;
        term.information += Sym3<L>::outer(weighted, slope);
        term.gradient += miss * weighted;
        if (stage.needs_cost) sum.add(loss.base(squared));
      };
      const Mat3<L>& axes = pose.frames[tilt.part].axes;
      add(axes.x, tilt.mean.x, tilt.precision.x);
      add(axes.y, tilt.mean.y, tilt.precision.y);
      add(axes.z, tilt.mean.z, tilt.precision.z);
      sink(term);
    }
    return loss.gain() * sum.total() + (level ? stand(pose, *level, stage, sink) : L(0));
  }

 private:
  /// The lowest point of the soles is on the floor, unless it is clearly above it. A soft minimum
  /// shares that among the points that are about as low.
  template <class L, class Sink>
  L stand(const PlacedPose<L>& pose, S floor, const Stage<S>& stage, Sink& sink) const {
    const S scale = pose.skeleton->scale;
    const S softness = S(0.015) * scale;
    const S clearance = S(0.01) * scale;
    const S precision = 1 / square(S(0.015) * scale * stage.widening);
    const StudentLoss<S, 1> loss{2};
    std::array<L, sole_count> shares;
    L lowest = S(1e6);
    for (int k = 0; k < sole_count; ++k) {
      shares[k] = dot(pose.sites[soles[k]], cast<L>(up)) - floor;
      lowest = min(shares[k], lowest);
    }
    L total = 0;
    for (L& share : shares) total += share = exp(max((lowest - share) * (1 / softness), L(-30)));
    const L miss = lowest - softness * log(total) - clearance;
    const L squared = precision * miss * miss;
    // As terms at the ankle, since no shape fit should stretch a foot to reach the floor.
    for (int k = 0; k < sole_count; ++k) {
      const Skeleton<S>& skeleton = *pose.skeleton;
      const int foot = skeleton.sites[soles[k]].part;
      const L weight = precision * loss.weight(squared) * shares[k] / total;
      const Vec3<L> push = cast<L>(up);
      const Vec3<L> moment = cross(pose.sites[soles[k]] - pose.frames[foot].pivot, push);
      sink(PointTerm<L>{skeleton.parts[foot].pivot, Sym3<L>::outer(weight * push, push),
                        (weight * miss) * push, false});
      sink(TurnTerm<L>{foot, Sym3<L>::outer(weight * moment, moment), (weight * miss) * moment});
    }
    return loss.cost(squared);
  }
};

/// Makes the `LoneView` of a body that has the human preset's names.
template <class S>
class LoneViewer {
 public:
  /// `scorer` has one view, whose sides are settled by the pose if that is known. The result holds
  /// until the next call; it is null for another body, or if too little is seen.
  template <class Scorer>
  [[gnu::noinline]] const LoneView<S>* operator()(const Scorer& scorer, const PlacedPose<S>& pose) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    if (!std::exchange(attached_, true)) attach(skeleton);
    if (!human_ || network.layers.empty()) return nullptr;
    const SightedView<S>& seen = scorer.views[0];
    const auto sides = pose.known() ? scorer.associate(pose) : typename Scorer::Associated{&scorer};
    const S faint = faint_precision(seen.sightings);
    LevelView::Rays rays;
    for (int k = 0; k < LevelView::points; ++k) {
      const Sighting<S>& own = sides.sighting(skeleton, 0, landmarks_[k]);
      if (own.precision > faint) rays[k] = cast<float>(own.direction);
    }
    const Vec3<float> up =
        ground.level ? Vec3<float>(ground.up) : -cast<float>(transposed(seen.optics->rotation).y);
    const auto view = LevelView::of(rays, up, ground.level.has_value());
    if (!view) return nullptr;
    const Lifted lifted = lift(network, *view);
    LoneView<S>& result = result_ = {.sight = cast<S>(view->sight), .up = cast<S>(up)};
    for (int i = 0; i < Lift::parts; ++i) {
      const auto precision = [](float deviation) { return S(1 / (square(deviation) + 1e-3F)); };
      result.tilts[i] = {parts_[i], cast<S>(lifted.mean.tilt(i)),
                         map(lifted.deviation.tilt(i), precision)};
      if (i >= long_bones) continue;
      // A limb's twist mostly repeats what the next bone's tilt says.
      result.tilts[i].precision.x /= 3;
      result.tilts[i].precision.z /= 3;
    }
    for (int k = 0; k < LoneView<S>::sole_count; ++k) {
      result.soles[k] = skeleton.landmarks[landmarks_[LevelView::limb_points + k]].site;
    }
    const float distance =
        static_cast<float>(skeleton.scale) * lifted.mean.breadth() / view->spread;
    float doubt = size_doubt;
    const std::optional<float> height = ground.height_of_viewpoint(seen.origin);
    if (height && view->upright() && stands(rays, view->sight, distance, *height)) {
      result.level = ground.level;
      doubt = min(floor_doubt / *height, doubt);
    }
    result.depth_deviation = S(doubt * distance);
    return &result;
  }

  Ground ground{.level = std::nullopt};
  PackedNetwork network = human_lifter;

 private:
  static constexpr int long_bones = 8;          // the first of `lifted_parts`
  static constexpr float size_doubt = 0.06F;    // of a person's height, over that height
  static constexpr float floor_doubt = 0.027F;  // metres, of the feet's keypoints over the floor

  void attach(const Skeleton<S>& skeleton) {
    for (int k = 0; k < LevelView::points; ++k)
      landmarks_[k] = skeleton.find_landmark(view_points[k]);
    for (int i = 0; i < Lift::parts; ++i) parts_[i] = skeleton.find_part(lifted_parts[i]);
    human_ = std::ranges::min(landmarks_) >= 0 && std::ranges::min(parts_) >= 0;
  }

  /// Whether the ankles are in view, and a person of a usual size would have the lower one near the
  /// floor. If not, the floor is elsewhere than it was said to be, or they are not on it.
  [[nodiscard]] bool stands(const LevelView::Rays& rays, const Vec3<float>& sight, float distance,
                            float camera_height) const {
    float drop = 0;
    for (const int ankle : {10, 11}) {
      if (!(dot(rays[ankle], sight) > 0)) continue;
      drop = max(-distance * dot(rays[ankle], ground.up) / dot(rays[ankle], sight), drop);
    }
    return abs(std::log(drop / camera_height)) < 0.3F;
  }

  std::array<int, LevelView::points> landmarks_{};
  std::array<int, Lift::parts> parts_{};
  LoneView<S> result_;
  bool attached_ = false, human_ = false;
};

}  // namespace hypersample
