// A body's capsules as one camera sees them, and the search for the one that a point lies on.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "hypersample/body/kinematics.hpp"

namespace hypersample {

/// A pinhole at a camera's centre, aimed at the subject, with its image plane through the subject.
/// On that plane lengths are metres, and a capsule's image is a capsule whatever the real lens.
template <class S>
struct SubjectPlane {
  Vec3<S> origin, right, down, forward;
  S distance = 1;

  static SubjectPlane facing(const Vec3<S>& origin, const Vec3<S>& subject) {
    const Vec3<S> forward = normalised(subject - origin);
    const Vec3<S> right = perpendicular(forward);
    return {origin, right, cross(forward, right), forward, norm(subject - origin)};
  }

  /// The factor by which things at `relative` from the camera appear larger on the plane.
  template <class L>
  [[nodiscard]] L magnification(const Vec3<L>& relative) const {
    return distance / max(dot(relative, cast<L>(forward)), L(distance * S(1e-3)));
  }
  template <class L>
  [[nodiscard]] Vec2<L> project(const Vec3<L>& relative, const L& magnified) const {
    return magnified * Vec2<L>{dot(relative, cast<L>(right)), dot(relative, cast<L>(down))};
  }
};

/// A capsule on a subject plane.
template <class L>
struct FlatCapsule {
  Vec2<L> start, axis;
  Vec2<L> ruler;  ///< the axis over its squared length
  L radius, taper;

  struct Contact {
    L along;          ///< 0 at the start, 1 at the end
    Vec2<L> outward;  ///< unit, from the axis to the point
    L gap;            ///< from the outline to the point; negative inside
  };

  /// `a` and `b` are the world positions of the capsule's ends.
  template <class S>
  static FlatCapsule of(const SubjectPlane<S>& plane, const Skeleton<S>& skeleton,
                        const Capsule& capsule, Vec3<L> a, Vec3<L> b) {
    a -= cast<L>(plane.origin);
    b -= cast<L>(plane.origin);
    const L at_start = plane.magnification(a);
    const L at_end = plane.magnification(b);
    const Vec2<L> start = plane.project(a, at_start);
    const Vec2<L> axis = plane.project(b, at_end) - start;
    const L radius = at_start * skeleton.sites[capsule.start].radius;
    return {start, axis, (L(1) / (dot(axis, axis) + S(1e-10))) * axis, radius,
            at_end * skeleton.sites[capsule.end].radius - radius};
  }

  [[nodiscard]] Contact touch(const Vec2<L>& point) const {
    const auto [along, offset, squared] = nearest_on_axis(point);
    const L length = sqrt(squared);
    return {along, (L(1) / length) * offset, length - (radius + along * taper)};
  }

  /// Roughly `gap - dot(outward, bias)` of the contact.
  [[nodiscard]] L rank(const Vec2<L>& point, const Vec2<L>& bias) const {
    const auto [along, offset, squared] = nearest_on_axis(point);
    return rough_inverse_sqrt(squared) * (squared - offset.x * bias.x - offset.y * bias.y) -
           (radius + along * taper);
  }

 private:
  struct Foot {
    L along;
    Vec2<L> offset;
    L squared;
  };
  [[nodiscard]] Foot nearest_on_axis(const Vec2<L>& point) const {
    const Vec2<L> relative = point - start;
    const L along = clamp(dot(relative, ruler), L(0), L(1));
    const Vec2<L> offset = relative - along * axis;
    return {along, offset, ScalarOf<L>(1e-12) + offset.x * offset.x + offset.y * offset.y};
  }
};

/// All capsules of one pose per lane, on a subject plane.
template <class L>
class FlatBody {
 public:
  using S = ScalarOf<L>;
  static constexpr int max_capsules = 64;  ///< `ContourLikelihood` refuses a body with more

  /// `normal_cost` is the length that normals at right angles add to a gap.
  FlatBody(const SubjectPlane<S>& plane, const PlacedPose<L>& pose, S normal_cost)
      : count_(pose.skeleton->capsule_count()),
        normal_cost_(normal_cost),
        reach_(S(0.05) * pose.skeleton->scale) {
    for (int c = 0; c < count_; ++c) {
      const Capsule& capsule = pose.skeleton->capsules[c];
      capsules_.items[c] = FlatCapsule<L>::of(plane, *pose.skeleton, capsule,
                                              pose.sites[capsule.start], pose.sites[capsule.end]);
      enclose(c);
    }
  }

  const FlatCapsule<L>& operator[](int c) const { return capsules_.items[c]; }

  /// Per lane, the index of the capsule with the least gap to the point, counting disagreement
  /// with its unit normal. Capsules whose boxes miss the point are tried only if they could win.
  [[nodiscard]] L nearest(const Vec2<S>& point, const Vec2<S>& normal) const {
    const Vec2<L> position = cast<L>(point);
    const Vec2<L> bias = cast<L>(normal_cost_ * normal);
    L least = std::numeric_limits<S>::max();
    L owner = 0;
    const auto search = [&](std::uint64_t candidates) {
      for (; candidates != 0; candidates &= candidates - 1) {
        const int c = std::countr_zero(candidates);
        const L rank = (*this)[c].rank(position, bias);
        owner = select(rank < least, L(static_cast<S>(c)), owner);
        least = min(rank, least);
      }
    };
    const std::uint64_t close = within(position, reach_);
    search(close);
    if (any(least > L(reach_ - normal_cost_))) {
      search(within(position, highest_lane(least) + normal_cost_) & ~close);
    }
    return owner;
  }

  /// The same for one pose and a point per lane, without a branch.
  template <class Points>
  [[nodiscard]] Points nearest_each(const Vec2<Points>& points, const Vec2<Points>& normals) const {
    const Vec2<Points> bias = Points(normal_cost_) * normals;
    Points least = std::numeric_limits<S>::max();
    Points owner = 0;
    for (int c = 0; c < count_; ++c) {
      const auto& [start, axis, ruler, radius, taper] = (*this)[c];
      const FlatCapsule<Points> flat{cast<Points>(start), cast<Points>(axis), cast<Points>(ruler),
                                     radius, taper};
      const Points rank = flat.rank(points, bias);
      owner = select(rank < least, Points(static_cast<S>(c)), owner);
      least = min(rank, least);
    }
    return owner;
  }

 private:
  static constexpr int width = lane_count<L>;

  /// One box around capsule `c` of all the poses. The boxes are kept a capsule per lane.
  void enclose(int c) {
    const FlatCapsule<L>& flat = (*this)[c];
    const auto set = [&](L& middle, L& half, const L& start, const L& axis) {
      const S high = highest_lane(start + max(flat.radius, axis + flat.radius + flat.taper));
      const S low = -highest_lane(max(flat.radius, flat.radius + flat.taper - axis) - start);
      set_lane(middle, c % width, (high + low) / 2);
      set_lane(half, c % width, (high - low) / 2);
    };
    Box& box = boxes_.items[c / width];
    if (c % width == 0) box = {};
    set(box.middle.x, box.half.x, flat.start.x, flat.axis.x);
    set(box.middle.y, box.half.y, flat.start.y, flat.axis.y);
  }

  /// A bit for each capsule whose box comes within `distance` of the point.
  [[nodiscard]] std::uint64_t within(const Vec2<L>& point, S distance) const {
    std::uint64_t found = 0;
    for (int first = 0; first < count_; first += width) {
      const Box& box = boxes_.items[first / width];
      const Vec2<L> offset = point - box.middle;
      const L outside = max(abs(offset.x) - box.half.x, abs(offset.y) - box.half.y);
      found |= std::uint64_t{to_bits(outside < L(distance))} << first;
    }
    return count_ == max_capsules ? found : found & ((std::uint64_t{1} << count_) - 1);
  }

  struct Box {
    Vec2<L> middle, half;
  };
  /// Room for items that are written before they are read; clearing it would cost more than using
  /// it.
  template <class T, int Count>
  union Uncleared {
    Uncleared() {}  // NOLINT(*-use-equals-default): that would be deleted
    std::array<T, Count> items;
  };

  int count_;
  S normal_cost_, reach_;
  Uncleared<FlatCapsule<L>, max_capsules> capsules_;
  Uncleared<Box, max_capsules / width> boxes_;
};

}  // namespace hypersample
