// Finds the main person in 3D from keypoints alone, in memory that does not grow with the crowd.
#pragma once

#include <algorithm>
#include <span>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/multiview/matcher.hpp"

namespace hypersample {

template <class S, int Views, int Landmarks>
class PersonFinder {
 public:
  /// In each view, at most this many people are considered: the largest.
  static constexpr int max_people = Views == dynamic ? 16 : 4;

  void begin(int views, const Skeleton<S>& skeleton) {
    matcher_.reserve(views, max_people, skeleton.landmark_count());
    views_.resize(views);
    for (auto& people : views_) {
      people.resize(max_people);
      for (Candidate& candidate : people) candidate.reserve(skeleton.landmark_count());
      people.clear();
    }
  }

  void add(const Skeleton<S>& skeleton, int view, const SightedView<S>& person,
           const Bearing<S>& bearing, bool bystander) {
    if (!(bearing.spread > 0)) return;
    auto& people = views_[view];
    Candidate* slot = people.end();
    if (people.full()) {
      slot = std::ranges::min_element(people, {}, [](auto& c) { return c.bearing.spread; });
      if (slot->bearing.spread >= bearing.spread) return;
    } else {
      people.resize(people.size() + 1);
    }
    const S faint = faint_precision(person.sightings);
    int whole = 0;
    each_midpoint(skeleton, [&](int /*slot*/, int k, int mirror) {
      const S least = min(person.sightings[k].precision, person.sightings[mirror].precision);
      whole += k != mirror && least > faint ? 1 : 0;
    });
    slot->outline(skeleton, person.origin, person.sightings, whole < 2);
    slot->bystander = bystander;
  }

  /// Gives `Matcher::locate`'s points for the most prominent person. False if no two views agree on
  /// anyone but bystanders.
  bool find(const Skeleton<S>& skeleton, std::span<Eigen::Vector3<S>> points) {
    if (views_.size() == 1) return lift(skeleton, points);
    matcher_.begin(views_.size());
    for (int v = 0; v < views_.size(); ++v) {
      for (const Candidate& candidate : views_[v]) matcher_.add(v, &candidate);
    }
    for (const auto& match : matcher_.group()) {
      int votes = 0;
      for (int v = 0; v < views_.size(); ++v) {
        const int person = matcher_.pick(match, v);
        if (person >= 0) votes += views_[v][person].bystander ? -1 : 1;
      }
      if (votes < 0) continue;
      matcher_.locate(match, skeleton, points);
      return true;
    }
    return false;
  }

 private:
  struct Candidate : Figure<S, Landmarks> {
    bool bystander = false;
  };

  /// With one camera: the largest person, flat at the depth where their bones have the body's
  /// length.
  bool lift(const Skeleton<S>& skeleton, std::span<Eigen::Vector3<S>> points) const {
    const auto size = [](const Candidate& c) { return c.bystander ? 0 : c.bearing.spread; };
    const Candidate* person = std::ranges::max_element(views_[0], {}, size);
    if (person == views_[0].end() || person->bystander) return false;
    each_midpoint(skeleton, [&](int slot, int k, int mirror) {
      const SightLine<S> line = person->midpoint(slot);
      points[k] = points[mirror] =
          line.precision > 0 ? to_eigen(line.direction) : unknown_point<S>();
    });
    S length = 0;
    S angle = 0;
    each_rigid_pair(skeleton, [&](int k, int other, S own_length, bool to_pivot) {
      const S own_angle = norm(from_eigen(points[k]) - from_eigen(points[other]));
      if (!to_pivot || std::isnan(own_angle)) return;
      length += own_length;
      angle += own_angle;
    });
    if (!(angle > 0)) return false;
    constexpr S foreshortening = S(0.82);
    for (Eigen::Vector3<S>& point : points) {
      point = to_eigen(person->origin + foreshortening * length / angle * from_eigen(point));
    }
    return true;
  }

  Storage<Storage<Candidate, max_people>, Views> views_;
  Matcher<S, Views, Landmarks, Views == dynamic ? dynamic : max_people> matcher_;
};

}  // namespace hypersample
