// Groups the detections that nobody has taken into people, by their agreement across views.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "hypersample/capture/detail/crowd/views.hpp"

namespace hypersample {

/// Somebody on whom at least two views agree.
template <class S>
struct Match {
  Picks picks;
  Points<S> points;
  S score = 0;  ///< about the number of keypoints that agree
};

namespace detail {

template <class S>
class CrowdMatcher {
 public:
  CrowdMatcher(const Skeleton<S>& skeleton, const CrowdViews<S>& views)
      : skeleton_(&skeleton), views_(&views) {}

  /// The match that two detections seed, with whatever the other views add to it.
  [[nodiscard]] std::optional<Match<S>> seed(int a, int i, int b, int j) const {
    const CrowdViews<S>& views = *views_;
    const auto meet = [&](int k, int other) {
      return this->meet(a, views[a][i].rays[k], b, views[b][j].rays[other]);
    };
    std::array<S, Skeleton<S>::max_groups> swap_gain{};
    for (int k = 0; k < skeleton_->landmark_count(); ++k) {
      const Landmark& mark = skeleton_->landmarks[k];
      if (mark.mirror >= 0) swap_gain[mark.group] += meet(k, mark.mirror).fit - meet(k, k).fit;
    }
    Match<S> match{Picks(views.size(), -1), Points<S>(skeleton_->landmarks.size(), unknown()), 0};
    S seen = 0;
    int agreed = 0;
    for (int k = 0; k < skeleton_->landmark_count(); ++k) {
      const Landmark& mark = skeleton_->landmarks[k];
      const bool swapped = mark.mirror >= 0 && swap_gain[mark.group] > S(0.5);
      const Meeting meeting = meet(k, swapped ? mark.mirror : k);
      seen += meeting.trust;
      match.score += 2 * meeting.fit;
      if (meeting.fit == 0) continue;
      match.points[k] = to_eigen(meeting.point);
      ++agreed;
    }
    const int needed = std::clamp(views.reader.matched() / 2, 3, 8);
    if (agreed < needed || match.score < 2 * least_fit * seen) return std::nullopt;
    match.picks[a] = i;
    match.picks[b] = j;
    const S per_view = match.score / 2;
    for (int v = 0; v < views.size(); ++v) {
      if (match.picks[v] < 0) match.score += per_view * join(match, v);
    }
    return match;
  }

 private:
  static constexpr S tolerance = S(0.12);  // metres between two rays to one landmark
  static constexpr S least_fit = S(0.5);
  static constexpr S reach = S(0.15);           // metres from the points to a further view's rays
  static constexpr S least_parallax = S(0.01);  // the squared sine of the angle between two rays

  struct Meeting {
    Vec3<S> point;
    S trust = 0;
    S fit = 0;  ///< `trust` for rays that meet, falling to 0 at the tolerance
  };

  static Eigen::Vector3<S> unknown() {
    return Eigen::Vector3<S>::Constant(std::numeric_limits<S>::quiet_NaN());
  }

  [[nodiscard]] Meeting meet(int a, const Sighting<S>& p, int b, const Sighting<S>& q) const {
    const Vec3<S> normal = cross(p.direction, q.direction);
    const S parallax = dot(normal, normal);
    if (p.precision == 0 || q.precision == 0 || parallax < least_parallax) return {};
    const Vec3<S> baseline = views_->origin(b) - views_->origin(a);
    const S depth = dot(cross(baseline, q.direction), normal) / parallax;
    const S other_depth = dot(cross(baseline, p.direction), normal) / parallax;
    const Vec3<S> gap = (dot(baseline, normal) / parallax) * normal;
    const S trust = min(views_->trust(p), views_->trust(q));
    const S fit = max(1 - norm(gap) / (tolerance * skeleton_->scale), S(0));
    return {views_->origin(a) + depth * p.direction + S(0.5) * gap, trust,
            depth > 0 && other_depth > 0 ? trust * fit : 0};
  }

  /// Picks a view's nearest free detection, and says from 0 to 1 how near it is.
  S join(Match<S>& match, int v) const {
    const S limit = reach * skeleton_->scale;
    S nearest = limit;
    for (int i = 0; i < (*views_)[v].size(); ++i) {
      if ((*views_)[v][i].taken) continue;
      const S distance = views_->distance(*skeleton_, match.points, v, i, 3 * limit);
      if (distance < nearest) match.picks[v] = i;
      nearest = min(distance, nearest);
    }
    return 1 - square(nearest / limit);
  }

  const Skeleton<S>* skeleton_;
  const CrowdViews<S>* views_;
};

}  // namespace detail

/// Takes free detections for the best matches first, so that none serves two people.
template <class S>
std::vector<Match<S>> match_people(const Skeleton<S>& skeleton, CrowdViews<S>& views) {
  std::vector<std::pair<int, int>> free;
  for (int v = 0; v < views.size(); ++v) {
    for (int i = 0; i < views[v].size(); ++i) {
      if (!views[v][i].taken) free.emplace_back(v, i);
    }
  }
  struct Seed {
    int a, i, b, j;
    S score;
  };
  const detail::CrowdMatcher<S> matcher(skeleton, views);
  std::vector<Seed> seeds;
  for (const auto& [a, i] : free) {
    for (const auto& [b, j] : free) {
      if (b <= a) continue;
      if (const auto match = matcher.seed(a, i, b, j)) seeds.push_back({a, i, b, j, match->score});
    }
  }
  std::vector<Match<S>> matches;
  while (!seeds.empty()) {
    Seed& best = *std::ranges::max_element(seeds, {}, &Seed::score);
    const auto match = matcher.seed(best.a, best.i, best.b, best.j);
    // A seed whose further views have gone to others competes again without them.
    if (match && match->score < S(0.99) * best.score) {
      best.score = match->score;
      continue;
    }
    if (!match) break;
    for (int v = 0; v < views.size(); ++v) {
      if (match->picks[v] >= 0) views[v][match->picks[v]].taken = true;
    }
    matches.push_back(*match);
    std::erase_if(seeds, [&](auto& s) { return views[s.a][s.i].taken || views[s.b][s.j].taken; });
  }
  return matches;
}

}  // namespace hypersample
