// Places and times one more camera against a rig, and scores the result.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/calibration/overlay.hpp"
#include "hypersample/capture/detail/calibration/rig_fit.hpp"

namespace hypersample::detail::calibration {

/// A way to add a view to a rig.
struct Link {
  const Reel* reel = nullptr;
  int partner = 0;  ///< the rig's view that `match` is with
  LaneMatch match{};
  /// Of the newcomer to the others: on its best person, from 0 to 1; that, grown with the seconds
  /// for which it holds; and on everybody, times how likely such a link is.
  double closeness = 0, support = 0, score = 0;

  /// Detectors that err by 1 to 2 cm give a closeness of 0.6 to 0.3. Unrelated motions reach 0.2,
  /// but only for a second or two.
  [[nodiscard]] bool clear() const { return closeness > 0.4 && fair(); }
  [[nodiscard]] bool fair() const { return support > 0.28; }

  [[nodiscard]] double odds() const {
    return odds_of(reel->reading) * (match.clock.rate == 1 ? 1 : odd_rate_share);
  }
};

/// A rig of so many views is not moved by a newcomer, and is enough to test one.
inline constexpr int settled_views = 4;

/// The newcomer, fitted to its partner alone by the person whom their lanes share.
inline std::optional<PlacedView> place_beside(const PlacedView& partner, const Link& link) {
  const LaneMatch& match = link.match;
  std::vector<PosePair> pairs;
  const auto overlay = overlay_lanes(partner.reel->lanes[match.first],
                                     link.reel->lanes[match.second], match.clock, pairs);
  if (!overlay) return std::nullopt;
  PlacedView view{link.reel, link.reel->lens, match.clock.after(partner.clock)};
  view.camera.rotation = overlay->rotation * partner.camera.rotation;
  view.camera.translation = overlay->rotation * partner.camera.translation + overlay->translation;
  RigFit pair{{partner, view}};
  Gathering gathering(pair.views, 1);
  constexpr int instants = 12;
  for (const PosePair& both : thinned(pairs, instants)) {
    const auto first = partner.film().trails[both.trails[0]].at(both.time);
    const auto second = view.film().trails[both.trails[1]].at(match.clock(both.time));
    if (!first || !second) continue;
    const std::array<Gathering::Member, 2> group{
        {{0, both.trails[0], *first}, {1, both.trails[1], *second}}};
    gathering.add(partner.clock.inverse()(both.time), group);
  }
  pair.adjust_to(gathering.take(instants), 1, 8);
  pair.rescale();
  return pair.views[1].camera.validate() ? std::nullopt : std::optional(pair.views[1]);
}

/// Adds the link's view to `views`, if it can be placed at all, and scores the link.
inline void join(std::vector<PlacedView>& views, Link& link, int instants) {
  const auto view = place_beside(views[link.partner], link);
  if (!view) return;
  const bool settled = views.size() >= settled_views;
  RigFit trial{views};
  if (settled) {
    std::swap(trial.views[link.partner], trial.views[std::min(link.partner, settled_views - 1)]);
    trial.views.resize(settled_views);
  }
  const auto newcomer = static_cast<int>(trial.views.size());
  trial.views.push_back(*view);
  for (const float slack : {2.5F, 1.5F}) {
    trial.adjust_to(trial.gather(newcomer, instants, slack), settled ? newcomer : 0, 4);
  }
  std::map<double, double> closest;  // by instant
  double everybody = 0;
  for (int m = 0; const double closeness : trial.closeness(newcomer)) {
    double& own = closest[trial.bundle.moments[m++].time];
    own = std::max(closeness, own);
    everybody += closeness / instants;
  }
  link.closeness = 0;
  for (const auto& [time, closeness] : closest) link.closeness += closeness / instants;
  const double seconds = Instants(trial.views, newcomer, 0).seconds;
  link.support = link.closeness * std::pow(seconds, 0.25);
  link.score = everybody * std::pow(seconds, 0.4) * link.odds();
  trial.views.back().closeness = link.closeness * link.odds();
  if (settled) return views.push_back(trial.views.back());
  trial.rescale();
  views = std::move(trial.views);
}

}  // namespace hypersample::detail::calibration
