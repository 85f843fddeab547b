// Puts all of a scene's cameras on one timeline.
#pragma once

#include <algorithm>
#include <vector>

#include "hypersample/capture/clock_search.hpp"
#include "hypersample/capture/detail/diagnosis/scene.hpp"

namespace hypersample::detail {

/// Places one camera after another, each against those before it, so none needs to see all.
class Timeline {
 public:
  /// `order` starts with the camera whose clock is the timeline's.
  Timeline(Scene& scene, std::vector<int> order)
      : clocks(scene.size()), scene_(&scene), held_(scene.size()) {
    placed = {order[0]};
    order.erase(order.begin());
    // One that shares nothing with those placed so far gets a second chance.
    for (int round = 0; round < 2 && (round == 0 || placed.size() > 1); ++round)
      std::erase_if(order, [&](int view) { return place(view); });
  }

  /// The camera whose clock most others share. Among equals it is the one with the most frames to
  /// a second, since frames are lost and never gained, and then the first.
  [[nodiscard]] int leader() const {
    const double last = scene_->frames(placed[0]);
    const auto frame = [&](int view, double instant) {
      return clocks[view].frame_at(instant).value_or(instant);
    };
    const auto following = [&](int view) {
      return std::ranges::count_if(placed, [&](int other) {
        const auto apart = [&](double instant) {
          return std::abs(frame(view, instant) - frame(other, instant));
        };
        return std::max({apart(0), apart(last / 2), apart(last)}) < 0.3;
      });
    };
    const auto gained = [&](int view) {
      const Clock& own = clocks[view];
      return std::round((own.rate - 1) * last - (own.skips.empty() ? 0 : own.skips.back().lost));
    };
    return std::ranges::max(
        placed, {}, [&](int view) { return std::tuple(following(view), gained(view), -view); });
  }

  std::vector<Clock> clocks;
  std::vector<int> placed;

 private:
  struct Held {
    int instant = -1;
    Outlines people;
  };

  const Outlines& people(int view, int instant) {
    constexpr int most = 2039;  // a prime, so that every few frames of two minutes fit
    held_[view].resize(std::min(most, std::max(scene_->frames(view), 1)));
    Held& own = held_[view][instant % held_[view].size()];
    if (own.instant != instant) own = {instant, scene_->people(view, instant, clocks[view])};
    return own.people;
  }

  bool place(int view) {
    constexpr std::size_t partners = 2;
    constexpr std::size_t most_people = 4;
    std::vector<Vec3<float>> baselines;
    int instants = 0;
    for (const int other : placed) {
      baselines.push_back(scene_->baseline(view, other));
      instants =
          std::max(static_cast<int>(clocks[other].instant_of(scene_->frames(other))), instants);
    }
    const auto cost = [&](int instant, int frame) {
      const Outlines& own = people(view, frame);
      float product = 1;
      std::size_t count = 0;
      for (std::size_t i = 0; i < placed.size() && count < partners && !own.empty(); ++i) {
        const Outlines& others = people(placed[i], instant);
        // Each of several people counts, but one who matches nobody says little.
        float sum = 0;
        float known = 0;
        for (std::size_t k = 0; k < std::min(own.size(), most_people); ++k) {
          const float unlike = scene_->partner(own[k], others, baselines[i]).second;
          if (std::isnan(unlike)) continue;
          sum += 1 / unlike;
          ++known;
        }
        if (known == 0) continue;
        product *= std::min(known, static_cast<float>(others.size())) / sum;
        ++count;
      }
      return count == 0 ? NAN : count == 1 ? product : std::sqrt(product);
    };
    const ClockFit fit =
        find_clock({.cost = cost,
                    .shows = [&](int frame) { return !people(view, frame).empty(); },
                    .instants = instants,
                    .frames = scene_->frames(view),
                    .rate = scene_->rate(),
                    .good_cost = square(0.8 * alike_misfit)});
    const bool alike = fit.cost < square(alike_misfit);
    if (!alike || !fit.clock.is_identity() || placed.size() >= partners) held_[view] = {};
    if (!alike) return false;
    clocks[view] = fit.clock;
    placed.push_back(view);
    return true;
  }

  Scene* scene_;
  std::vector<std::vector<Held>> held_;
};

/// `order` has the cameras that are likeliest to be right first. True if any clock changes.
inline bool set_clocks(Scene& scene, std::vector<int> order) {
  const auto led_by = [&](int view) {
    std::vector<int> own = order;
    const auto place = std::ranges::find(own, view);
    std::rotate(own.begin(), place, place + 1);
    return Timeline(scene, own);
  };
  Timeline timeline = led_by(order[0]);
  for (std::size_t i = 1;
       i + 1 < std::min<std::size_t>(order.size(), 4) && timeline.placed.size() < 2; ++i)
    timeline = led_by(order[i]);
  if (std::ranges::all_of(timeline.clocks, &Clock::is_identity)) return false;
  if (const int leader = timeline.leader(); leader != timeline.placed[0]) {
    if (Timeline other = led_by(leader); other.placed.size() >= timeline.placed.size())
      timeline = std::move(other);
  }
  for (const int view : order)
    scene.change(view, [&](CameraCorrection& own) { own.set_clock(timeline.clocks[view]); });
  return true;
}

}  // namespace hypersample::detail
