// One person in one image, as rays.
#pragma once

#include <span>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/math/storage.hpp"
#include "hypersample/multiview/triangulation.hpp"

namespace hypersample {

/// Where a person is in one image.
template <class S>
struct Bearing {
  Vec3<S> direction;
  S spread = 0;  ///< rad: the root mean square angle of the keypoints from `direction`

  static Bearing of(std::span<const Sighting<S>> person) {
    Vec3<S> sum;
    S count = 0;
    for (const Sighting<S>& sighting : person) {
      if (sighting.precision == 0) continue;
      sum += sighting.direction;
      ++count;
    }
    if (count < 2) return {};
    Bearing result{normalised(sum), 0};
    for (const Sighting<S>& sighting : person) {
      if (sighting.precision > 0) result.spread += sighting.squared_offset(result.direction);
    }
    result.spread = std::sqrt(result.spread / count);
    return result;
  }

  /// Whether this could be the same person a frame later.
  [[nodiscard]] bool resembles(const Bearing& other) const {
    return norm(direction - other.direction) < S(0.7) * min(spread, other.spread);
  }
};

/// Calls `visit(slot, k, mirror)` for each pair of a landmark and its mirror image, which is the
/// landmark itself if it has no other. Slots count the pairs.
template <class S, class Visit>
void each_midpoint(const Skeleton<S>& skeleton, Visit visit) {
  for (int k = 0, slot = 0; k < skeleton.landmark_count(); ++k) {
    const int mirror = skeleton.landmarks[k].mirror < 0 ? k : skeleton.landmarks[k].mirror;
    if (mirror >= k) visit(slot++, k, mirror);
  }
}

/// What views are compared by: the midpoints of left and right, which a detector's side swaps leave
/// alone. `Landmarks` is the capacity for the body's landmarks.
template <class S, int Landmarks = dynamic>
struct Figure {
  using L = NativeLanes<S>;
  static constexpr int width = lane_count<L>;

  void reserve(int landmarks) { midpoints.resize((landmarks + width - 1) / width); }

  /// `person` has a sighting per landmark, from a camera at `camera`. If `one_sided`, as in a
  /// profile, either side stands for the midpoint where the other is missing or faint.
  void outline(const Skeleton<S>& skeleton, const Vec3<S>& camera,
               std::span<const Sighting<S>> person, bool one_sided = false) {
    origin = camera;
    bearing = Bearing<S>::of(person);
    midpoints.clear();
    each_midpoint(skeleton, [&](int slot, int k, int mirror) {
      if (slot % width == 0) midpoints.push_back({});
      if (one_sided && person[k].precision < S(faint_share) * person[mirror].precision) k = mirror;
      if (one_sided && person[mirror].precision < S(faint_share) * person[k].precision) mirror = k;
      const S precision = min(person[k].precision, person[mirror].precision);
      if (precision == 0) return;
      set_lane(midpoints.back().precision, slot % width, precision);
      insert(midpoints.back().direction, slot % width,
             normalised(person[k].direction + person[mirror].direction));
    });
  }

  [[nodiscard]] SightLine<S> line(const Sighting<S>& point, int view = 0) const {
    return {point, origin, bearing.spread, view};
  }
  [[nodiscard]] SightLine<S> midpoint(int slot) const {
    const Sighting<L>& lanes = midpoints[slot / width];
    return line({extract(lanes.direction, slot % width), get_lane(lanes.precision, slot % width)});
  }

  /// A slot per lane.
  Storage<Sighting<L>, Landmarks == dynamic ? dynamic : (Landmarks + width - 1) / width> midpoints;
  Vec3<S> origin;
  Bearing<S> bearing;
};

/// A figure that keeps its keypoints.
template <class S>
struct WholeFigure : Figure<S> {
  Storage<Sighting<S>> points;  ///< per landmark
};

/// The mean distance of the landmarks, at `landmark(k)` or NaN, from one view's rays to them. It
/// takes either side for the other, counts none as further than `limit`, and heeds the surest
/// keypoints most. A fragment of a few keypoints counts as further off than a whole person.
template <class S, class Position>
S distance_to_pose(const SightedView<S>& view, const Skeleton<S>& skeleton, Position landmark,
                   S limit) {
  S sum = 0;
  S total = 0;
  S surest = 0;
  for (int k = 0; k < skeleton.landmark_count(); ++k) {
    const Sighting<S>& ray = view.sightings[k];
    if (ray.precision == 0) continue;
    const Vec3<S> relative = landmark(k) - view.origin;
    S squared = ray.squared_offset(relative);
    if (const int mirror = skeleton.landmarks[k].mirror; mirror >= 0) {
      const Vec3<S> across = landmark(mirror) - landmark(k);
      squared = min(ray.squared_offset(relative + across), squared);
      if (dot(across, across) == 0) {
        // A starter's stand-in has both sides at their midpoint, however far the limbs are spread.
        const Sighting<S>& other = view.sightings[mirror];
        if (other.precision > S(faint_share) * ray.precision)
          squared =
              Sighting<S>{normalised(ray.direction + other.direction)}.squared_offset(relative);
      }
    }
    if (std::isnan(squared)) continue;
    const S weight = std::sqrt(ray.precision);
    sum += weight * (dot(relative, ray.direction) > 0 ? min(std::sqrt(squared), limit) : limit);
    total += weight;
    surest = max(weight, surest);
  }
  return total > 0 ? (sum + surest / 2 * limit) / (total + surest / 2) : limit;
}

}  // namespace hypersample
