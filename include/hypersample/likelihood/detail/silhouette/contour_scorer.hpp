// Scores poses against points on silhouettes' outlines. Each point belongs to the capsule whose
// own outline it is nearest to, and pulls on it from either side.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "hypersample/likelihood/detail/silhouette/containment.hpp"

namespace hypersample {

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
      Containment<L> strays(scorer->loss, scorer->precision, 1, stray_points);
      IgnoreTerms ignore;
      for (const Capsule& capsule : skeleton.capsules_of(part.index)) {
        const auto index = static_cast<int>(&capsule - skeleton.capsules.data());
        scorer->contain(skeleton, index, part.site(capsule.end), strays, ignore);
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
      return -scorer->loss.gain() * sum.total() - strays.cost();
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
    Containment<L> strays(loss, precision, stage.widening, stray_points);
    // Earlier, a fast limb is still on its way, and the nearest point is anybody's.
    for (int c = 0; c < pose.skeleton->capsule_count() && stage.widening < S(1.3); ++c) {
      contain(*pose.skeleton, c, pose.sites[pose.skeleton->capsules[c].end], strays, sink);
    }
    return loss.gain() * sum.total() + strays.cost();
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
  void contain(const Skeleton<S>& skeleton, int capsule, const Vec3<L>& world,
               Containment<L>& strays, Sink& sink) const {
    if (skeleton.parts[skeleton.capsules[capsule].part].mirror < 0) return;
    for (const ContourView<S>& view : views) {
      if (view.outline.empty()) continue;
      strays.add({capsule, 1, world}, view.plane, SilhouetteOutline<S>{view.outline}, sink);
    }
  }

  /// Calls `visit(plane, point, flats, index of its capsule)` on every `skip`-th point.
  template <class L, class Visit>
  void each_point(const PlacedPose<L>& pose, std::size_t skip, Visit visit) const {
    if (pose.skeleton->capsules.empty()) return;
    for (const ContourView<S>& view : views) {
      const FlatBody<L> flats(view.plane, pose, normal_cost);
      // The search's branches are hard to predict. Apart from them, the visits overlap.
      constexpr std::size_t block = 32;
      for (std::size_t first = 0; first < view.points.size(); first += block * skip) {
        const auto points =
            view.points.subspan(first, std::min(block * skip, view.points.size() - first));
        std::array<L, block> owners;  // NOLINT(*-member-init): written before it is read
        for (std::size_t i = 0, k = 0; i < points.size(); i += skip, ++k) {
          owners[k] = flats.nearest(points[i].position, points[i].normal);
        }
        for (std::size_t i = 0, k = 0; i < points.size(); i += skip, ++k) {
          visit(view.plane, points[i], flats, owners[k]);
        }
      }
    }
  }

  /// Calls `visit(index, the lanes that hold it)` for each value among the lanes.
  template <class L, class Visit>
  static void each_distinct(const L& indices, Visit visit) {
    for (unsigned left = (1U << lane_count<L>)-1; left != 0;) {
      const S index = get_lane(indices, std::countr_zero(left));
      const MaskOf<L> holders = indices == L(index);
      left &= ~to_bits(holders);
      visit(static_cast<int>(index), holders);
    }
  }
};

}  // namespace hypersample
