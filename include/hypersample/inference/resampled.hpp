// The transition of a filter: annealed resampling, then a motion model (Daubney et al., section
// 5.1).
#pragma once

#include <cmath>
#include <span>

#include "hypersample/density/density.hpp"
#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/inference/transition.hpp"

namespace hypersample {

struct AnnealingOptions {
  double survival = 0.5;  ///< the effective share of samples that one resampling keeps
  /// If positive, `survival` is kept over this many seconds instead, whatever the frame rate.
  double period = 0;
  double greatest_exponent = 1;  ///< above one, flat weights are sharpened to reach `survival`

  [[nodiscard]] Error validate() const {
    const bool is_rate = survival > 0 && survival <= 1;
    if (!is_rate) return {"the survival rate is not above 0 and at most 1"};
    if (!(period >= 0)) return {"the survival period is negative"};
    const bool good = greatest_exponent > 0 && greatest_exponent <= 1e6;
    return good ? Error{} : Error{"the greatest annealing exponent is not from 0 to a million"};
  }

  /// The power to which these samples' weights are raised before a step of `interval` seconds.
  template <class Sample>
  [[nodiscard]] auto exponent(std::span<const Sample> samples, double interval) const {
    using S = typename Sample::Scalar;
    const double target = period > 0 ? std::pow(survival, interval / period) : survival;
    return annealing_exponent(samples, static_cast<S>(target), static_cast<S>(greatest_exponent));
  }
};

/// `motion.prepare(model, step)` is called once per step, then `motion(sample, random)` on each new
/// sample. The new weights are equal.
template <class Motion>
struct Resampled {
  AnnealingOptions annealing;
  Motion motion;

  template <class Model, class Sample>
  void operator()(const Model& model, std::span<const Sample> previous, std::span<Sample> next,
                  std::span<int> ancestors, const Step& step) {
    using S = typename Sample::Scalar;
    resample(previous, annealing.exponent(previous, step.interval), ancestors, step.random.fork(0));
    motion.prepare(model, step);
    const S log_weight = -std::log(static_cast<S>(next.size()));
    const Random streams = step.random.fork(1);
    for (std::size_t i = 0; i < next.size(); ++i) {
      Random random = streams.fork(i);
      next[i] = previous[ancestors[i]];
      next[i].log_weight = log_weight;
      motion(next[i], random);
    }
  }
};

/// A motion for a root that is a point of `RootSpace`, with the same noise on every node.
template <StateSpace RootSpace, StateSpace PartSpace>
class BrownianMotion {
 public:
  /// The covariances are those gained in one second.
  // NOLINTNEXTLINE(*-pass-by-value): Eigen's fixed sizes go by reference
  BrownianMotion(const Covariance<RootSpace>& root_rate, const Covariance<PartSpace>& part_rate)
      : root_rate_(root_rate), part_rate_(part_rate) {}

  template <class Model>
  void prepare(const Model& /*model*/, const Step& step) {
    const auto seconds = static_cast<typename PartSpace::Scalar>(step.interval);
    root_ = Noise<RootSpace>(seconds * root_rate_);
    part_ = Noise<PartSpace>(seconds * part_rate_);
  }

  template <class Sample>
  void operator()(Sample& sample, Random& random) const {
    sample.root = RootSpace::retract(sample.root, root_.draw(random));
    for (auto& density : sample.parts) density.diffuse(part_, random);
  }

 private:
  Covariance<RootSpace> root_rate_;
  Covariance<PartSpace> part_rate_;
  Noise<RootSpace> root_;
  Noise<PartSpace> part_;
};

}  // namespace hypersample
