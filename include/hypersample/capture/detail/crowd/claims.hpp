// Gives each detection to at most one of the people who are being followed.
#pragma once

#include <tuple>

#include "hypersample/capture/detail/crowd/trace.hpp"

namespace hypersample {

template <class S>
class CrowdClaims {
 public:
  // Lengths are in metres on a body of scale 1.
  static constexpr S distant = S(0.6);   // no keypoint counts as further from its landmark
  static constexpr S gate = S(0.35);     // from a person to a detection of theirs, at most
  static constexpr S slack = S(0.08);    // by which a view may be off, beyond twice the best one
  static constexpr S one_body = S(0.2);  // two poses this close are of one person

  std::vector<Trace<S>*> members;

  /// Sets every member's picks, and marks the detections that no newcomer may have.
  void settle(CrowdViews<S>& views, double time) {
    follow(views, time);
    release_doubles(views);
    // One view cannot tell how far away somebody is, so its detection stays open to a match.
    for (const Trace<S>* member : members) {
      for (int v = 0; v < views.size() && !member->firm(); ++v) {
        if (member->picks[v] >= 0) views[v][member->picks[v]].taken = false;
      }
    }
  }

  /// Whether a match is more of somebody who is firmly followed.
  bool absorb(const Skeleton<S>& generic, const Match<S>& match) {
    for (Trace<S>* member : members) {
      const S distance = mean_distance(generic, match.points, member->expected);
      if (!member->firm() || distance > one_body * member->skeleton.scale) continue;
      Picks picks = member->picks;
      fill(picks, match.picks);
      hand_over(picks, member);
      return true;
    }
    return false;
  }

  /// Makes these detections `owner`'s, if there is one, and nobody else's.
  void hand_over(const Picks& picks, Trace<S>* owner) {
    for (Trace<S>* member : members) {
      for (std::size_t v = 0; v < picks.size(); ++v) {
        if (member->picks[v] == picks[v]) member->picks[v] = -1;
      }
    }
    if (owner != nullptr) owner->picks = picks;
  }

 private:
  /// Gives out detections to the people with a pose, the closest fits first.
  void follow(CrowdViews<S>& views, double time) {
    claims_.clear();
    for (int m = 0; m < std::ssize(members); ++m) {
      Trace<S>* member = members[m];
      member->picks.assign(views.size(), -1);
      member->predict(time);
      member->found = false;
      if (!member->posed || member->adrift) continue;
      const S scale = member->skeleton.scale;
      const auto expected = [&](int k) { return from_eigen(member->expected[k]); };
      for (int v = 0; v < views.size(); ++v) {
        for (int i = 0; i < views[v].size(); ++i) {
          const S distance = distance_to_pose<S>({views[v][i].origin, views[v][i].points},
                                                 member->skeleton, expected, distant * scale);
          if (distance < gate * scale) claims_.emplace_back(distance, m, v, i);
        }
      }
    }
    std::ranges::sort(claims_);
    for (const auto& [distance, m, v, i] : claims_) {
      Trace<S>* member = members[m];
      if (views[v][i].taken || member->picks[v] >= 0) continue;
      if (count_views(member->picks) == 0) member->nearest = distance;
      if (distance > 2 * member->nearest + slack * member->skeleton.scale) continue;
      member->picks[v] = i;
      views[v][i].taken = true;
    }
  }

  /// Two people in one place, whom no view shows apart, are one: the one seen less lets go.
  void release_doubles(CrowdViews<S>& views) {
    for (Trace<S>*& first : members) {
      for (Trace<S>* second : std::span(&first + 1, members.data() + members.size())) {
        bool apart = count_views(first->picks) == 0 || count_views(second->picks) == 0;
        for (int v = 0; v < views.size(); ++v)
          apart = apart || std::min(first->picks[v], second->picks[v]) >= 0;
        if (apart || mean_distance(first->skeleton, first->expected, second->expected) >
                         one_body * first->skeleton.scale) {
          continue;
        }
        const auto [kept, released] =
            first->firm() || !second->firm() ? std::pair(first, second) : std::pair(second, first);
        fill(kept->picks, released->picks);
        std::ranges::fill(released->picks, -1);
        released->adrift = true;
      }
    }
  }

  static void fill(Picks& picks, const Picks& more) {
    for (std::size_t v = 0; v < picks.size(); ++v) picks[v] = picks[v] < 0 ? more[v] : picks[v];
  }

  std::vector<std::tuple<S, int, int, int>> claims_;  // distance, member, view, detection
};

}  // namespace hypersample
