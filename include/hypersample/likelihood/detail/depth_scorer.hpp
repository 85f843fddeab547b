// Scores poses against points on a body's surface. Each point belongs to the nearest capsule that
// faces its sensor there, and its residual is the distance from that capsule's surface.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "hypersample/likelihood/detail/silhouette/limb_doubts.hpp"
#include "hypersample/math/detail/each_distinct.hpp"

namespace hypersample {

template <class S>
struct DepthPoint {
  Vec3<S> position;
  Vec3<S> sight;  ///< unit, away from the sensor; zero if that is not known
};

/// A capsule in the world.
template <class L>
class SolidCapsule {
 public:
  using S = ScalarOf<L>;
  struct Contact {
    L along;          ///< 0 at the start, 1 at the end
    Vec3<L> outward;  ///< unit
    L gap;            ///< from the surface to the point; negative inside
  };

  SolidCapsule() = default;
  SolidCapsule(const Skeleton<S>& skeleton, const Capsule& capsule, const Vec3<L>& start,
               const Vec3<L>& end)
      : start_(start),
        axis_(end - start),
        radius_(skeleton.sites[capsule.start].radius),
        taper_(skeleton.sites[capsule.end].radius - radius_) {
    const S length =
        norm(skeleton.sites[capsule.end].position - skeleton.sites[capsule.start].position);
    ruler_ = 1 / (square(length) + S(1e-10));
    slide_ = taper_ * std::sqrt(ruler_ / max(square(length) - square(taper_), S(1e-10)));
  }

  /// Where a cone's surface is nearest, the sphere that touches it lies towards the thicker end.
  [[nodiscard]] Contact touch(const Vec3<L>& point) const {
    const Vec3<L> relative = point - start_;
    const L foot = ruler_ * dot(relative, axis_);
    const L along = clamp(foot + slide_ * norm(relative - foot * axis_), L(0), L(1));
    const Vec3<L> offset = relative - along * axis_;
    const L length = sqrt(dot(offset, offset) + S(1e-12));
    return {along, (L(1) / length) * offset, length - (radius_ + taper_ * along)};
  }

  /// With the half of the surface that a sensor can see. A point behind that is nearest to its rim.
  [[nodiscard]] Contact touch(const DepthPoint<S>& point) const {
    Contact any_side = touch(cast<L>(point.position));
    const Vec3<L> sight = cast<L>(point.sight);
    const L behind = dot(any_side.outward, sight);
    if (!any(behind > L(0))) return any_side;
    const L radius = radius_ + taper_ * any_side.along;
    const Vec3<L> aside = any_side.outward - behind * sight;
    const Vec3<L> miss = (any_side.gap + radius) * any_side.outward -
                         (radius / sqrt(dot(aside, aside) + S(1e-12))) * aside;
    const L gap = sqrt(dot(miss, miss) + S(1e-12));
    return {any_side.along, select(behind > L(0), (L(1) / gap) * miss, any_side.outward),
            select(behind > L(0), gap, any_side.gap)};
  }

 private:
  Vec3<L> start_, axis_;
  S radius_ = 0, taper_ = 0, ruler_ = 0, slide_ = 0;
};

template <class S, int MaxPoints>
struct DepthScorer {
  static constexpr int max_capsules = FlatBody<S>::max_capsules;

  std::span<const DepthPoint<S>> points;
  StudentLoss<S, 1> loss;
  S precision = 0;  ///< 1 / m^2
  S clutter = 0;    ///< squared deviations; beyond, a point is more likely something else's
  S views = 0;      ///< the clouds that have points near the body

  /// The scorer with every point given to a capsule.
  struct Associated {
    const DepthScorer* scorer;
    std::array<std::uint8_t, MaxPoints> owners;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      const Skeleton<S>& skeleton = *part.skeleton;
      LogSum<L> sum;
      for (const Capsule& capsule : skeleton.capsules_of(part.index)) {
        const SolidCapsule<L> solid(skeleton, capsule, part.site(capsule.start),
                                    part.site(capsule.end));
        for (std::size_t i = 0; i < scorer->points.size(); ++i) {
          if (owners[i] != &capsule - skeleton.capsules.data()) continue;
          const L gap = solid.touch(scorer->points[i]).gap;
          sum.add(scorer->loss.base(scorer->precision * gap * gap, scorer->clutter));
        }
      }
      return -scorer->loss.gain() * sum.total();
    }
  };

  [[nodiscard]] Associated associate(const PlacedPose<S>& pose) const {
    Associated result{this, {}};
    std::uint8_t* owner = result.owners.data();
    each_contact(pose, [&](int capsule, bool /*owns*/, const auto& /*contact*/) {
      *owner++ = static_cast<std::uint8_t>(capsule);
    });
    return result;
  }

  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
    const S narrowed = precision / square(stage.widening);
    LogSum<L> sum;
    each_contact(pose, [&](int capsule, const MaskOf<L>& owns, const auto& contact) {
      const L squared = narrowed * contact.gap * contact.gap;
      sink(SurfaceTerm<L>{capsule, contact.along, contact.outward, contact.gap,
                          select(owns, precision * loss.weight(squared, clutter), L(0))});
      if (stage.needs_cost) sum.add(select(owns, loss.base(squared, clutter), L(1)));
    });
    return loss.gain() * sum.total();
  }

  /// See `Keeper`.
  [[nodiscard]] DepthScorer kept(auto& keeper) const {
    return {keeper.copy(points), loss, precision, clutter, views};
  }

  /// Points that are near a limb but not on it raise doubts: it may lie on something else.
  template <class Sink>
  void audit(const PlacedPose<S>& pose, Sink& sink) const {
    LimbDoubts<S> doubts(*pose.skeleton);
    each_contact(pose, [&](int capsule, bool /*owns*/, const auto& contact) {
      doubts.add(capsule, 1, abs(contact.gap) > nearby * pose.skeleton->scale);
    });
    for (int k = 0; k < pose.skeleton->landmark_count(); ++k) sink(doubts.of(k));
  }

  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    Support<S> result{.observed = views, .ranged = views};
    each_contact(pose, [&](int /*capsule*/, bool /*owns*/, const auto& contact) {
      const S share = views / static_cast<S>(points.size());
      if (abs(contact.gap) < nearby * pose.skeleton->scale) result.explained += share;
      result.misfit += share * min(abs(contact.gap) * std::sqrt(precision), S(3)) / usual_misfit;
    });
    return result;
  }

 private:
  static constexpr S nearby = S(0.05);  // metres on a body of scale 1, within which a point fits
  static constexpr S usual_misfit = S(0.8);  // the mean size of a standard normal

  /// Calls `visit(capsule, the lanes in which it owns the point, contact)`, point after point.
  template <class L, class Visit>
  void each_contact(const PlacedPose<L>& pose, Visit visit) const {
    const Skeleton<S>& skeleton = *pose.skeleton;
    if (points.empty()) return;
    std::array<SolidCapsule<L>, max_capsules> solids;
    for (int c = 0; const Capsule& capsule : skeleton.capsules) {
      solids[c++] = {skeleton, capsule, pose.sites[capsule.start], pose.sites[capsule.end]};
    }
    for (const DepthPoint<S>& point : points) {
      const Vec3<L> position = cast<L>(point.position);
      const Vec3<L> away = cast<L>(nearby * skeleton.scale * point.sight);
      L least = std::numeric_limits<S>::max();
      L owner = 0;
      for (int c = 0; c < skeleton.capsule_count(); ++c) {
        const auto contact = solids[c].touch(position);
        const L rank = contact.gap + max(dot(contact.outward, away), L(0));
        owner = select(rank < least, L(static_cast<S>(c)), owner);
        least = min(rank, least);
      }
      each_distinct(owner,
                    [&](int c, const MaskOf<L>& owns) { visit(c, owns, solids[c].touch(point)); });
    }
  }
};

}  // namespace hypersample
