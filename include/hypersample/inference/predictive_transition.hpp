// The default tracker's transition: resample, coast on each sample's own velocity, widen, and now
// and then try a limb somewhere else.
#pragma once

#include <array>
#include <span>

#include "hypersample/inference/resampling.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/proposal/gauss_newton.hpp"

namespace hypersample {

/// Draws a random limb afresh from the body's prior: a part that has a mirror image, if the body
/// has any, with all that hangs from it. Calls `redrawn(part)` for each.
template <class Sample, class S, class Visit>
void redraw_limb(const Skeleton<S>& skeleton, Sample& sample, Random& random, Visit redrawn) {
  const auto& parts = skeleton.parts;
  if (parts.size() < 2) return;
  int first = 0;
  for (int tries = 0; tries < 8 && parts[first].mirror < 0; ++tries) {
    first = 1 + random.below(skeleton.part_count() - 1);
  }
  for (int i = first; i < skeleton.part_count(); ++i) {
    int ancestor = i;
    while (ancestor > first) ancestor = parts[ancestor].parent;
    if (ancestor != first) continue;
    const JointPrior<S>& prior = parts[i].prior;
    const Vec3<S> draw = Cholesky3<S>(prior.covariance).colour(random.normal3<S>());
    rotation_of(sample, i).mean = retract(prior.mean, draw);
    rotation_of(sample, i).covariance = to_eigen(prior.covariance);
    redrawn(i);
  }
}

struct PredictiveOptions {
  float momentum = 0.8F;     ///< the share of the velocity that carries on
  float smoothing = 0.024F;  ///< seconds over which the velocity is averaged
  float agility = 9;         ///< process noise, in units of the prior's `step`
  float surprise = 1;        ///< process noise, in units of the squared move
  float survival = 0.5;      ///< the rate that resampling anneals to
  float redraw_chance = 0.3F;
  float redraw_penalty = 5;  ///< taken from the log weight of a sample with a redrawn limb

  [[nodiscard]] Error validate() const {
    const bool good = momentum >= 0 && momentum <= 1 && smoothing > 0 && agility > 0 &&
                      surprise >= 0 && survival > 0 && survival <= 1 && redraw_chance >= 0 &&
                      redraw_chance <= 1 && redraw_penalty >= 0;
    return good ? Error{} : Error{"a transition option is out of range"};
  }
};

/// Sample 0 is always the plain prediction of the best. A step with no interval is a fresh start:
/// it keeps the samples and forgets their velocities.
template <class S, BodySize Size = BodySize{}, int Samples = dynamic>
class PredictiveTransition {
 public:
  explicit PredictiveTransition(const PredictiveOptions& settings = {}) : options(settings) {}

  template <HasGaussianJoints Sample>
  void operator()(const Skeleton<S>& skeleton, std::span<const Sample> previous,
                  std::span<Sample> next, std::span<int> ancestors, const Step& step) {
    const int count = static_cast<int>(next.size());
    const auto interval = static_cast<S>(step.interval);
    if (!(interval > 0)) {
      for (auto& histories : histories_) {
        histories.resize(count);
        for (History& history : histories) history.forget(skeleton.part_count());
      }
      for (int k = 0; k < count; ++k) next[k] = previous[ancestors[k] = k];
      last_interval_ = 0;
      return;
    }
    ancestors[0] = heaviest(previous);
    if (count > 1) {
      const S beta = annealing_exponent(previous, static_cast<S>(options.survival));
      resample(previous, beta, ancestors.subspan(1), step.random.fork(count));
    }
    current_ = 1 - current_;
    auto& histories = histories_[current_];
    const Rates rates = rates_for(skeleton, interval);
    for (int k = 0; k < count; ++k) {
      const int twin = k == 0 || ancestors[k] == ancestors[0] ? 0 : k - 1;
      if (k > 0 && ancestors[twin] == ancestors[k]) {
        next[k] = next[twin];
        histories[k] = histories[twin];
      } else {
        next[k] = previous[ancestors[k]];
        histories[k] = histories_[1 - current_][ancestors[k]];
        predict(skeleton, rates, next[k], histories[k]);
      }
    }
    for (int k = 1; k < count; ++k) {
      Random random = step.random.fork(k);
      if (random.uniform<float>() >= options.redraw_chance) continue;
      redraw_limb(skeleton, next[k], random, [&](int part) { histories[k].joints[part] = {}; });
      next[k].log_weight -= static_cast<S>(options.redraw_penalty);
    }
    last_interval_ = interval;
  }

  PredictiveOptions options;

 private:
  template <class Point>
  struct Trail {
    Point last{};
    Vec3<S> velocity;
    bool has_last = false;
  };
  struct History {
    void forget(int parts) {
      position = {};
      joints.assign(parts, {});
    }

    Trail<Vec3<S>> position;
    Storage<Trail<Quat<S>>, Size.parts> joints;
  };
  struct Rates {
    S kept, gain;  // velocity = kept velocity + gain (last move)
    S interval, noise;
  };

  [[nodiscard]] Rates rates_for(const Skeleton<S>& skeleton, S interval) const {
    const S kept = std::exp(-last_interval_ / static_cast<S>(options.smoothing));
    return {kept, last_interval_ > 0 ? (1 - kept) / last_interval_ : 0, interval,
            static_cast<S>(options.agility) * skeleton.motion.growth(interval)};
  }

  template <class Sample>
  void predict(const Skeleton<S>& skeleton, const Rates& rates, Sample& sample,
               History& history) const {
    // Updates a trail and the covariance, and returns the predicted move.
    const auto coast = [&](auto& trail, const auto& now, const Vec3<S>& moved, const Sym3<S>& step,
                           Eigen::Matrix3<S>& covariance) {
      if (trail.has_last) trail.velocity = rates.kept * trail.velocity + rates.gain * moved;
      trail.last = now;
      trail.has_last = true;
      const Vec3<S> move = rates.interval * trail.velocity;
      const Sym3<S> along = Sym3<S>::outer(static_cast<S>(options.surprise) * move, move);
      covariance += to_eigen(rates.noise * step + along + Sym3<S>::isotropic(trace(along) / 4));
      return static_cast<S>(options.momentum) * move;
    };
    auto& position = sample.root.position;
    const Vec3<S> here = from_eigen(position.mean);
    const Sym3<S> step = Sym3<S>::isotropic(skeleton.motion.step * square(skeleton.scale));
    position.mean += to_eigen(
        coast(history.position, here, here - history.position.last, step, position.covariance));
    for (int i = 0; i < skeleton.part_count(); ++i) {
      auto& [mean, covariance] = rotation_of(sample, i);
      auto& trail = history.joints[i];
      mean = retract(mean, coast(trail, mean, local(trail.last, mean), skeleton.parts[i].prior.step,
                                 covariance));
    }
    sample.log_weight = 0;
  }

  std::array<Storage<History, Samples>, 2> histories_;
  int current_ = 0;
  S last_interval_ = 0;
};

}  // namespace hypersample
