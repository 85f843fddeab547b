// Everybody in one image, for a pose network that reads one person at a time and is drawn to the
// most prominent.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <vector>

#include "hypersample/image/pose_network.hpp"
#include "hypersample/math/detail/network.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample {

/// Where something other than the network suspects an upright person.
struct Suspect {
  Region region;
  float log_odds = 0;
};

namespace detail {

/// The share of the strip where a region's person stands that the likely ones of `others` cover.
inline float share_covered(const Region& region, std::span<const Sight> others) {
  constexpr int across = 5, down = 20;
  float covered = 0;
  for (int k = 0; k < across * down; ++k) {
    const Vec2<float> cell = cast<float>(Vec2<int>{k % across, k / across});
    const Vec2<float> pixel = region.to_pixel({0.45F + 0.025F * cell.x, 0.2F + 0.032F * cell.y});
    const auto covers = [&](const Sight& other) {
      return other.presence > 0 && !other.mask.empty() && other.mask.log_odds(pixel) > 0;
    };
    if (std::ranges::any_of(others, covers)) ++covered;
  }
  return covered / (across * down);
}

inline bool same_person(const Region& a, const Region& b) {
  return a.distance(b) < 0.07F && abs(std::log(a.side / b.side)) < 0.25F;
}

/// Each run of the mask's pixels in a row becomes a blend of the colours at its ends.
inline void paint_out(const SoftMask& mask, BasicImage<Rgb>& image) {
  constexpr float fringe = -1.5F;  // log odds
  const auto covers = [&](int x, int y) {
    return x < image.width && mask.log_odds(cast<float>(Vec2<int>{x, y})) > fringe;
  };
  const auto within = [](float pixel, int size) {
    return static_cast<int>(std::clamp(pixel, 0.0F, static_cast<float>(size)));
  };
  if (mask.empty()) return;
  const int right = within(mask.far_corner().x, image.width);
  const int bottom = within(mask.far_corner().y, image.height);
  for (int y = within(mask.corner.y, image.height); y < bottom; ++y) {
    Rgb* row = &image.pixels[static_cast<std::size_t>(y) * image.width];
    for (int x = within(mask.corner.x, image.width); x < right; ++x) {
      const int first = x;
      while (covers(x, y)) ++x;
      const Rgb from = row[std::max(first - 2, 0)];
      const Rgb to = row[std::min(x + 1, image.width - 1)];
      for (int k = 0; k < 3 * (x - first); ++k) {
        const int rise = (to[k % 3] - from[k % 3]) * (k / 3 + 1) / (x - first + 1);
        row[first + k / 3][k % 3] = static_cast<std::uint8_t>(from[k % 3] + rise);
      }
    }
  }
}

/// Gathers the people of one image, a round of searches at a time.
template <PoseNetwork Network>
class Roundup {
 public:
  Roundup(Network& network, const ImageView<Rgb>& image) : network_(network) {
    rest_.assign(image);
  }

  /// The image, less those who are painted out.
  [[nodiscard]] ImageView<Rgb> rest() const { return rest_.view(); }

  void ask_network(int halvings) {
    std::vector<Region> guesses = propose_people(network_, rest(), halvings);
    std::erase_if(guesses, [&](const Region& guess) { return known(guess, found_); });
    for (Sight& sight : look_around(network_, rest(), guesses)) note(std::move(sight), unseconded);
  }

  /// With blinkers, the network stays on the suspect. Without, it sees outstretched limbs, and
  /// anybody whom the suspect is only a part of.
  void examine(const Suspect& suspect) {
    constexpr float blinkers = 0.32F;  // of a region's side: 0.8 m
    constexpr float astray = 0.15F;    // likewise
    const float prior = suspect.log_odds - hiding * share_covered(suspect.region, found_);
    if (prior < -4 || known(suspect.region, people)) return;
    Region narrow = suspect.region;
    narrow.breadth = blinkers;
    Sight sight = look_at(network_, rest(), narrow, 0);
    if (sight.empty() || log_odds(sight) + suspect.log_odds < -1) return;
    Sight open = look_at(network_, rest(), sight.region);
    if (!open.empty() && !same_person(open.region, sight.region)) {
      note(std::move(open), unseconded);
    } else if (clarity(open) > clarity(sight)) {
      sight = std::move(open);
    }
    if (suspect.region.distance(sight.region) < astray) note(std::move(sight), suspect.log_odds);
  }

  /// Moves the likely ones of this round to `people`, and says whether there were any.
  bool admit(float least_score) {
    sort_by(found_, [](const Sight& sight) { return -sight.presence; });
    for (Sight& sight : found_) {
      const float covered = share_covered(sight.region, std::span(people).subspan(painted_));
      sight.presence = logistic(sight.presence - hiding * covered);
      if (sight.presence < least_score || known(sight.region, people)) continue;
      people.push_back(std::move(sight));
    }
    found_.clear();
    return people.size() > painted_;
  }

  void paint_out_people() {
    for (; painted_ < people.size(); ++painted_) paint_out(people[painted_].mask, rest_);
  }

  std::vector<Sight> people;

 private:
  static constexpr float hiding = 5;  // log odds that it costs to be wholly on somebody else
  static constexpr float unseconded = -4.5F;  // log odds of whom only the network suspects

  static bool known(const Region& region, std::span<const Sight> among) {
    return std::ranges::any_of(among, [&](const Sight& other) {
      return other.presence > 0 && same_person(other.region, region);
    });
  }

  [[nodiscard]] float clarity(const Sight& sight) const { return sight.clarity(network_.layout()); }

  [[nodiscard]] float log_odds(const Sight& sight) const {
    const float presence = std::clamp(sight.presence, 0.02F, 0.98F);
    return 15 * (clarity(sight) - Sight::clutter) + 0.5F * std::log(presence / (1 - presence));
  }

  void note(Sight sight, float prior) {
    sight.presence = log_odds(sight) + prior;
    found_.push_back(std::move(sight));
  }

  Network& network_;
  BasicImage<Rgb> rest_;
  std::vector<Sight> found_;  // in this round, with log odds for their presence
  std::size_t painted_ = 0;
};

}  // namespace detail

/// The people whose `presence`, which weighs all opinions, is `least_score` or more; the surest
/// first. `suspect(image)` gives a vector of `Suspect`s, beside those of the network's own
/// detector. In a crowd, those who are found are painted out, and the search goes on behind them.
template <PoseNetwork Network, std::invocable<ImageView<Rgb>> Suspects>
std::vector<Sight> find_everybody(Network& network, const ImageView<Rgb>& image, Suspects suspect,
                                  float least_score = 0.5F) {
  constexpr int rounds = 3;
  if (image.empty()) return {};
  detail::Roundup roundup(network, image);
  roundup.ask_network(0);
  for (int round = 0; round < rounds; ++round) {
    if (round < 2) roundup.ask_network(round + 1);
    for (const Suspect& one : suspect(roundup.rest())) roundup.examine(one);
    if (!roundup.admit(least_score) || roundup.people.size() < 2) break;
    roundup.paint_out_people();
  }
  sort_by(roundup.people, [](const Sight& sight) { return -sight.presence; });
  return std::move(roundup.people);
}

}  // namespace hypersample
