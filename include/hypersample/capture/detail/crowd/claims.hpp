// Gives each detection to at most one of the people who are being followed.
#pragma once

#include <tuple>

#include "hypersample/capture/detail/crowd/identity.hpp"

namespace hypersample {

template <class S>
class CrowdClaims {
 public:
  // Lengths are in metres on a body of scale 1.
  static constexpr S far = S(0.6);       // no keypoint counts as further from its landmark
  static constexpr S gate = S(0.35);     // from a person to a detection of theirs, at most
  static constexpr S slack = S(0.08);    // by which a view may be off, beyond twice the best one
  static constexpr S one_body = S(0.2);  // two poses this close are of one person

  struct Member {
    Trace<S>* trace = nullptr;
    Skeleton<S> skeleton;
    bool posed = false, found = false;
    Points<S> expected;
    S nearest = 0;

    [[nodiscard]] bool firm() const { return count_views(trace->picks) >= 2; }
  };

  void clear() { members_.clear(); }
  /// `posed` says whether the person's tracker still has a pose.
  void add(Trace<S>& trace, const Skeleton<S>& skeleton, bool posed) {
    members_.resize(members_.size() + 1);
    Member& member = members_.back();
    member.trace = &trace;
    member.skeleton = skeleton;
    member.posed = posed;
  }

  [[nodiscard]] std::span<Member> members() { return members_; }

  /// Sets every member's picks, and marks the detections that no newcomer may have.
  void settle(CrowdViews<S>& views, double time) {
    follow(views, time);
    release_doubles(views);
    // One view cannot tell how far away somebody is, so its detection stays open to a match.
    for (const Member& member : members_) {
      if (!member.firm()) set_taken(views, member.trace->picks, false);
    }
  }

  /// Whether a match is more of somebody who is firmly followed.
  bool absorb(const Skeleton<S>& generic, const Match<S>& match) {
    for (Member& member : members_) {
      const S distance = mean_distance(generic, match.points, member.expected);
      if (!member.firm() || distance > one_body * member.skeleton.scale) continue;
      Picks picks = member.trace->picks;
      fill(picks, match.picks);
      hand_over(picks, member.trace);
      return true;
    }
    return false;
  }

  /// Makes these detections `owner`'s, if there is one, and nobody else's.
  void hand_over(const Picks& picks, Trace<S>* owner) {
    for (Member& member : members_) {
      for (std::size_t v = 0; v < picks.size(); ++v) {
        if (member.trace->picks[v] == picks[v]) member.trace->picks[v] = -1;
      }
    }
    if (owner != nullptr) owner->picks = picks;
  }

 private:
  static void set_taken(CrowdViews<S>& views, const Picks& picks, bool taken) {
    for (int v = 0; v < views.size(); ++v) {
      if (picks[v] >= 0) views[v][picks[v]].taken = taken;
    }
  }

  /// Gives out detections to the people with a pose, the closest fits first.
  void follow(CrowdViews<S>& views, double time) {
    claims_.clear();
    for (int m = 0; m < members_.size(); ++m) {
      Member& member = members_[m];
      member.trace->picks.assign(views.size(), -1);
      member.trace->predict(time, member.expected);
      member.found = false;
      if (!member.posed || member.trace->adrift) continue;
      const S scale = member.skeleton.scale;
      const auto expected = [&](int k) { return from_eigen(member.expected[k]); };
      for (int v = 0; v < views.size(); ++v) {
        for (int i = 0; i < views[v].size(); ++i) {
          const S distance = distance_to_pose<S>({views[v][i].origin, views[v][i].points},
                                                 member.skeleton, expected, far * scale);
          if (distance < gate * scale) claims_.emplace_back(distance, m, v, i);
        }
      }
    }
    std::ranges::sort(claims_);
    for (const auto& [distance, m, v, i] : claims_) {
      Member& member = members_[m];
      if (views[v][i].taken || member.trace->picks[v] >= 0) continue;
      if (count_views(member.trace->picks) == 0) member.nearest = distance;
      if (distance > 2 * member.nearest + slack * member.skeleton.scale) continue;
      member.trace->picks[v] = i;
      views[v][i].taken = true;
    }
  }

  /// Two people in one place, whom no view shows apart, are one: the one seen less lets go.
  void release_doubles(CrowdViews<S>& views) {
    for (Member& first : members_) {
      for (Member& second : std::span(&first + 1, members_.end())) {
        Picks& a = first.trace->picks;
        Picks& b = second.trace->picks;
        bool apart = count_views(a) == 0 || count_views(b) == 0;
        for (int v = 0; v < views.size(); ++v) apart = apart || (a[v] >= 0 && b[v] >= 0);
        if (apart || mean_distance(first.skeleton, first.expected, second.expected) >
                         one_body * first.skeleton.scale) {
          continue;
        }
        const bool keeps_first = first.firm() || !second.firm();
        fill(keeps_first ? a : b, keeps_first ? b : a);
        std::ranges::fill(keeps_first ? b : a, -1);
        (keeps_first ? second : first).trace->adrift = true;
      }
    }
  }

  static void fill(Picks& picks, const Picks& more) {
    for (std::size_t v = 0; v < picks.size(); ++v) picks[v] = picks[v] < 0 ? more[v] : picks[v];
  }

  Storage<Member> members_;
  std::vector<std::tuple<S, int, int, int>> claims_;  // distance, member, view, detection
};

}  // namespace hypersample
