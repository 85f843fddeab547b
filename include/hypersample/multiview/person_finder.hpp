// Finds one person in 3D from keypoints alone. It works on the midpoints of left and right, so a
// detector's side swaps do not matter, and on angles, so the calibration's unit does not.
#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "hypersample/multiview/keypoint_reader.hpp"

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

template <class S, int Views, int Landmarks>
class PersonFinder {
 public:
  /// In each view, at most this many people are considered: the largest.
  static constexpr int max_people = Views == dynamic ? 16 : 4;

  struct Candidate {
    Storage<Sighting<S>, Landmarks> midpoints;
    Bearing<S> bearing;
    bool bystander = false;
  };

  void begin(const Rig<S, Views>& rig, int landmarks) {
    views_.resize(rig.size());
    for (int v = 0; v < rig.size(); ++v) {
      views_[v].origin = rig[v].position();
      views_[v].people.resize(max_people);
      for (Candidate& candidate : views_[v].people) candidate.midpoints.resize(landmarks);
      views_[v].people.clear();
    }
    points_.resize(landmarks);
  }

  void add(const Skeleton<S>& skeleton, int view, std::span<const Sighting<S>> person,
           const Bearing<S>& bearing, bool bystander) {
    if (!(bearing.spread > 0)) return;
    auto& people = views_[view].people;
    Candidate* slot = people.end();
    if (people.full()) {
      slot = std::ranges::min_element(people, {}, [](auto& c) { return c.bearing.spread; });
      if (slot->bearing.spread >= bearing.spread) return;
    } else {
      people.resize(people.size() + 1);
    }
    slot->bearing = bearing;
    slot->bystander = bystander;
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const int mirror = skeleton.landmarks[k].mirror < 0 ? k : skeleton.landmarks[k].mirror;
      const S precision = mirror < k ? 0 : min(person[k].precision, person[mirror].precision);
      const Vec3<S> sum = person[k].direction + person[mirror].direction;
      slot->midpoints[k] = precision > 0 ? Sighting<S>{normalised(sum), precision} : Sighting<S>{};
    }
  }

  /// Per landmark, the midpoint of it and its mirror image, or NaN, for the person whom the views
  /// agree on most and show largest. Empty if no two views agree on anyone but bystanders.
  std::span<const Eigen::Vector3<S>> find(const Skeleton<S>& skeleton) {
    if (views_.size() == 1) return lift(skeleton, views_[0]);
    S best = 0;
    Seed seed;
    for (int a = 0; a < views_.size(); ++a) {
      for (int b = a + 1; b < views_.size(); ++b) {
        for (int i = 0; i < views_[a].people.size(); ++i) {
          for (int j = 0; j < views_[b].people.size(); ++j) {
            const S score = gather({a, i, b, j});
            if (score > best) seed = {a, i, b, j};
            best = max(score, best);
          }
        }
      }
    }
    if (!(best > 0)) return {};
    gather(seed);
    for (int k = 0; k < points_.size(); ++k) {
      const int mirror = skeleton.landmarks[k].mirror;
      points_[k] = mirror >= 0 && mirror < k ? points_[mirror] : refine(k);
    }
    return points_;
  }

 private:
  static constexpr int least_points = 3;
  static constexpr S tolerance = S(0.15);       // of a person's spread: 8 cm on a standing adult
  static constexpr S least_parallax = S(1e-3);  // 1 - cos^2 of the angle between two rays

  struct View {
    Vec3<S> origin;
    Storage<Candidate, max_people> people;
    int chosen = -1;
  };
  struct Seed {
    int view = 0, person = 0, other_view = 0, other_person = 0;
  };

  static Eigen::Vector3<S> unknown() {
    return Eigen::Vector3<S>::Constant(std::numeric_limits<S>::quiet_NaN());
  }

  /// 1 if a point lies on a person's ray, falling to 0 at the tolerance.
  static S agreement(const View& view, int person, int k, const Eigen::Vector3<S>& point) {
    const Candidate& candidate = view.people[person];
    const Vec3<S> relative = from_eigen(point) - view.origin;
    const S depth = dot(relative, candidate.midpoints[k].direction);
    if (!(depth > 0)) return 0;
    const S reach = square(tolerance * candidate.bearing.spread * depth);
    return max(1 - candidate.midpoints[k].squared_offset(relative) / reach, S(0));
  }

  static Eigen::Vector3<S> intersect(const View& a, int i, const View& b, int j, int k) {
    const Sighting<S>& first = a.people[i].midpoints[k];
    const Sighting<S>& second = b.people[j].midpoints[k];
    const S cosine = dot(first.direction, second.direction);
    const S parallax = 1 - cosine * cosine;
    if (first.precision == 0 || second.precision == 0 || parallax < least_parallax)
      return unknown();
    const S along_first = dot(b.origin - a.origin, first.direction);
    const S along_second = dot(a.origin - b.origin, second.direction);
    return to_eigen(S(0.5) * (a.origin + b.origin) +
                    (along_first + cosine * along_second) / (2 * parallax) * first.direction +
                    (along_second + cosine * along_first) / (2 * parallax) * second.direction);
  }

  /// With one camera: the largest person, flat at the depth where their bones have the body's
  /// length.
  std::span<const Eigen::Vector3<S>> lift(const Skeleton<S>& skeleton, const View& view) {
    const auto size = [](const Candidate& c) { return c.bystander ? 0 : c.bearing.spread; };
    const Candidate* person = std::ranges::max_element(view.people, {}, size);
    if (person == view.people.end() || person->bystander) return {};
    const auto midpoint = [&](int k) -> const Sighting<S>& {
      const int mirror = skeleton.landmarks[k].mirror;
      return person->midpoints[mirror < 0 ? k : std::min(k, mirror)];
    };
    S length = 0;
    S angle = 0;
    for (int k = 0; k < points_.size(); ++k) {
      const Site<S>& site = skeleton.sites[skeleton.landmarks[k].site];
      for (int pivot = 0; pivot < points_.size(); ++pivot) {
        if (skeleton.landmarks[pivot].site != skeleton.parts[site.part].pivot) continue;
        if (midpoint(k).precision == 0 || midpoint(pivot).precision == 0) continue;
        length += norm(site.position);
        angle += norm(midpoint(k).direction - midpoint(pivot).direction);
      }
    }
    if (!(angle > 0)) return {};
    constexpr S foreshortening = S(0.82);
    for (int k = 0; k < points_.size(); ++k) {
      const Vec3<S> point = view.origin + foreshortening * length / angle * midpoint(k).direction;
      points_[k] = midpoint(k).precision > 0 ? to_eigen(point) : unknown();
    }
    return points_;
  }

  /// Triangulates a pair, lets every view choose whom it sees there, and scores the outcome.
  S gather(const Seed& seed) {
    int seen = 0;
    int agreed = 0;
    for (int k = 0; k < points_.size(); ++k) {
      const View& view = views_[seed.view];
      points_[k] = intersect(view, seed.person, views_[seed.other_view], seed.other_person, k);
      if (!points_[k].allFinite()) continue;
      ++seen;
      if (agreement(view, seed.person, k, points_[k]) > 0) ++agreed;
    }
    if (agreed < least_points || 2 * agreed < seen) return 0;
    S score = 0;
    int views = 0;
    int bystanders = 0;
    for (View& view : views_) {
      view.chosen = -1;
      S best = static_cast<S>(agreed) / 4;
      for (int person = 0; person < view.people.size(); ++person) {
        S sum = 0;
        for (int k = 0; k < points_.size(); ++k) sum += agreement(view, person, k, points_[k]);
        if (sum > best) view.chosen = person;
        best = max(sum, best);
      }
      if (view.chosen < 0) continue;
      score += best * view.people[view.chosen].bearing.spread;
      ++views;
      bystanders += view.people[view.chosen].bystander ? 1 : 0;
    }
    return views >= 2 && 2 * bystanders <= views ? score : 0;
  }

  /// Of the intersections of every two chosen rays, the one that all of them agree with most.
  [[nodiscard]] Eigen::Vector3<S> refine(int k) const {
    Eigen::Vector3<S> result = unknown();
    S best = S(0.5);
    for (const View* a = views_.begin(); a != views_.end(); ++a) {
      for (const View* b = a + 1; a->chosen >= 0 && b != views_.end(); ++b) {
        if (b->chosen < 0) continue;
        const Eigen::Vector3<S> point = intersect(*a, a->chosen, *b, b->chosen, k);
        S sum = 0;
        for (const View& view : views_) {
          if (view.chosen >= 0) sum += agreement(view, view.chosen, k, point);
        }
        if (sum > best) result = point;
        best = max(sum, best);
      }
    }
    return result;
  }

  Storage<View, Views> views_;
  Storage<Eigen::Vector3<S>, Landmarks> points_;
};

}  // namespace hypersample
