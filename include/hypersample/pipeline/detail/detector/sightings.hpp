// Groups the people that each view shows, as rays to their landmarks, into people in the world.
#pragma once

#include <algorithm>
#include <vector>

#include "hypersample/body/detail/alignment.hpp"
#include "hypersample/likelihood/detail/keypoint_scorer.hpp"
#include "hypersample/multiview/keypoint_reader.hpp"
#include "hypersample/multiview/matcher.hpp"
#include "hypersample/pipeline/detector.hpp"

namespace hypersample {

/// One person in one view.
struct SightedPerson : WholeFigure<float> {
  int view = 0;
  float score = 1;
};

class SightedPeople {
 public:
  /// See `Matcher` for the `slack`.
  explicit SightedPeople(float slack = 1) : matcher_(slack) {}

  /// Each candidate's members are indices into `people`, which are in the order of their views.
  /// Those seen from several views come first.
  std::span<Candidate> group(const Rig<float>& rig) {
    const Skeleton<float> skeleton = body_.skeleton();
    const PlacedPose<float> typical = kinematics_.place(skeleton, HumanPose::typical(skeleton));
    left_.clear();
    found_.clear();
    matcher_.begin(rig.size());
    for (SightedPerson& person : people) {
      person.outline(skeleton, rig[person.view].position(), person.points);
      matcher_.add(person.view, &person);
      left_.push_back(static_cast<int>(left_.size()));
    }
    for (const auto& match : matcher_.group()) place(typical, match, rig.size());
    const auto size = [&](int k) {
      return std::pair(people[k].score * std::sqrt(people[k].bearing.spread), -k);
    };
    std::ranges::sort(left_, std::greater{}, size);
    for (const int k : left_) place_alone(typical, k);
    return found_;
  }

  /// A new last person, whose points are still to be written.
  SightedPerson& add_person(int view, float score = 1) {
    people.resize(people.size() + 1);
    people.back().view = view;
    people.back().score = score;
    people.back().points.clear();
    return people.back();
  }

  /// Valid until the next call.
  KeypointScorer<float, 32> scorer(const Rig<float>& rig, std::span<const int> chosen,
                                   const KeypointOptions& options) {
    views_.clear();
    for (const int k : chosen) {
      const SightedPerson& person = people[k];
      views_.push_back({person.origin, person.points, person.view, &rig[person.view]});
    }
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

  void place(const PlacedPose<float>& typical, const Matcher<float>::Match& match, int views) {
    std::array<Eigen::Vector3f, human_size.landmarks> midpoints;
    matcher_.locate(match, *typical.skeleton, midpoints);
    const LandmarkCloud<float> cloud{midpoints, true};
    const auto size = relative_size(typical, cloud);
    const auto alignment = align(typical, cloud);
    if (!size || !alignment || !plausible_scale(*size)) return;

    Candidate candidate;
    for (int view = 0; view < views; ++view) {
      const int person = matcher_.pick(match, view);
      if (person < 0) continue;
      const SightedPerson* first = std::ranges::find(people, view, &SightedPerson::view);
      candidate.members.push_back(static_cast<int>(first - people.begin()) + person);
      std::erase(left_, candidate.members.back());
    }
    candidate.centres.push_back(alignment->centre);
    candidate.scale = *size;
    add(candidate);
  }

  /// At the distance where a generic body looks as large.
  void place_alone(const PlacedPose<float>& typical, int k) {
    constexpr int least_points = 6;
    Vec3<float> sum;
    float squares = 0;
    float count = 0;
    for (int landmark = 0; landmark < human_size.landmarks; ++landmark) {
      if (people[k].points[landmark].precision == 0) continue;
      sum += typical.landmark(landmark);
      squares += dot(typical.landmark(landmark), typical.landmark(landmark));
      ++count;
    }
    const Bearing<float>& bearing = people[k].bearing;
    if (count < least_points || !(bearing.spread > 0)) return;
    const float spread = std::sqrt(squares / count - dot(sum, sum) / square(count));
    Candidate candidate;
    candidate.viewpoint = people[k].origin;
    candidate.centres.push_back(*candidate.viewpoint + spread / bearing.spread * bearing.direction);
    candidate.members.push_back(k);
    add(candidate);
  }

  HumanBody body_ = human_body();
  Kinematics<float, human_size> kinematics_;
  Matcher<float> matcher_;
  Storage<SightedView<float>, 32> views_;
  std::vector<int> left_;  // people in no candidate yet
  std::vector<Candidate> found_;
};

}  // namespace hypersample
