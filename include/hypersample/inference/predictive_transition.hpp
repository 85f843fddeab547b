// The default tracker's transition: resample, coast on each sample's own velocity, widen, and now
// and then try a limb somewhere else.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

/// Draws a random limb afresh from the body's prior: a part that has a mirror image, if the body
/// has any, with all that hangs from it. Calls `redrawn(part, rotation)` for each.
template <class S, class Visit>
void redraw_limb(const Skeleton<S>& skeleton, Random& random, Visit redrawn) {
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
    redrawn(i, retract(prior.mean, draw));
  }
}

struct PredictiveOptions {
  float momentum = 0.5F;     ///< the share of the velocity that carries on
  float smoothing = 0.024F;  ///< seconds over which the velocity is averaged
  float agility = 10;        ///< process noise, in units of the prior's `step`
  float surprise = 2.25F;    ///< process noise, in units of the squared move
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
/// `L` is the scalar, or lanes over which a sample's joints are spread.
template <class L, BodySize Size = BodySize{}, int Samples = dynamic>
class PredictiveTransition {
 public:
  using S = ScalarOf<L>;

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
      steps_.resize(groups_for(skeleton.part_count(), width));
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
    // Copies that were solved from one start have stayed copies, to the last bit.
    const auto alike = [&](int a, int b) {
      const Sample& first = previous[ancestors[a]];
      const Sample& second = previous[ancestors[b]];
      return first.log_weight == second.log_weight &&
             first.root.position.mean == second.root.position.mean;
    };
    for (int k = 0; k < count; ++k) {
      const int twin = k == 0 || alike(k, 0) ? 0 : k - 1;
      if (k > 0 && alike(twin, k)) {
        ancestors[k] = ancestors[twin];
        next[k] = next[twin];
        histories[k] = histories[twin];
      } else {
        next[k] = previous[ancestors[k]];
        histories[k] = histories_[1 - current_][ancestors[k]];
        predict(rates, next[k], histories[k]);
      }
    }
    for (int k = 1; k < count; ++k) {
      Random random = step.random.fork(k);
      if (random.uniform<float>() >= options.redraw_chance) continue;
      redraw_limb(skeleton, random, [&](int part, const Quat<S>& rotation) {
        rotation_of(next[k], part) = {rotation, to_eigen(skeleton.parts[part].prior.covariance)};
        auto& trail = histories[k].joints[part / width];
        insert(trail.velocity, part % width, {});
        set_lane(trail.known, part % width, 0);
      });
      next[k].log_weight -= static_cast<S>(options.redraw_penalty);
    }
    interval_before_ = std::exchange(last_interval_, interval);
  }

  /// Takes back the last call, which had an interval.
  void undo() {
    current_ = 1 - current_;
    last_interval_ = interval_before_;
  }

  PredictiveOptions options;

 private:
  static constexpr int width = lane_count<L>;

  template <template <class> class Point, class T>
  struct Trail {
    Point<T> last{};
    Vec3<T> velocity;
    T known{};  // 1 once `last` holds
  };
  struct History {
    void forget(int parts) {
      position = {};
      joints.assign(groups_for(parts, width), {});
    }

    Trail<Vec3, S> position;
    Storage<Trail<Quat, L>, groups_for(Size.parts, width)> joints;
  };
  struct Rates {
    S kept, gain;  // velocity = kept velocity + gain (last move)
    S interval, position_step;
  };

  /// Also sets `steps_`.
  [[nodiscard]] Rates rates_for(const Skeleton<S>& skeleton, S interval) {
    const S noise = static_cast<S>(options.agility) * skeleton.motion.growth(interval);
    for (int i = 0; i < skeleton.part_count(); ++i) {
      insert(steps_[i / width], i % width, noise * skeleton.parts[i].prior.step);
    }
    const S kept = std::exp(-last_interval_ / static_cast<S>(options.smoothing));
    return {kept, last_interval_ > 0 ? (1 - kept) / last_interval_ : 0, interval,
            noise * skeleton.motion.step * square(skeleton.scale)};
  }

  /// Updates a trail, adds to `noise` the surprise of the move, and returns the predicted move.
  template <class TheTrail, class T>
  Vec3<T> coast(const Rates& rates, TheTrail& trail, const decltype(trail.last)& now,
                const Vec3<T>& moved, Sym3<T>& noise) const {
    trail = {now, rates.kept * trail.velocity + rates.gain * trail.known * moved, 1};
    const Vec3<T> move = rates.interval * trail.velocity;
    const Sym3<T> along = Sym3<T>::outer(static_cast<S>(options.surprise) * move, move);
    noise += along + Sym3<T>::isotropic(trace(along) * S(0.25));
    return static_cast<S>(options.momentum) * move;
  }

  template <class Sample>
  [[gnu::flatten, gnu::noinline]] void predict(const Rates& rates, Sample& sample,
                                               History& history) const {
    auto& position = sample.root.position;
    const Vec3<S> here = from_eigen(position.mean);
    Sym3<S> step = Sym3<S>::isotropic(rates.position_step);
    position.mean =
        to_eigen(here + coast(rates, history.position, here, here - history.position.last, step));
    assign(position.covariance, to_sym(position.covariance) + step);
    for (int g = 0; g < steps_.size(); ++g) {
      const int count = std::min(width, sample.parts.size() + 1 - g * width);
      Quat<L> mean = history.joints[g].last;  // spare lanes stay at rest
      for (int lane = 0; lane < count; ++lane) {
        insert(mean, lane, rotation_of(sample, g * width + lane).mean);
      }
      Sym3<L> noise = steps_[g];
      auto& trail = history.joints[g];
      mean = retract(mean, coast(rates, trail, mean, local(trail.last, mean), noise));
      for (int lane = 0; lane < count; ++lane) {
        auto& rotation = rotation_of(sample, g * width + lane);
        rotation.mean = extract(mean, lane);
        assign(rotation.covariance, to_sym(rotation.covariance) + extract(noise, lane));
      }
    }
    sample.log_weight = 0;
  }

  Storage<Sym3<L>, groups_for(Size.parts, width)>
      steps_;  // the joints' process noise over this interval
  std::array<Storage<History, Samples>, 2> histories_;
  int current_ = 0;
  S last_interval_ = 0, interval_before_ = 0;
};

}  // namespace hypersample
