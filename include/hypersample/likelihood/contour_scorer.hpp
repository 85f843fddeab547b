// Scores poses against points on silhouettes' outlines. Each point belongs to the capsule whose
// own outline it is nearest to, and pulls on it from either side.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "hypersample/likelihood/flat_body.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

template <class S>
struct ContourPoint {
  Vec2<S> position, normal;  ///< on the subject plane
};

template <class S>
struct ContourView {
  SubjectPlane<S> plane;
  std::span<const ContourPoint<S>> points;
  /// `points`, then those on shadows. Beyond them is background; empty if the image cuts them off.
  std::span<const ContourPoint<S>> outline{};
};

template <class S, int MaxPoints>
struct ContourScorer {
  std::span<const ContourView<S>> views;
  StudentLoss<S, 1> loss;
  S precision = 0;    ///< 1 / m^2
  S normal_cost = 0;  ///< metres added to a gap for normals at right angles

  /// The scorer with every point given to a capsule.
  struct Associated {
    const ContourScorer* scorer;
    std::array<std::uint8_t, MaxPoints> owners;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      const Skeleton<S>& skeleton = *part.skeleton;
      LogSum<L> sum;
      L strays = 0;
      IgnoreTerms ignore;
      for (const Capsule& capsule : skeleton.capsules_of(part.index)) {
        const auto index = static_cast<int>(&capsule - skeleton.capsules.data());
        strays +=
            scorer->contain(skeleton, index, part.site(capsule.end), scorer->precision, ignore);
        const std::uint8_t* owner = owners.data();
        for (const ContourView<S>& view : scorer->views) {
          const auto flat = FlatCapsule<L>::of(view.plane, skeleton, capsule,
                                               part.site(capsule.start), part.site(capsule.end));
          for (const ContourPoint<S>& point : view.points) {
            if (*owner++ != index) continue;
            const L gap = flat.touch(cast<L>(point.position)).gap;
            sum.add(scorer->loss.base(scorer->precision * gap * gap));
          }
        }
      }
      return -scorer->loss.gain() * sum.total() - strays;
    }
  };

  [[nodiscard]] Associated associate(const PlacedPose<S>& pose) const {
    Associated result{this, {}};
    std::uint8_t* owner = result.owners.data();
    each_point(pose, 1, [&](auto& /*plane*/, auto& /*point*/, auto& /*flats*/, S capsule) {
      *owner++ = static_cast<std::uint8_t>(capsule);
    });
    return result;
  }

  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
    const S narrowed = precision / square(stage.widening);
    LogSum<L> sum;
    // While the scale is wide, every other point says enough.
    const int skip = stage.widening > S(1.9) && !stage.needs_cost ? 2 : 1;
    const S strength = static_cast<S>(skip) * precision;
    each_point(pose, skip,
               [&](const SubjectPlane<S>& plane, const ContourPoint<S>& point,
                   const FlatBody<L>& flats, const L& owner) {
                 const Vec3<S> tilt = (1 / plane.distance) * plane.forward;
                 const Vec3<L> right = cast<L>(plane.right - point.position.x * tilt);
                 const Vec3<L> down = cast<L>(plane.down - point.position.y * tilt);
                 L own_squared = 0;
                 each_distinct(owner, [&](int capsule, const MaskOf<L>& owns) {
                   const auto [along, outward, gap] = flats[capsule].touch(cast<L>(point.position));
                   const L squared = narrowed * gap * gap;
                   own_squared = select(owns, squared, own_squared);
                   sink(SurfaceTerm<L>{capsule, along, outward.x * right + outward.y * down, gap,
                                       select(owns, strength * loss.weight(squared), L(0))});
                 });
                 if (stage.needs_cost) sum.add(loss.base(own_squared));
               });
    L strays = 0;
    // Earlier, a fast limb is still on its way, and the nearest point is anybody's.
    for (int c = 0; c < pose.skeleton->capsule_count() && stage.widening < S(1.3); ++c) {
      strays +=
          contain(*pose.skeleton, c, pose.sites[pose.skeleton->capsules[c].end], narrowed, sink);
    }
    return loss.gain() * sum.total() + strays;
  }

  /// See `Keeper`.
  [[nodiscard]] ContourScorer kept(auto& keeper) const {
    ContourScorer result = *this;
    const auto own = keeper.copy(views);
    for (auto& view : own) {
      view.outline = keeper.copy(view.outline);
      view.points =
          view.outline.empty() ? keeper.copy(view.points) : view.outline.first(view.points.size());
    }
    result.views = own;
    return result;
  }

  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    constexpr int skip = 4;
    const S reach = S(0.05) * pose.skeleton->scale;
    Support<S> result{static_cast<S>(views.size()), 0};
    S count = 0;
    each_point(pose, skip, [&](auto& /*plane*/, auto& point, const FlatBody<S>& flats, S capsule) {
      ++count;
      const auto contact = flats[static_cast<int>(capsule)].touch(point.position);
      // In a mask of noise many points are near an outline, but they face any way.
      if (abs(contact.gap) < reach && dot(contact.outward, point.normal) > 0) ++result.explained;
      result.misfit += min(abs(contact.gap) * std::sqrt(precision), S(3)) / usual_misfit;
    });
    result.outlined = result.observed;
    result.explained *= result.observed / max(count, S(1));
    result.misfit *= result.observed / max(count, S(1));
    return result;
  }

 private:
  static constexpr S stray_points = 3;       // what the end of a stray limb counts for
  static constexpr S usual_misfit = S(0.6);  // deviations, on clean masks of a clothed person

  /// A limb that is off the silhouette owns no points, so nothing else would bring it back. This
  /// pulls the far end of one of its capsules, at `world`, to the nearest point where it is
  /// outside.
  template <class L, class Sink>
  L contain(const Skeleton<S>& skeleton, int capsule, const Vec3<L>& world, S narrowed,
            Sink& sink) const {
    L cost = 0;
    if (skeleton.parts[skeleton.capsules[capsule].part].mirror < 0) return cost;
    for (const ContourView<S>& view : views) {
      if (view.outline.empty()) continue;
      const Vec3<L> relative = world - cast<L>(view.plane.origin);
      const Vec2<L> end = view.plane.project(relative, view.plane.magnification(relative));
      L least = std::numeric_limits<S>::max();
      L nearest = 0;
      L index = 0;
      for (const ContourPoint<S>& point : view.outline) {
        const Vec2<L> offset = end - cast<L>(point.position);
        const L squared = dot(offset, offset);
        nearest = select(squared < least, index, nearest);
        least = min(squared, least);
        index += 1;
      }
      Vec3<L> normal;
      const L outside = make_lanes<L>([&](int lane) {
        const ContourPoint<S>& point =
            view.outline[static_cast<std::size_t>(get_lane(nearest, lane))];
        const S beyond = dot(extract(end, lane) - point.position, point.normal);
        if (beyond > 0)
          insert(normal, lane,
                 point.normal.x * view.plane.right + point.normal.y * view.plane.down);
        return max(beyond, S(0));
      });
      if (!any(outside > L(0))) continue;
      const L squared = narrowed * outside * outside;
      sink(SurfaceTerm<L>{capsule, 1, normal, -outside,
                          stray_points * precision * loss.weight(squared)});
      cost += stray_points * loss.cost(squared);
    }
    return cost;
  }

  /// Calls `visit(plane, point, flats, index of its capsule)` on every `skip`-th point.
  template <class L, class Visit>
  void each_point(const PlacedPose<L>& pose, std::size_t skip, Visit visit) const {
    if (pose.skeleton->capsules.empty()) return;
    for (const ContourView<S>& view : views) {
      const FlatBody<L> flats(view.plane, pose, normal_cost);
      for (std::size_t i = 0; i < view.points.size(); i += skip) {
        const ContourPoint<S>& point = view.points[i];
        visit(view.plane, point, flats, flats.nearest(point.position, point.normal));
      }
    }
  }

  /// Calls `visit(index, the lanes that hold it)` for each value among the lanes.
  template <class L, class Visit>
  static void each_distinct(const L& indices, Visit visit) {
    std::uint64_t present = 0;
    for (int lane = 0; lane < lane_count<L>; ++lane) {
      present |= std::uint64_t{1} << static_cast<int>(get_lane(indices, lane));
    }
    for (; present != 0; present &= present - 1) {
      const int index = std::countr_zero(present);
      visit(index, indices == L(static_cast<S>(index)));
    }
  }
};

}  // namespace hypersample
