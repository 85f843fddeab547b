// Keeps a body inside a silhouette. Contour points draw limbs to themselves, but say nothing
// against a limb where there is no contour at all.
#pragma once

#include <limits>
#include <span>

#include "hypersample/likelihood/detail/silhouette/flat_body.hpp"
#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

template <class S>
struct ContourPoint {
  Vec2<S> position, normal;  ///< on the subject plane
};

/// How far a point of the subject plane is outside a silhouette, and the way further out.
template <class L>
struct Overshoot {
  L distance{};  ///< negative inside
  Vec2<L> outward;
};

/// A silhouette known by points on its outline, of which there must be some. It needs no
/// preparation, so it suits a few queries; `SilhouetteField` suits thousands.
template <class S>
struct SilhouetteOutline {
  std::span<const ContourPoint<S>> points;

  template <class L>
  Overshoot<L> operator()(const Vec2<L>& query) const {
    L least = std::numeric_limits<S>::max();
    L nearest = 0;
    L index = 0;
    for (const ContourPoint<S>& point : points) {
      const Vec2<L> offset = query - cast<L>(point.position);
      const L squared = dot(offset, offset);
      nearest = select(squared < least, index, nearest);
      least = min(squared, least);
      index += 1;
    }
    Overshoot<L> result;
    for (int lane = 0; lane < lane_count<L>; ++lane) {
      const ContourPoint<S>& point = points[static_cast<std::size_t>(get_lane(nearest, lane))];
      set_lane(result.distance, lane, dot(extract(query, lane) - point.position, point.normal));
      set_lane(result.outward.x, lane, point.normal.x);
      set_lane(result.outward.y, lane, point.normal.y);
    }
    return result;
  }
};

/// Sums the cost of points of a body that lie outside silhouettes.
template <class L>
class Containment {
 public:
  using S = ScalarOf<L>;

  /// A point on a capsule's axis that should be inside by `margin`.
  struct Point {
    int capsule = 0;
    S along = 1;
    Vec3<L> world;
    S margin = 0;
  };

  /// `precision` is in 1 / m^2, and each point counts `weight` times.
  Containment(const StudentLoss<S, 1>& loss, S precision, S widening, S weight = 1)
      : loss_(loss),
        narrowed_(precision / square(widening)),
        strength_(weight * precision),
        weight_(weight) {}

  /// `silhouette` gives the `Overshoot` of a point on `plane`.
  template <class Silhouette, class Sink>
  void add(const Point& point, const SubjectPlane<S>& plane, const Silhouette& silhouette,
           Sink& sink) {
    const Vec3<L> relative = point.world - cast<L>(plane.origin);
    const auto [distance, outward] =
        silhouette(plane.project(relative, plane.magnification(relative)));
    const L excess = max(distance + point.margin, L(0));
    if (!any(excess > L(0))) return;
    const L squared = narrowed_ * excess * excess;
    sink(SurfaceTerm<L>{point.capsule, L(point.along),
                        outward.x * cast<L>(plane.right) + outward.y * cast<L>(plane.down), -excess,
                        select(excess > L(0), strength_ * loss_.weight(squared), L(0))});
    sum_.add(loss_.base(squared));
  }

  [[nodiscard]] L cost() const { return weight_ * loss_.gain() * sum_.total(); }

 private:
  StudentLoss<S, 1> loss_;
  S narrowed_, strength_, weight_;
  LogSum<L> sum_;
};

}  // namespace hypersample
