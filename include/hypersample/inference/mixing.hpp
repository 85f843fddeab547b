// The transition of a switching filter, whose root is the index of a mode or an expert.
#pragma once

#include <algorithm>
#include <concepts>
#include <span>

#include "hypersample/density/detail/as_gaussians.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/math/storage.hpp"

namespace hypersample {

/// `log_switch(from, mode)` is the log weight of going from a previous sample to a mode.
/// `predict(sample, step)` carries a new sample's densities forward under its own mode.
template <class Model, class Sample>
concept SwitchingModel = requires(const Model& model, Sample& sample, const Step& step) {
  { model.log_switch(sample, 0) } -> std::convertible_to<typename Sample::Scalar>;
  model.predict(sample, step);
};

/// Sample i becomes mode i, with the moments of all previous samples weighted by their chance of
/// leading to it: the interacting multiple model filter. Its ancestor is the likeliest of them. A
/// mixture that has the room keeps a component for each.
template <class S, int Modes = dynamic>
class Mixing {
 public:
  template <class Sample, SwitchingModel<Sample> Model>
  void operator()(const Model& model, std::span<const Sample> previous, std::span<Sample> next,
                  std::span<int> ancestors, const Step& step) {
    log_shares_.resize(static_cast<int>(next.size()));
    for (int mode = 0; mode < log_shares_.size(); ++mode) {
      auto& shares = log_shares_[mode];
      shares.clear();
      for (const Sample& from : previous) {
        shares.push_back(from.log_weight + model.log_switch(from, mode));
      }
      const S log_weight = normalise_log_weights(shares);
      ancestors[mode] = static_cast<int>(std::ranges::max_element(shares) - shares.begin());

      Sample& sample = next[mode];
      sample = previous[ancestors[mode]];
      sample.root = mode;
      sample.log_weight = log_weight;
      shares_ = shares;
      for (S& share : shares_) share = std::exp(share);
      for (int node = 0; node < sample.parts.size(); ++node) {
        mix(previous, node, sample.parts[node]);
      }
      model.predict(sample, step);
    }
  }

  /// The log probability, in the last step, that `mode` came from each previous sample: what a
  /// backward pass needs.
  [[nodiscard]] std::span<const S> log_shares(int mode) const { return log_shares_[mode]; }

 private:
  template <class Sample, class Density>
  void mix(std::span<const Sample> previous, int node, Density& density) const {
    if constexpr (MixtureOfGaussians<Density>) {
      if (Density::capacity == dynamic || Density::capacity >= shares_.size()) {
        density.components.clear();
        for (int j = 0; j < shares_.size(); ++j) {
          if (!(shares_[j] > S(1e-6))) continue;
          density.components.push_back({std::log(shares_[j]), previous[j].parts[node].moments()});
        }
        return;
      }
    }
    MomentSum<typename Density::Space> sum(density.centre());
    for (int j = 0; j < shares_.size(); ++j) sum.add(previous[j].parts[node].moments(), shares_[j]);
    density = Density::from(sum.moments());
  }

  Storage<Storage<S, Modes>, Modes> log_shares_;
  Storage<S, Modes> shares_;  // of the mode in hand
};

}  // namespace hypersample
