// Groups the people that each view shows, as rays to their landmarks, into people in the world.
#pragma once

#include <numeric>
#include <vector>

#include "hypersample/likelihood/person_finder.hpp"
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
  std::vector<Candidate> group(const Rig<float>& rig) {
    std::vector<int> left(people.size());
    std::iota(left.begin(), left.end(), 0);
    std::vector<Candidate> found;
    while (rig.size() > 1 && triangulate(rig, left, found)) {
    }
    const auto size = [&](int k) {
      return people[k].score * std::sqrt(Bearing<float>::of(people[k].sightings).spread);
    };
    std::ranges::stable_sort(left, std::greater{}, size);
    for (const int k : left) place_alone(rig, k, found);
    return found;
  }

  /// Valid until the next call.
  KeypointScorer<float, 32> scorer(const Rig<float>& rig, std::span<const int> chosen,
                                   const KeypointOptions& options) {
    views_.clear();
    for (const int k : chosen)
      views_.push_back({rig[people[k].view].position(), people[k].sightings});
    return {views_, {options.freedom}, options.swap_cost, 1.0F / human_size.landmarks};
  }

  std::vector<SightedPerson> people;

 private:
  void add(Candidate candidate, std::vector<int> members, std::vector<Candidate>& found) {
    candidate.person = static_cast<int>(found.size());
    candidate.score = 0;
    for (const int k : members) candidate.score = max(candidate.score, people[k].score);
    candidate.members = std::move(members);
    found.push_back(std::move(candidate));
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

  bool triangulate(const Rig<float>& rig, std::vector<int>& left, std::vector<Candidate>& found) {
    const Skeleton<float> skeleton = body_.skeleton();
    finder_.begin(rig, skeleton.landmark_count());
    for (const int k : left) {
      const auto& sightings = people[k].sightings;
      finder_.add(skeleton, people[k].view, sightings, Bearing<float>::of(sightings), false);
    }
    const LandmarkCloud<float> cloud{finder_.find(skeleton), true};
    if (cloud.points.empty()) return false;
    const PlacedPose<float> typical = kinematics_.place(skeleton, HumanPose::typical(skeleton));
    const auto size = relative_size(typical, cloud);
    const auto alignment = align(typical, cloud);
    if (!size || !alignment || !plausible_scale(*size)) return false;

    std::vector<int> chosen;
    for (int view = 0; view < rig.size(); ++view) {
      const auto apart = [&](int k) {
        return people[k].view == view ? distance(rig[view].position(), people[k], cloud, skeleton)
                                      : 1;
      };
      const auto nearest = std::ranges::min_element(left, {}, apart);
      if (nearest == left.end() || apart(*nearest) > 0.2F * *size) continue;
      chosen.push_back(*nearest);
      left.erase(nearest);
    }
    if (chosen.size() < 2) {
      left.insert(left.end(), chosen.begin(), chosen.end());
      return false;
    }
    Candidate candidate;
    candidate.centres = {alignment->centre};
    candidate.scale = *size;
    add(std::move(candidate), std::move(chosen), found);
    return true;
  }

  /// At the distance where a generic body looks as large.
  void place_alone(const Rig<float>& rig, int k, std::vector<Candidate>& found) {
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
    candidate.centres = {*candidate.viewpoint + spread / bearing.spread * bearing.direction};
    add(std::move(candidate), {k}, found);
  }

  HumanBody body_ = human_body();
  Kinematics<float, human_size> kinematics_;
  PersonFinder<float, dynamic, dynamic> finder_;
  std::vector<SightedView<float>> views_;
};

}  // namespace hypersample
