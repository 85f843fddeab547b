// Groups the people that each view shows, as rays to their landmarks, into people in the world.
#pragma once

#include <numeric>
#include <vector>

#include "hypersample/multiview/person_finder.hpp"
#include "hypersample/pipeline/detector.hpp"

namespace hypersample {

/// One person in one view.
struct SightedPerson {
  int view = 0;
  Storage<Sighting<float>> sightings;  ///< one per landmark
  float score = 1;
};

class SightedPeople {
 public:
  /// Each candidate's members are indices into `people`. Those seen from several views come first.
  std::span<Candidate> group(const Rig<float>& rig) {
    left_.resize(people.size());
    std::iota(left_.begin(), left_.end(), 0);
    found_.clear();
    while (rig.size() > 1 && triangulate(rig)) {
    }
    const auto size = [&](int k) {
      return std::pair(people[k].score * std::sqrt(Bearing<float>::of(people[k].sightings).spread),
                       -k);
    };
    std::ranges::sort(left_, std::greater{}, size);
    for (const int k : left_) place_alone(rig, k);
    return found_;
  }

  /// A new last person, whose sightings are still to be written.
  SightedPerson& add_person(int view, float score = 1) {
    people.resize(people.size() + 1);
    people.back().view = view;
    people.back().score = score;
    people.back().sightings.clear();
    return people.back();
  }

  /// Valid until the next call.
  KeypointScorer<float, 32> scorer(const Rig<float>& rig, std::span<const int> chosen,
                                   const KeypointOptions& options) {
    views_.clear();
    for (const int k : chosen)
      views_.push_back({rig[people[k].view].position(), people[k].sightings});
    return {views_, {options.freedom}, options.swap_cost, 1.0F / human_size.landmarks};
  }

  Storage<SightedPerson> people;

 private:
  void add(Candidate candidate) {
    candidate.person = static_cast<int>(found_.size());
    candidate.score = 0;
    for (const int k : candidate.members) candidate.score = max(candidate.score, people[k].score);
    found_.push_back(candidate);
  }

  /// The mean distance of the midpoints from the person's rays.
  static float distance(const Vec3<float>& origin, const SightedPerson& person,
                        const LandmarkCloud<float>& cloud, const Skeleton<float>& skeleton) {
    float sum = 0.5F;
    float count = 0.5F;
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const int mirror = skeleton.landmarks[k].mirror;
      const Sighting<float>& own = person.sightings[k];
      const Sighting<float>& other = person.sightings[mirror < 0 ? k : mirror];
      if (!cloud.has(k) || own.precision == 0 || other.precision == 0) continue;
      const Sighting<float> middle{normalised(own.direction + other.direction), 1};
      sum += min(std::sqrt(middle.squared_offset(cloud[k] - origin)), 0.5F);
      ++count;
    }
    return sum / count;
  }

  bool triangulate(const Rig<float>& rig) {
    const Skeleton<float> skeleton = body_.skeleton();
    finder_.begin(rig, skeleton.landmark_count());
    for (const int k : left_) {
      const auto& sightings = people[k].sightings;
      finder_.add(skeleton, people[k].view, sightings, Bearing<float>::of(sightings), false);
    }
    const LandmarkCloud<float> cloud{finder_.find(skeleton), true};
    if (cloud.points.empty()) return false;
    const PlacedPose<float> typical = kinematics_.place(skeleton, HumanPose::typical(skeleton));
    const auto size = relative_size(typical, cloud);
    const auto alignment = align(typical, cloud);
    if (!size || !alignment || !plausible_scale(*size)) return false;

    Candidate candidate;
    auto& chosen = candidate.members;
    for (int view = 0; view < rig.size(); ++view) {
      const auto apart = [&](int k) {
        return people[k].view == view ? distance(rig[view].position(), people[k], cloud, skeleton)
                                      : 1;
      };
      const auto nearest = std::ranges::min_element(left_, {}, apart);
      if (nearest == left_.end() || apart(*nearest) > 0.2F * *size) continue;
      chosen.push_back(*nearest);
      left_.erase(nearest);
    }
    if (chosen.size() < 2) {
      left_.insert(left_.end(), chosen.begin(), chosen.end());
      return false;
    }
    candidate.centres.push_back(alignment->centre);
    candidate.scale = *size;
    add(candidate);
    return true;
  }

  /// At the distance where a generic body looks as large.
  void place_alone(const Rig<float>& rig, int k) {
    constexpr int least_points = 6;
    const Skeleton<float> skeleton = body_.skeleton();
    const PlacedPose<float> typical = kinematics_.place(skeleton, HumanPose::typical(skeleton));
    Vec3<float> sum;
    float squares = 0;
    float count = 0;
    for (int landmark = 0; landmark < skeleton.landmark_count(); ++landmark) {
      if (people[k].sightings[landmark].precision == 0) continue;
      sum += typical.landmark(landmark);
      squares += dot(typical.landmark(landmark), typical.landmark(landmark));
      ++count;
    }
    const auto bearing = Bearing<float>::of(people[k].sightings);
    if (count < least_points || !(bearing.spread > 0)) return;
    const float spread = std::sqrt(squares / count - dot(sum, sum) / square(count));
    Candidate candidate;
    candidate.viewpoint = rig[people[k].view].position();
    candidate.centres.push_back(*candidate.viewpoint + spread / bearing.spread * bearing.direction);
    candidate.members.push_back(k);
    add(candidate);
  }

  HumanBody body_ = human_body();
  Kinematics<float, human_size> kinematics_;
  PersonFinder<float, dynamic, dynamic> finder_;
  Storage<SightedView<float>, 32> views_;
  std::vector<int> left_;  // people in no candidate yet
  std::vector<Candidate> found_;
};

}  // namespace hypersample
