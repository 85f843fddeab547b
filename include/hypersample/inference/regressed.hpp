// Binds the parts' densities to the frame: any transition's prediction, times what a mixture of
// experts makes of that frame (Fergie and Galata, equation 2).
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "hypersample/density/gp_expert_mixture.hpp"
#include "hypersample/inference/transition.hpp"
#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

template <class S>
using RotationExperts = GpExpertMixture<RotationSpace<S>>;

/// `experts(skeleton, scorer)` gives a density per part for the frame that the scorer is bound to:
/// the root's rotation in the world, then each part's relative to its parent. Component k is the
/// same expert in all of them. It gives none for a frame that it cannot read.
template <class Experts, class Scorer, class S>
concept ExpertsFor = requires(Experts& experts, const Skeleton<S>& skeleton, const Scorer& scorer) {
  { experts(skeleton, scorer) } -> std::convertible_to<std::span<const RotationExperts<S>>>;
};

/// After `Transition`, every part of a new sample has a component per expert. An expert counts by
/// its gate and by how well it agrees with the whole sample, which gains the sum of those.
template <class Transition, class Experts, class Sample, BodySize Size>
class Regressed : public Transition {
  using S = typename Sample::Scalar;

 public:
  Regressed(Transition transition, Experts experts)
      : Transition(std::move(transition)), experts_(std::move(experts)) {}

  template <class Scorer>
  void look(const Skeleton<S>& skeleton, const Scorer& scorer) {
    static_assert(ExpertsFor<Experts, Scorer, S> || std::same_as<Scorer, NoEvidence>,
                  "these experts cannot read this likelihood's frames: hs::ViewExperts needs "
                  "keypoints, and a body on float");
    bound_.clear();
    if constexpr (ExpertsFor<Experts, Scorer, S> && !std::same_as<Scorer, NoEvidence>) {
      for (const RotationExperts<S>& part : experts_(skeleton, scorer)) bound_.push_back(part);
    }
    if (bound_.empty()) return;
    require(bound_.size() == skeleton.part_count(), "the experts are of another body");
    for (int k = 0; !HasFreeRoot<Sample> && k < bound_[0].component_count(); ++k) {
      make_relative_to_root(skeleton, [&](int part) -> auto& { return bound_[part].component(k); });
    }
  }

  void operator()(const Skeleton<S>& skeleton, std::span<const Sample> previous,
                  std::span<Sample> next, std::span<int> ancestors, const Step& step) {
    Transition::operator()(skeleton, previous, next, ancestors, step);
    if (bound_.empty()) return;
    const int settled = plan_of(*this, previous).settled;
    for (Sample& sample : next.subspan(settled)) bind(sample);
  }

 private:
  /// The exponent on the agreement: an expert's errors in the parts are not independent.
  static constexpr S temper = S(0.5);

  void bind(Sample& sample) const {
    Gaussian<RotationSpace<S>> root;
    if constexpr (HasFreeRoot<Sample>) {
      root = sample.root.rotation;
    } else {
      root = {sample.root.rotation, Eigen::Matrix3<S>::Zero()};
    }
    std::array<S, leading_experts> agreement{};
    const auto product = [&](const Gaussian<RotationSpace<S>>& predicted, int part) {
      RotationExperts<S> density = bound_[part];
      for (int k = 0; k < density.component_count(); ++k) {
        density.component(k) = predicted;
        agreement[k] += density.component(k).multiply(bound_[part].components[k].gaussian);
      }
      return density;
    };
    RotationExperts<S> roots = product(root, 0);
    for (int part = 1; part < bound_.size(); ++part) {
      sample.parts[part - 1] = product(leading_gaussian(sample.parts[part - 1]), part);
    }
    const auto weight_of = [&](int k) { return temper * agreement[k]; };
    sample.log_weight += roots.reweigh(weight_of);
    for (auto& density : sample.parts) density.reweigh(weight_of);
    if constexpr (HasFreeRoot<Sample>) sample.root.rotation = leading_gaussian(roots);
  }

  Experts experts_;
  Storage<RotationExperts<S>, Size.parts> bound_;
};

}  // namespace hypersample
