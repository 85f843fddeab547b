// The transition of a search for a pose in one frame. Each round makes new trials from a prior over
// poses, or from earlier trials.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <span>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/inference/transition.hpp"

namespace hypersample {

/// Where the middle of a body is, and which way it faces in radians.
template <class S>
struct Place {
  Vec3<S> centre;
  S heading = 0;
};

/// Which of a round's trials on one leader a sample is.
struct Variation {
  int pass = 0;    ///< counts the rounds of limbs
  int leader = 0;  ///< counts this round's
  int trial = 0, trials = 1;
  Random random;  ///< the round's
};

/// What a search knows of poses before it looks. Each call leaves a prior log weight in the sample.
///   lay(skeleton, place, posture, sample)  writes one of its postures
///   vary(skeleton, variation, sample)      gives a solved sample other limbs
///   renew(skeleton, freed, sample)         readies a solved sample for another solve: if `freed`,
///                                          around its own pose
template <class Prior, class Sample, class S = typename Sample::Scalar>
concept PosePriorFor =
    requires(Prior& prior, const Skeleton<S>& skeleton, const Place<S>& place, Sample& sample) {
      prior.lay(skeleton, place, 0, sample);
      prior.vary(skeleton, Variation{}, sample);
      prior.renew(skeleton, true, sample);
    };

template <class S>
struct Round {
  enum class Kind : std::uint8_t {
    postures,  ///< the prior's first `trials`, at each of the places and at so many `headings`
    limbs,     ///< `trials` variations of each leader
    again,     ///< each leader, back at its prior
    freed,     ///< each leader, around its own pose
  };

  Kind kind = Kind::postures;
  std::span<const Place<S>> places{};
  int headings = 1;
  std::span<const int> leaders{};  ///< samples of the last round
  int trials = 1;
  int pass = 0;        ///< see `Variation`
  bool keeps = false;  ///< whether the earlier trials stay in the set
};

template <class Sample, PosePriorFor<Sample> Prior>
struct SearchRounds {
  using S = typename Sample::Scalar;
  using Kind = typename Round<S>::Kind;

  explicit SearchRounds(const Prior& poses) : prior(poses) {}

  Prior prior;
  Round<S> round;
  S log_evidence = 0;  ///< by which the weights of the earlier trials have been divided

  [[nodiscard]] Plan plan(std::span<const Sample> previous) const {
    const int settled = round.keeps ? static_cast<int>(previous.size()) : 0;
    const auto groups = round.places.size() * round.headings + round.leaders.size();
    return {settled + static_cast<int>(groups) * round.trials, settled};
  }

  void operator()(const Skeleton<S>& skeleton, std::span<const Sample> previous,
                  std::span<Sample> next, std::span<int> ancestors, const Step& step) {
    const auto [size, settled] = plan(previous);
    for (int k = 0; k < size; ++k) {
      if (k < settled) {
        next[k] = previous[ancestors[k] = k];
        continue;
      }
      const int group = (k - settled) / round.trials;
      const int trial = (k - settled) % round.trials;
      ancestors[k] = round.kind == Kind::postures ? -1 : round.leaders[group];
      if (ancestors[k] >= 0) next[k] = previous[ancestors[k]];
      if (round.kind == Kind::postures) {
        prior.lay(skeleton, place_of(group), trial, next[k]);
      } else if (round.kind == Kind::limbs) {
        prior.vary(skeleton, {round.pass, group, trial, round.trials, step.random}, next[k]);
      } else {
        prior.renew(skeleton, round.kind == Kind::freed, next[k]);
      }
      if (round.keeps) next[k].log_weight -= log_evidence;
    }
  }

 private:
  [[nodiscard]] Place<S> place_of(int group) const {
    const auto [centre, heading] = round.places[group / round.headings];
    const auto turn = static_cast<S>(group % round.headings);
    return {centre, heading + 2 * std::numbers::pi_v<S> * turn / static_cast<S>(round.headings)};
  }
};

}  // namespace hypersample
