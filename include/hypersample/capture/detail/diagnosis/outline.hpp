// One person in one image as rays, and how unlike two such are. A misfit here is as in
// multiview/triangulation.hpp: a distance over the subject's spread.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/multiview/figure.hpp"

namespace hypersample::detail {

/// Up to this misfit by `unlikeness`, two views show one person at one instant.
inline constexpr double alike_misfit = 0.053;

/// Its points are a body's left and right ones, slot by slot, and a point without a mirror image
/// is on both sides. Those of a silhouette are its centre and then its convex hull.
struct Outline {
  using L = NativeLanes<float>;
  static constexpr int width = lane_count<L>, slots = 16;
  using Slots = std::vector<Vec2<int>>;  ///< places in the layout

  using Points = std::array<Vec3<L>, 2 * slots / width>;

  /// `typical` is a pose with a spread of 1, by which the spread of a part gives the whole's.
  Outline(const Camera<float>& camera, const Slots& places, const Points& typical,
          const float* person) {
    float best = 0;
    for (const auto& [left, right] : places)
      best = max(person[3 * left + 2], max(person[3 * right + 2], best));
    for (int pack = 0; pack < std::ssize(packs); ++pack) {
      Vec3<L> found = cast<L>(Vec3<float>{camera.principal.x, camera.principal.y, 0});
      for (int lane = 0, slot = pack / 2 * width; lane < width && slot < std::ssize(places);
           ++lane, ++slot) {
        const float* point = person + 3 * (pack % 2 == 0 ? places[slot].x : places[slot].y);
        if (point[2] > 0.4F * best && std::isfinite(point[0] + point[1] + point[2]))
          insert(found, lane, Vec3<float>{point[0], point[1], point[2] / best});
      }
      const PixelRay<L> ray = camera.ray(Vec2<L>{found.x, found.y});
      // A pixel that the lens cannot have seen is evidence too, so it gets a ray without the lens.
      const auto seen = found.z > L(0);
      const Vec3<L> plain{(found.x - camera.principal.x) * (1 / camera.focal.x),
                          (found.y - camera.principal.y) * (1 / camera.focal.y), 1};
      const Vec3<L> direction =
          select(ray.valid, ray.direction, cast<L>(transposed(camera.rotation)) * plain);
      packs[pack] = {select(seen, normalised(direction), Vec3<L>{}),
                     select(seen, square(square(min(found.z * 1.25F, L(1)))), L(0))};
    }
    const auto [middle, spread] = scatter([&](int pack) { return packs[pack].direction; });
    const float share = scatter([&](int pack) { return typical[pack]; }).spread;
    if (spread > 0) bearing = {normalised(middle), spread / (share > 0 ? max(share, 0.4F) : 1)};
  }

  /// Twice a slot is its left point, and the next is its right one.
  static int pack_of(int point) { return point / 2 / width * 2 + point % 2; }
  static int lane_of(int point) { return point / 2 % width; }
  [[nodiscard]] Sighting<float> operator[](int point) const {
    const Sighting<L>& own = packs[pack_of(point)];
    return {extract(own.direction, lane_of(point)), get_lane(own.precision, lane_of(point))};
  }

  std::array<Sighting<L>, 2 * slots / width> packs;  ///< left, right, left and so on
  Bearing<float> bearing;                            ///< without a spread if too little is seen

 private:
  /// The mean of `point(pack)` over the points that are seen, and their spread about it.
  [[nodiscard]] Bearing<float> scatter(auto point) const {
    Vec3<L> sum;
    L seen = 0;
    for (int pack = 0; pack < std::ssize(packs); ++pack) {
      sum += select(packs[pack].precision > L(0), point(pack), Vec3<L>{});
      seen += select(packs[pack].precision > L(0), L(1), L(0));
    }
    const float count = sum_lanes(seen);
    if (count < 3) return {};
    const Vec3<float> mean = map(sum, [&](const L& own) { return sum_lanes(own) / count; });
    L squares = 0;
    for (int pack = 0; pack < std::ssize(packs); ++pack) {
      const Vec3<L> off = point(pack) - cast<L>(mean);
      squares += select(packs[pack].precision > L(0), dot(off, off), L(0));
    }
    return {mean, std::sqrt(sum_lanes(squares) / count)};
  }
};

/// The planes through two cameras, as they pass two outlines.
class Epipoles {
 public:
  /// `baseline` is the unit vector from the first's camera to the second's.
  Epipoles(const Outline& a, const Outline& b, const Vec3<float>& baseline)
      : a_(&a), b_(&b), baseline_(baseline) {
    const auto sine = [&](const Bearing<float>& own) {
      return square(norm(cross(baseline, own.direction))) + square(own.spread) / 2;
    };
    scale_ = 1 / std::sqrt(square(a.bearing.spread) * sine(b.bearing) +
                           square(b.bearing.spread) * sine(a.bearing));
  }

  /// A mean squared misfit, bounded. A camera that is a few degrees off moves all of a person
  /// alike, so that counts for little; and either side may stand for the other.
  [[nodiscard]] float unlikeness() const {
    using L = Outline::L;
    constexpr int count = 2 * Outline::slots / Outline::width;
    std::array<L, count> straight;
    std::array<L, count> crossed;
    std::array<L, count> weights;
    for (int i = 0; i < count; ++i) {
      const Vec3<L> normal = cross(cast<L>(scale_ * baseline_), a_->packs[i].direction);
      straight[i] = dot(normal, b_->packs[i].direction);
      crossed[i] = dot(normal, b_->packs[i ^ 1].direction);
      weights[i] = min(a_->packs[i].precision, b_->packs[i].precision);
    }
    float shift = 0;
    for (const float sharpness : {0.F, 1 / square(bound), 1 / square(bound)}) {
      L sum = 0;
      L total = 0;
      for (int i = 0; i < count; ++i) {
        const L weight = weights[i] / (L(1) + sharpness * square(straight[i] - shift));
        sum += weight * straight[i];
        total += weight;
      }
      shift = sum_lanes(sum) / sum_lanes(total);
    }
    L same = 0;
    L swapped = 0;
    L total = 0;
    for (int i = 0; i < count; ++i) {
      const L own = weights[i] * bounded(straight[i] - shift);
      same += own;
      swapped +=
          select(b_->packs[i ^ 1].precision > L(0), weights[i] * bounded(crossed[i] - shift), own);
      total += weights[i];
    }
    // A few points often agree by chance.
    const float points = sum_lanes(total);
    if (!(points > 3)) return NAN;
    const float sum = min(sum_lanes(same), 1.4F * sum_lanes(swapped));
    return (sum + square(bound) / 2) / points + 0.15F * bounded(shift);
  }

  /// The same of silhouettes, by their tangents and centres.
  [[nodiscard]] float unlikeness_of_hulls() const {
    const auto miss = [&](const Vec2<int>& points) {
      if (points.x < 0 || points.y < 0) return NAN;
      const Sighting<float> a = (*a_)[points.x];
      const Sighting<float> b = (*b_)[points.y];
      const bool seen = a.precision > 0 && b.precision > 0;
      return seen ? scale_ * dot(cross(baseline_, a.direction), b.direction) : NAN;
    };
    const std::array<Vec2<int>, 2> touches = tangents();
    const auto [low, high] = std::pair(miss(touches[0]), miss(touches[1]));
    const float shift = std::isnan(low + high) ? std::fmax(low, high) : (low + high) / 2;
    const float rest = std::isnan(low + high) ? shift / 2 : low - shift;
    const float centre = miss({0, 0});
    return 0.5F * bounded(rest) + 0.15F * bounded(shift) + square(0.01F) +
           (std::isnan(centre) ? 0 : 0.3F * bounded((centre - shift) / 2));
  }

  /// The two planes that touch a body touch both of its silhouettes at one point of it. Returns
  /// those, as each hull's; -1 where the image's border cuts it, or if the baseline passes through
  /// the body.
  [[nodiscard]] std::array<Vec2<int>, 2> tangents() const {
    const Vec3<float> normal = normalised(cross(baseline_, a_->bearing.direction));
    const Vec3<float> outward = cross(normal, baseline_);
    constexpr std::array<Vec2<int>, 2> none{{{-1, -1}, {-1, -1}}};
    std::array<Vec2<int>, 2> result = none;
    for (const auto& [outline, member] : {std::pair(a_, &Vec2<int>::x), {b_, &Vec2<int>::y}}) {
      Vec2<float> range{INFINITY, -INFINITY};
      for (int point = 1; point < 2 * Outline::slots; ++point) {
        const Sighting<float> own = (*outline)[point];
        if (own.precision == 0) continue;
        if (!(dot(own.direction, outward) > 0)) return none;
        const float slope = dot(own.direction, normal) / dot(own.direction, outward);
        if (slope < range.x) result[0].*member = own.precision < 1 ? -1 : point;
        if (slope > range.y) result[1].*member = own.precision < 1 ? -1 : point;
        range = {min(slope, range.x), max(slope, range.y)};
      }
    }
    return result;
  }

 private:
  static constexpr float bound = 0.07F;

  template <class L>
  static L bounded(const L& miss) {
    return square(miss) / (L(1) + square(miss * (1 / bound)));
  }

  const Outline *a_, *b_;
  Vec3<float> baseline_;
  float scale_;
};

}  // namespace hypersample::detail
