// The default tracker's transition: the hypotheses that differ and are still plausible coast on
// their own velocities, and the remaining samples challenge the best one.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>

#include "hypersample/inference/detail/challengers.hpp"
#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

struct PredictiveOptions {
  float momentum = 0.5F;           ///< the share of the velocity that carries on
  float smoothing = 0.024F;        ///< seconds over which the velocity is averaged
  float agility = 10;              ///< process noise, in units of the prior's `step`
  float surprise = 2.25F;          ///< process noise, in units of the squared move
  float challenge_chance = 0.75F;  ///< that a spare sample tries another reading of the best
  float handicap = 4;    ///< in log weight: what any other hypothesis must gain on the best
  float memory = 0.05F;  ///< seconds over which those gains add up
  int components = 2;    ///< into which a mixture's prediction is split

  [[nodiscard]] Error validate() const {
    const bool good = momentum >= 0 && momentum <= 1 && smoothing > 0 && agility > 0 &&
                      surprise >= 0 && challenge_chance >= 0 && challenge_chance <= 1 &&
                      handicap >= 0 && memory > 0 && components > 0;
    return good ? Error{} : Error{"a transition option is out of range"};
  }
};

/// Sample 0 is always the plain prediction of the best. A step with no interval is a fresh start:
/// it keeps the samples and forgets their velocities.
/// Of a mixture it carries on the heaviest component.
/// `L` is the scalar, or lanes over which a sample's joints are spread.
template <class L, BodySize Size = BodySize{}, int Samples = dynamic>
class PredictiveTransition {
 public:
  using S = ScalarOf<L>;

  explicit PredictiveTransition(const PredictiveOptions& settings = {}) : options(settings) {}

  template <HasFreeRoot Sample>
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
    const int kept = survivors(previous, ancestors);
    current_ = 1 - current_;
    auto& histories = histories_[current_];
    const Rates rates = rates_for(skeleton, interval);
    const auto handicap = static_cast<S>(options.handicap);
    const S remembered = std::exp(-interval / static_cast<S>(options.memory));
    for (int k = 0; k < kept; ++k) {
      next[k] = previous[ancestors[k]];
      histories[k] = histories_[1 - current_][ancestors[k]];
      as_gaussians(next[k], [&](auto& sample) { predict(rates, sample, histories[k]); });
      const S behind = next[k].log_weight - previous[ancestors[0]].log_weight;
      next[k].log_weight = k == 0 ? 0 : remembered * (behind + handicap) - handicap;
    }
    for (int k = kept; k < count; ++k) {
      ancestors[k] = ancestors[0];
      next[k] = next[0];
      histories[k] = histories[0];
      Random random = step.random.fork(k);
      if (skeleton.part_count() < 2 || random.uniform<float>() >= options.challenge_chance)
        continue;
      as_gaussians(next[k],
                   [&](auto& sample) { challenge(skeleton, random, sample, histories[k]); });
      next[k].log_weight = -handicap;
    }
    for (int k = 0; k < count; ++k) {
      histories[k].head_start = next[k].log_weight;
      Random random = step.random.fork(count + k);
      for (auto& density : next[k].parts) renew_components(density, options.components, random);
    }
    interval_before_ = std::exchange(last_interval_, interval);
  }

  /// Lists the samples that the next step carries on, heaviest first, and returns their number: the
  /// best of each mode that is not far behind, leaving room for challengers.
  template <HasFreeRoot Sample>
  int survivors(std::span<const Sample> samples, std::span<int> list) const {
    constexpr S hopeless = 40;  // in log weight
    const int count = static_cast<int>(samples.size());
    list[0] = heaviest(samples);
    int kept = 1;
    for (; kept <= (count - 1) * 2 / 3; ++kept) {
      S best = samples[list[0]].log_weight - hopeless;
      list[kept] = -1;
      for (int k = 0; k < count; ++k) {
        const auto has_mode = [&](int other) { return same_mode(samples[k], samples[other]); };
        if (!(samples[k].log_weight > best) || std::ranges::any_of(list.first(kept), has_mode)) {
          continue;
        }
        best = samples[k].log_weight;
        list[kept] = k;
      }
      if (list[kept] < 0) break;
    }
    return kept;
  }

  /// The log weight that a sample had before the last step's evidence.
  [[nodiscard]] S head_start(int sample) const { return histories_[current_][sample].head_start; }

  /// Takes back the last call, which had an interval.
  void undo() {
    current_ = 1 - current_;
    last_interval_ = interval_before_;
  }

  PredictiveOptions options;
  /// A camera's position, from which challengers try a limb's other depth.
  std::optional<Vec3<S>> viewpoint;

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
      head_start = 0;
      joints.assign(groups_for(parts, width), {});
    }

    S head_start = 0;
    Trail<Vec3, S> position;
    Storage<Trail<Quat, L>, groups_for(Size.parts, width)> joints;
  };
  struct Rates {
    S kept, gain;  // velocity = kept velocity + gain (last move)
    S interval, position_step;
  };

  template <class Sample, class Edit>
  void as_gaussians(Sample& sample, Edit edit) {
    if constexpr (HasGaussianJoints<Sample>) {
      edit(sample);
    } else {
      auto&& gaussians = gaussians_.take();
      convert_sample(sample, gaussians);
      edit(gaussians);
      convert_sample(gaussians, sample);
    }
  }

  template <class Sample>
  static bool same_mode(const Sample& a, const Sample& b) {
    constexpr S least_cosine = S(0.9888);           // of half of 0.3 rad
    if (a.log_weight == b.log_weight) return true;  // unchallenged copies, to the last bit
    for (int i = 0; i <= a.parts.size(); ++i) {
      if (abs(dot(centre_of(a, i), centre_of(b, i))) < least_cosine) return false;
    }
    return true;
  }

  template <class Sample>
  [[gnu::noinline]] void challenge(const Skeleton<S>& skeleton, Random& random, Sample& sample,
                                   History& history) const {
    const auto rotation = [&](int part) -> Quat<S>& { return rotation_of(sample, part).mean; };
    const auto forget = [&](int part) {
      auto& trail = history.joints[part / width];
      insert(trail.velocity, part % width, {});
      set_lane(trail.known, part % width, 0);
    };
    const int part = random_limb_part(skeleton, random);
    const int top = top_of_limb(skeleton, part);
    const auto kind = random.uniform<float>();
    if (kind < 0.1F && skeleton.parts[top].mirror > 0) {
      exchange_sides(skeleton, top, rotation);
      each_below(skeleton, skeleton.parts[top].mirror, forget);
      each_below(skeleton, top, forget);
    } else if (kind < 0.55F && viewpoint) {
      const Vec3<S> sight = normalised(from_eigen(sample.root.position.mean) - *viewpoint);
      reverse_depth(skeleton, top, sight, 1 + random.below(3), rotation);
      each_below(skeleton, top, forget);
    } else {
      redraw(skeleton, part, random, rotation);
      each_below(skeleton, part, [&](int i) {
        assign(rotation_of(sample, i).covariance, skeleton.parts[i].prior.covariance);
        forget(i);
      });
    }
  }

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
  }

  Storage<Sym3<L>, groups_for(Size.parts, width)>
      steps_;  // the joints' process noise over this interval
  std::array<Storage<History, Samples>, 2> histories_;
  [[no_unique_address]] Scratch<JointSample<S, Size>> gaussians_;
  int current_ = 0;
  S last_interval_ = 0, interval_before_ = 0;
};

}  // namespace hypersample
