// A sample whose parts are mixtures, as the Gaussian poses that a solve takes one at a time.
#pragma once

#include <algorithm>

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

/// Pose k has component k of each of the longest mixtures, and the mean of their log weights. A
/// shorter mixture gives every pose its heaviest, and becomes as long.
template <class Sample>
class ComponentPoses {
  using S = typename Sample::Scalar;
  using Component = typename Sample::Density::Component;

 public:
  /// Returns the number of poses.
  int begin(Sample& sample) {
    sample_ = &sample;
    root_ = sample.root;
    for (const auto& part : sample.parts) count_ = std::max(count_, part.component_count());
    const auto longest = [&](const auto& part) { return part.component_count() == count_; };
    const auto share = 1 / static_cast<S>(std::ranges::count_if(sample.parts, longest));
    Storage<S, Sample::Density::capacity> weights;
    weights.assign(count_, 0);
    for (auto& part : sample.parts) {
      for (int k = 0; k < count_ && longest(part); ++k) {
        weights[k] += share * part.components[k].log_weight;
      }
      if (!longest(part)) part.components.assign(count_, {0, leading_gaussian(part)});
    }
    normalise_log_weights(weights);
    for (int k = 0; k < count_; ++k) weigh(k, weights[k]);
    return count_;
  }

  /// Beyond the last pose it gives that again, for a lane that has to wait for others.
  template <class Gaussians>
  void read(int k, Gaussians& pose) const {
    pose.root = root_;
    pose.parts.clear();
    pose.log_weight = 0;
    for (const auto& part : sample_->parts) {
      const Component& component = part.components[std::min(k, count_ - 1)];
      pose.parts.push_back(component.gaussian);
      pose.log_weight = component.log_weight;
    }
  }

  /// Takes back a solved pose, and returns whether it is the best so far.
  template <class Gaussians>
  bool write(int k, const Gaussians& pose) {
    if (k >= count_) return false;
    for (int i = 0; i < pose.parts.size(); ++i) {
      sample_->parts[i].components[k] = {pose.log_weight, pose.parts[i]};
    }
    if (k > 0 && !(pose.log_weight > best_)) return false;
    best_ = pose.log_weight;
    sample_->root = pose.root;
    return true;
  }

  /// Adds the evidence of all the poses to the sample's weight.
  void finish() {
    S total = best_;
    for (auto& part : sample_->parts) {
      total = normalise_log_weights(part.components, &Component::log_weight);
    }
    sample_->log_weight += total;
  }

 private:
  void weigh(int k, S log_weight) {
    for (auto& part : sample_->parts) part.components[k].log_weight = log_weight;
  }

  Sample* sample_ = nullptr;
  typename Sample::Root root_;  // as predicted
  int count_ = 1;
  S best_ = 0;
};

}  // namespace hypersample
