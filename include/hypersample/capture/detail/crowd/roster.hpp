// Decides who the people in the unclaimed detections are: returning ones, newcomers, or ghosts.
#pragma once

#include <tuple>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/capture/detail/crowd/claims.hpp"

namespace hypersample {

template <class S>
class CrowdRoster {
 public:
  explicit CrowdRoster(double probation) : probation_(probation) {}

  /// Settles the picks of those in `claims`, and returns the picks of the people to start.
  std::vector<Picks> assign(const Skeleton<S>& generic, CrowdViews<S>& views, double time) {
    time_ = time;
    claims.settle(views, time);
    std::vector<Picks> arrivals;
    std::vector<Newcomer> waiting;
    std::vector<Match<S>> matches = views.match(generic);
    std::erase_if(matches, [&](const Match<S>& match) { return claims.absorb(generic, match); });
    for (const Match<S>& match : matches) {
      if (!plausible_scale(rigid_size(generic, {match.points}).value_or(1))) continue;
      const auto same = [&](const Newcomer& other) {
        return mean_distance(generic, match.points, other.points) <
               Claims::one_body * generic.scale;
      };
      if (std::ranges::none_of(waiting, same)) waiting.push_back(sighted(generic, match));
    }
    recognise(waiting);
    for (Newcomer& newcomer : waiting) {
      const bool sure = count_views(newcomer.picks) >= std::min(views.size(), 3) && !newcomer.doubt;
      if (newcomer.placed || newcomer.likely || time < newcomer.not_before) continue;
      if (!sure && time - newcomer.since < probation_) continue;
      claims.hand_over(newcomer.picks, nullptr);
      arrivals.push_back(newcomer.picks);
      newcomer.not_before = time + retry;
    }
    std::erase_if(waiting, [](const Newcomer& newcomer) { return newcomer.placed; });
    newcomers_ = std::move(waiting);
    return arrivals;
  }

  CrowdClaims<S> claims;

 private:
  using Claims = CrowdClaims<S>;
  static constexpr double retry = 0.1;  // seconds before a start that failed is tried again

  /// A match, followed from frame to frame until it is somebody.
  struct Newcomer {
    Picks picks;
    Points<S> points, first_points;
    double since = 0, not_before = 0;
    Build<S> build;
    bool placed = false, doubt = false;
    bool likely = false;  ///< to be an absent member, though not yet clearly
  };

  Newcomer sighted(const Skeleton<S>& generic, const Match<S>& match) {
    const auto distance = [&](const Newcomer& earlier) {
      return mean_distance(generic, match.points, earlier.points);
    };
    Newcomer result{{}, {}, match.points, time_, time_, {}};
    const auto nearest = std::ranges::min_element(newcomers_, {}, distance);
    if (nearest != newcomers_.end() && distance(*nearest) < Claims::distant * generic.scale) {
      result = std::move(*nearest);
      newcomers_.erase(nearest);
    }
    result.picks = match.picks;
    result.points = match.points;
    result.build.add(generic, {match.points});
    return result;
  }

  /// The log odds that a newcomer is this member.
  [[nodiscard]] double odds(const Newcomer& newcomer, const Trace<S>& member) const {
    // Where they first appeared tells most: in time, anybody could have come from anywhere.
    const bool returning = member.time < newcomer.since;
    double absence = (returning ? newcomer.since : time_) - member.time;
    for (std::size_t v = 0; v < newcomer.picks.size(); ++v) {
      // Followed in this one view, they may have drifted far along its rays.
      if (newcomer.picks[v] >= 0 && newcomer.picks[v] == member.picks[v]) absence += 0.5;
    }
    if (member.adrift) absence += 0.5;
    const S distance = mean_distance(
        member.skeleton, returning ? newcomer.first_points : newcomer.points, member.expected);
    return odds_by_place(static_cast<double>(distance / member.skeleton.scale), absence) +
           newcomer.build.odds(member.skeleton, member.frames).value_or(0);
  }

  /// Gives newcomers to the members who are not firmly followed, the likeliest first. The less
  /// clear the odds, the longer that waits to measure their build: up to four probations.
  void recognise(std::vector<Newcomer>& waiting) {
    std::vector<std::tuple<double, Newcomer*, Trace<S>*>> options;
    for (Newcomer& newcomer : waiting) {
      newcomer.doubt = newcomer.likely = false;
      for (Trace<S>* member : claims.members) {
        if (!member->firm()) options.emplace_back(odds(newcomer, *member), &newcomer, member);
      }
    }
    std::ranges::sort(options, std::greater{});
    for (const auto& [value, newcomer, member] : options) {
      if (newcomer->placed || member->found || value < -clear_odds) continue;
      newcomer->doubt = true;
      newcomer->likely = newcomer->likely || value > 0;
      const double waited = time_ - newcomer->since;
      if (value <= (waited < 4 * probation_ ? clear_odds * (1 - waited / (4 * probation_)) : 0))
        continue;
      newcomer->placed = member->found = true;
      // A tracker that can hold on to a wrong pose in one view would ignore the others.
      const S distance = mean_distance(member->skeleton, newcomer->points, member->expected);
      if (count_views(member->picks) > 0 && distance > Claims::gate * member->skeleton.scale) {
        member->adrift = true;
      }
      claims.hand_over(newcomer->picks, member->adrift ? nullptr : member);
      if (!member->adrift) continue;
      std::ranges::fill(member->picks, -1);
      // They are expected here from now on, however long their tracker takes to start.
      member->points = newcomer->points;
      member->velocity = {};
      member->time = time_;
    }
  }

  double probation_, time_ = 0;
  std::vector<Newcomer> newcomers_;
};

}  // namespace hypersample
