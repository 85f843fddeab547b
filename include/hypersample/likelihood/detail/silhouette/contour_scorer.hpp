// Scores poses against points on silhouettes' outlines. Each point belongs to the capsule whose
// own outline it is nearest to, and pulls on it from either side.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "hypersample/likelihood/detail/silhouette/containment.hpp"
#include "hypersample/likelihood/detail/silhouette/limb_doubts.hpp"
#include "hypersample/math/detail/each_distinct.hpp"

namespace hypersample {

template <class S>
struct ContourView {
  SubjectPlane<S> plane;
  std::span<const ContourPoint<S>> points;
  /// `points`, then those on shadows. Beyond them is background; empty if the image cuts them off.
  std::span<const ContourPoint<S>> outline{};
  int camera = 0;
  S pixels_per_metre = 0;  ///< on the plane
};

template <class S, int MaxPoints>
struct ContourScorer {
  std::span<const ContourView<S>> views;
  StudentLoss<S, 1> loss;
  S precision = 0;    ///< 1 / m^2
  S normal_cost = 0;  ///< metres added to a gap for normals at right angles
  S clutter = 0;      ///< squared deviations; beyond, a point is more likely something else's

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
            sum.add(scorer->loss.base(scorer->precision * gap * gap, scorer->clutter));
          }
        }
      }
      return -scorer->loss.gain() * sum.total() - strays.cost();
    }
  };

  [[nodiscard]] Associated associate(const PlacedPose<S>& pose) const {
    Associated result{this, {}};
    std::uint8_t* owner = result.owners.data();
    each_point(views, pose, 1, [&](auto& /*plane*/, auto& /*point*/, auto& /*flats*/, S capsule) {
      *owner++ = static_cast<std::uint8_t>(capsule);
    });
    return result;
  }

  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
    const S narrowed = precision / square(stage.widening);
    LogSum<L> sum;
    // While the scale is wide, fewer points say enough.
    const int few = stage.widening > S(1.9) ? 3 : stage.widening > S(1.3) ? 2 : 1;
    const int skip = stage.needs_cost ? 1 : std::max(few, stage.stride);
    const S strength = static_cast<S>(skip) * precision;
    each_point(
        views, pose, skip,
        [&](const SubjectPlane<S>& plane, const ContourPoint<S>& point, const FlatBody<L>& flats,
            const L& owner) {
          const Vec3<S> tilt = (1 / plane.distance) * plane.forward;
          const Vec3<L> right = cast<L>(plane.right - point.position.x * tilt);
          const Vec3<L> down = cast<L>(plane.down - point.position.y * tilt);
          L own_squared = 0;
          each_distinct(owner, [&](int capsule, const MaskOf<L>& owns) {
            const auto [along, outward, gap] = flats[capsule].touch(cast<L>(point.position));
            const L squared = narrowed * gap * gap;
            own_squared = select(owns, squared, own_squared);
            sink(SurfaceTerm<L>{capsule, along, outward.x * right + outward.y * down, gap,
                                select(owns, strength * loss.weight(squared, clutter), L(0))});
          });
          if (stage.needs_cost) sum.add(loss.base(own_squared, clutter));
        });
    Containment<L> strays(loss, precision, stage.widening, stray_points);
    // Earlier, a fast limb is still on its way, and the nearest point is anybody's.
    if (stage.widening < S(1.3) && stage.stride == 1) contain(pose, strays, sink);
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

  /// A view sees a landmark if a part on either side of it has outline there, and misses it by that
  /// outline's mean offset. Outline beyond the body, and limbs off the mask, raise doubts.
  template <class Sink>
  void audit(const PlacedPose<S>& pose, Sink& sink) const {
    const Skeleton<S>& skeleton = *pose.skeleton;
    LimbDoubts<S> doubts(skeleton);
    std::array<bool, FlatBody<S>::max_capsules> strayed{};
    for (const ContourView<S>& view : views) {
      std::array<Vec3<S>, FlatBody<S>::max_capsules> misses{};
      std::array<S, FlatBody<S>::max_capsules> counts{};
      S gaps = 0;
      each_point({&view, 1}, pose, 1, [&](auto& plane, auto& point, auto& flats, S owner) {
        const auto c = static_cast<int>(owner);
        const auto [along, outward, gap] = flats[c].touch(point.position);
        misses[c] += -gap * (outward.x * plane.right + outward.y * plane.down);
        ++counts[c];
        gaps += abs(gap);
        doubts.add(c, 1, gap > reach * skeleton.scale);
      });
      each_stray(view, pose, [&](int c) {
        // One view may have lost it to an occluder or to the background's colour.
        if (std::exchange(strayed[c], true)) doubts.add(c, stray_points, true);
      });
      const S pixels = view.pixels_per_metre * gaps / static_cast<S>(view.points.size());
      for (int k = 0; k < skeleton.landmark_count(); ++k) {
        const Site<S>& site = skeleton.sites[skeleton.landmarks[k].site];
        Vec3<S> miss;
        S count = 0;
        for (int c = 0; c < skeleton.capsule_count(); ++c) {
          const int part = skeleton.capsules[c].part;
          if (part != site.part && part != site.child) continue;
          miss += misses[c];
          count += counts[c];
        }
        if (count > 0) sink(Residual<S>{view.camera, k, (1 / count) * miss, precision, pixels});
      }
    }
    doubts.add_buried(pose, 3 * stray_points * static_cast<S>(views.size()));
    for (int k = 0; k < skeleton.landmark_count(); ++k) sink(doubts.of(k));
  }

  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    constexpr int skip = 4;
    // Outline this far out has no pull on the pose, so it is no sign that the subject is lost.
    const S distant = S(2.5) * std::sqrt(clutter / precision);
    Support<S> result{static_cast<S>(views.size()), 0};
    S count = 0;
    each_point(views, pose, skip,
               [&](auto& /*plane*/, auto& point, const FlatBody<S>& flats, S capsule) {
                 const auto contact = flats[static_cast<int>(capsule)].touch(point.position);
                 if (contact.gap > distant) return;
                 ++count;
                 // In a mask of noise many points are near an outline, but they face any way.
                 const bool nearby = abs(contact.gap) < reach * pose.skeleton->scale;
                 if (nearby && dot(contact.outward, point.normal) > 0) ++result.explained;
                 result.misfit += min(abs(contact.gap) * std::sqrt(precision), S(3)) / usual_misfit;
               });
    result.outlined = result.observed;
    result.misfit *= result.observed / max(count, S(1));
    for (const ContourView<S>& view : views) {
      each_stray(view, pose, [&](int /*capsule*/) { count += stray_points / skip; });
    }
    result.explained *= result.observed / max(count, S(1));
    return result;
  }

 private:
  static constexpr S stray_points = 3;  // what the end of a stray limb counts for
  static constexpr S reach = S(0.05);   // metres on a body of scale 1, within which a point fits
  static constexpr S usual_misfit = S(0.6);  // deviations, on clean masks of a clothed person

  using Wide = NativeLanes<S>;
  static constexpr int width = lane_count<Wide>;
  /// A pose that has no lanes leaves them to the points.
  template <class L>
  static constexpr bool spare_lanes = lane_count<L> == 1 && width > 1;

  /// Calls `visit(capsule, overshoot)` for each capsule's far end.
  template <class Visit>
  static void each_end(const ContourView<S>& view, const PlacedPose<S>& pose, Visit visit) {
    const auto capsules = pose.skeleton->capsules;
    const int count = view.outline.empty() ? 0 : static_cast<int>(capsules.size());
    for (int first = 0; first < count; first += width) {
      const int used = std::min(width, count - first);
      Vec3<Wide> ends;
      for (int lane = 0; lane < used; ++lane) {
        insert(ends, lane, pose.sites[capsules[first + lane].end] - view.plane.origin);
      }
      const auto [distance, outward] = SilhouetteOutline<S>{view.outline}(
          view.plane.project(ends, view.plane.magnification(ends)));
      for (int lane = 0; lane < used; ++lane) {
        visit(first + lane, Overshoot<S>{get_lane(distance, lane), extract(outward, lane)});
      }
    }
  }

  /// Calls `visit(capsule)` for each capsule whose far end the view shows to be off the mask.
  template <class Visit>
  static void each_stray(const ContourView<S>& view, const PlacedPose<S>& pose, Visit visit) {
    each_end(view, pose, [&](int c, const Overshoot<S>& end) {
      if (end.distance > reach * pose.skeleton->scale) visit(c);
    });
  }

  static bool on_limb(const Skeleton<S>& skeleton, int capsule) {
    return skeleton.parts[skeleton.capsules[capsule].part].mirror >= 0;
  }

  /// A limb that is off the silhouette owns no points, so nothing else would bring it back. This
  /// pulls the far end of one of its capsules, at `world`, to the nearest point where it is
  /// outside.
  template <class L, class Sink>
  void contain(const Skeleton<S>& skeleton, int capsule, const Vec3<L>& world,
               Containment<L>& strays, Sink& sink) const {
    if (!on_limb(skeleton, capsule)) return;
    for (const ContourView<S>& view : views) {
      if (view.outline.empty()) continue;
      strays.add({capsule, 1, world}, view.plane, SilhouetteOutline<S>{view.outline}, sink);
    }
  }

  template <class L, class Sink>
  void contain(const PlacedPose<L>& pose, Containment<L>& strays, Sink& sink) const {
    const Skeleton<S>& skeleton = *pose.skeleton;
    const auto end_of = [&](int c) { return pose.sites[skeleton.capsules[c].end]; };
    if constexpr (spare_lanes<L>) {
      for (const ContourView<S>& view : views) {
        each_end(view, pose, [&](int c, const Overshoot<S>& end) {
          const auto known = [&](const Vec2<S>& /*point*/) { return end; };
          if (on_limb(skeleton, c)) strays.add({c, 1, end_of(c)}, view.plane, known, sink);
        });
      }
    } else {
      for (int c = 0; c < skeleton.capsule_count(); ++c)
        contain(skeleton, c, end_of(c), strays, sink);
    }
  }

  /// Writes the capsule of every `skip`-th point. `owners` has room for whole lanes.
  template <class L>
  static void find_owners(const FlatBody<L>& flats, std::span<const ContourPoint<S>> points,
                          std::size_t skip, L* owners) {
    if constexpr (spare_lanes<L>) {
      for (std::size_t i = 0; i < points.size(); i += width * skip, owners += width) {
        Vec2<Wide> positions;
        Vec2<Wide> normals;
#pragma GCC unroll 8
        for (int lane = 0; lane < width; ++lane) {
          const ContourPoint<S>& point = points[std::min(i + lane * skip, points.size() - 1)];
          insert(positions, lane, point.position);
          insert(normals, lane, point.normal);
        }
        store_lanes(owners, flats.nearest_each(positions, normals));
      }
    } else {
      for (std::size_t i = 0; i < points.size(); i += skip) {
        *owners++ = flats.nearest(points[i].position, points[i].normal);
      }
    }
  }

  /// Calls `visit(plane, point, flats, index of its capsule)` on every `skip`-th point.
  template <class L, class Visit>
  void each_point(std::span<const ContourView<S>> among, const PlacedPose<L>& pose,
                  std::size_t skip, Visit visit) const {
    if (pose.skeleton->capsules.empty()) return;
    for (const ContourView<S>& view : among) {
      const FlatBody<L> flats(view.plane, pose, normal_cost);
      // The search's branches are hard to predict. Apart from them, the visits overlap.
      constexpr std::size_t block = 32;
      for (std::size_t first = 0; first < view.points.size(); first += block * skip) {
        const auto points =
            view.points.subspan(first, std::min(block * skip, view.points.size() - first));
        std::array<L, block> owners;  // NOLINT(*-member-init): written before it is read
        find_owners(flats, points, skip, owners.data());
        for (std::size_t i = 0, k = 0; i < points.size(); i += skip, ++k) {
          visit(view.plane, points[i], flats, owners[k]);
        }
      }
    }
  }
};

}  // namespace hypersample
