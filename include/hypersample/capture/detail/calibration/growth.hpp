// Grows a rig from one camera, taking the clearest links first.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/calibration/link.hpp"

namespace hypersample::detail::calibration {

class RigGrowth {
 public:
  explicit RigGrowth(Reels& reels) : reels_(&reels), order_(reels.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    sort_by(order_, [&](int view) { return -reels(view).film.activity(); });
  }

  /// The first camera may be the one at fault, so others are tried if little grows from it.
  std::vector<PlacedView> grow() {
    constexpr int most_seeds = 3;
    std::vector<PlacedView> best;
    const auto attempt = [&](const Reel& seed) {
      std::vector<PlacedView> views = grow_from(seed);
      if (worth(views) > worth(best)) best = std::move(views);
    };
    for (const int seed : std::span(order_).first(std::min(most_seeds, reels_->size()))) {
      attempt((*reels_)(seed));
      const auto plain = [](const PlacedView& view) {
        return view.reel->reading == Reading::plain;
      };
      const bool convincing =
          worth(best) > 0.33 * std::max(static_cast<double>(best.size()) - 1, 1.0) &&
          std::ranges::all_of(best, plain);
      if (!convincing) attempt((*reels_)(seed, Reading::swapped));
      if (2 * std::ssize(best) > reels_->size()) break;
    }
    return best;
  }

 private:
  static double worth(std::span<const PlacedView> views) {
    double sum = -1;
    for (const PlacedView& view : views) sum += view.closeness;
    return views.empty() ? sum : sum * odds_of(views[0].reel->reading);
  }

  // A clear link is taken at once. Failing any, the best one is, if it is fair.
  std::vector<PlacedView> grow_from(const Reel& seed) {
    std::vector<PlacedView> views{{&seed, seed.lens, {}}};
    std::vector<Link> best(order_.size());
    std::vector<int> partners_tried(order_.size());
    std::vector<int> waiting = order_;
    std::erase(waiting, seed.view);
    const auto links_clearly = [&](int view) {
      Link& own = best[view];
      int& tried = partners_tried[view];
      while (tried < std::ssize(views) && !(tried < 2 ? own.clear() : own.fair()))
        search(views, view, tried++, own);
      return own.clear();
    };
    while (!waiting.empty()) {
      auto next = std::ranges::find_if(waiting, links_clearly);
      if (next == waiting.end()) {
        next = std::ranges::max_element(waiting, {}, [&](int view) { return best[view].support; });
      }
      if (!best[*next].fair()) break;
      join(views, best[*next], 40);
      waiting.erase(next);
    }
    return views;
  }

  // The rare readings are tried against the first partner only.
  void search(const std::vector<PlacedView>& views, int view, int partner, Link& best) {
    for (const Reading reading : {Reading::plain, Reading::swapped, Reading::mirrored}) {
      const bool settled = partner > 0 || (best.clear() && best.reel->reading == Reading::plain);
      if (reading != Reading::plain && settled) return;
      const Reel& reel = (*reels_)(view, reading);
      for (const LaneMatch& match : LagSearch::between(views[partner].reel->lanes, reel.lanes)) {
        Link link{&reel, partner, match};
        std::vector<PlacedView> trial = views;
        join(trial, link, 16);
        if (link.score > best.score) best = link;
      }
    }
  }

  Reels* reels_;
  std::vector<int> order_;  // the liveliest view first
};

}  // namespace hypersample::detail::calibration
