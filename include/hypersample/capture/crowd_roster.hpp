// Decides whose each detection is: a followed person's, a returning one's, or a newcomer's.
#pragma once

#include <tuple>

#include "hypersample/capture/crowd_identity.hpp"

namespace hypersample {

template <class S>
class CrowdRoster {
 public:
  explicit CrowdRoster(double probation) : probation_(probation) {}

  void clear() { members_.clear(); }
  /// `posed` says whether the person's tracker still has a pose.
  void add(Trace<S>& trace, const Skeleton<S>& skeleton, bool posed) {
    members_.resize(members_.size() + 1);
    Member& member = members_.back();
    member.trace = &trace;
    member.skeleton = skeleton;
    member.posed = posed;
  }

  /// Sets every member's picks, and returns those of the people to start.
  std::vector<Picks> assign(const Skeleton<S>& generic, CrowdViews<S>& views, double time) {
    time_ = time;
    follow(views);
    release_doubles(views);
    // One view cannot tell how far away somebody is, so its detection stays open to a match.
    for (const Member& member : members_) {
      if (!member.firm()) set_taken(views, member.trace->picks, false);
    }
    std::vector<Picks> arrivals;
    std::vector<Newcomer> waiting;
    std::vector<Match<S>> matches = match_people(generic, views);
    std::erase_if(matches, [&](const Match<S>& match) { return absorb(generic, match); });
    for (const Match<S>& match : matches) {
      const std::optional<S> size = log_size(generic, match.points);
      if (size && (*size < std::log(S(0.45)) || *size > std::log(S(1.5)))) continue;
      const auto same = [&](const Newcomer& other) {
        return mean_distance(generic, match.points, other.points) < one_body * generic.scale;
      };
      if (std::ranges::none_of(waiting, same)) waiting.push_back(sighted(generic, match));
    }
    recognise(waiting);
    for (Newcomer& newcomer : waiting) {
      const bool sure = count_views(newcomer.picks) >= std::min(views.size(), 3) && !newcomer.doubt;
      if (newcomer.placed || time < newcomer.not_before) continue;
      if (!sure && time - newcomer.since < probation_) continue;
      hand_over(newcomer.picks, nullptr);
      arrivals.push_back(newcomer.picks);
      newcomer.not_before = time + retry;
    }
    std::erase_if(waiting, [](const Newcomer& newcomer) { return newcomer.placed; });
    newcomers_ = std::move(waiting);
    return arrivals;
  }

 private:
  // Lengths are in metres on a body of scale 1.
  static constexpr S far = S(0.6);       // no keypoint counts as further from its landmark
  static constexpr S gate = S(0.35);     // from a person to a detection of theirs, at most
  static constexpr S slack = S(0.08);    // by which a view may be off, beyond twice the best one
  static constexpr S one_body = S(0.2);  // two poses this close are of one person
  static constexpr double retry = 0.1;   // seconds before a start that failed is tried again

  struct Member {
    Trace<S>* trace = nullptr;
    Skeleton<S> skeleton;
    bool posed = false, found = false;
    Points<S> expected;
    S nearest = 0;

    [[nodiscard]] bool firm() const { return count_views(trace->picks) >= 2; }
  };

  /// A match, followed from frame to frame until it is somebody.
  struct Newcomer {
    Picks picks;
    Points<S> points;
    double since = 0, not_before = 0;
    std::vector<Points<S>> sightings;  ///< the last few, for their size
    bool placed = false, doubt = false;
  };

  static void set_taken(CrowdViews<S>& views, const Picks& picks, bool taken) {
    for (int v = 0; v < views.size(); ++v) {
      if (picks[v] >= 0) views[v][picks[v]].taken = taken;
    }
  }

  /// Gives out detections to the people with a pose, the closest fits first.
  void follow(CrowdViews<S>& views) {
    claims_.clear();
    for (int m = 0; m < members_.size(); ++m) {
      Member& member = members_[m];
      member.trace->picks.assign(views.size(), -1);
      member.trace->predict(time_, member.expected);
      member.found = false;
      if (!member.posed || member.trace->adrift) continue;
      const S scale = member.skeleton.scale;
      for (int v = 0; v < views.size(); ++v) {
        for (int i = 0; i < views[v].size(); ++i) {
          const S distance = views.distance(member.skeleton, member.expected, v, i, far * scale);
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

  Newcomer sighted(const Skeleton<S>& generic, const Match<S>& match) {
    constexpr std::size_t most_sightings = 8;
    const auto distance = [&](const Newcomer& earlier) {
      return mean_distance(generic, match.points, earlier.points);
    };
    Newcomer result{{}, {}, time_, time_, {}};
    const auto nearest = std::ranges::min_element(newcomers_, {}, distance);
    if (nearest != newcomers_.end() && distance(*nearest) < far * generic.scale) {
      result = std::move(*nearest);
      newcomers_.erase(nearest);
    }
    result.picks = match.picks;
    result.points = match.points;
    if (result.sightings.size() == most_sightings) result.sightings.erase(result.sightings.begin());
    result.sightings.push_back(match.points);
    return result;
  }

  /// The log odds that a newcomer is this member.
  [[nodiscard]] double odds(const Newcomer& newcomer, const Member& member) const {
    double sum = 0;
    int frames = 0;
    for (const Points<S>& points : newcomer.sightings) {
      const std::optional<S> size = log_size(member.skeleton, points);
      sum += static_cast<double>(size.value_or(0));
      frames += size ? 1 : 0;
    }
    double absence = time_ - member.trace->time;
    for (std::size_t v = 0; v < newcomer.picks.size(); ++v) {
      // Followed in this one view, they may have drifted far along its rays.
      if (newcomer.picks[v] >= 0 && newcomer.picks[v] == member.trace->picks[v]) absence += 0.5;
    }
    if (member.trace->adrift) absence += 0.5;
    const S distance = mean_distance(member.skeleton, newcomer.points, member.expected);
    return odds_by_place(static_cast<double>(distance / member.skeleton.scale), absence) +
           (frames > 0 ? odds_by_build(sum / frames, frames) : 0);
  }

  /// Gives newcomers to the members who are not firmly followed, the likeliest first. Unless the
  /// odds are clear, that waits for the probation's frames to measure their build.
  void recognise(std::vector<Newcomer>& waiting) {
    constexpr double clear = 2;
    std::vector<std::tuple<double, Newcomer*, Member*>> options;
    for (Newcomer& newcomer : waiting) {
      newcomer.doubt = false;
      for (Member& member : members_) {
        if (!member.firm()) options.emplace_back(odds(newcomer, member), &newcomer, &member);
      }
    }
    std::ranges::sort(options, std::greater{});
    for (const auto& [value, newcomer, member] : options) {
      if (newcomer->placed || member->found || value < -2 * clear) continue;
      newcomer->doubt = true;
      if (value < (time_ - newcomer->since < probation_ ? clear : 0)) continue;
      newcomer->placed = member->found = true;
      // A tracker that can hold on to a wrong pose in one view would ignore the others.
      Trace<S>& trace = *member->trace;
      const S distance = mean_distance(member->skeleton, newcomer->points, member->expected);
      if (count_views(trace.picks) > 0 && distance > gate * member->skeleton.scale) {
        trace.adrift = true;
      }
      hand_over(newcomer->picks, &trace);
      if (trace.adrift) std::ranges::fill(trace.picks, -1);
      // They are expected here from now on, however long their tracker takes to start.
      if (trace.adrift) trace.move_to(newcomer->points, time_);
    }
  }

  double probation_, time_ = 0;
  Storage<Member> members_;
  std::vector<std::tuple<S, int, int, int>> claims_;  // distance, member, view, detection
  std::vector<Newcomer> newcomers_;
};

}  // namespace hypersample
