// Looks for a person's limbs around a rough pose: a few roots near the pose's own, each with a
// density per limb that a sampling proposal updates.
#pragma once

#include "hypersample/pipeline/detail/detector/limbs.hpp"

namespace hypersample {

/// `Density` is `LimbMixture` or `Gaussian<HumanLimbSpace>`; `Points` is `RandomPoints` or
/// `SigmaPoints`.
template <class Density, class Points>
class LimbSearch {
 public:
  /// The landmarks' posterior means.
  template <class Scorer>
  HumanJoints operator()(HumanBody body, const HumanPose& pose, const Scorer& scorer) {
    // A part that is in no limb stays at its prior's mean.
    for (int part = 1; part < human_size.parts; ++part) {
      JointPrior<float> prior = body.skeleton().parts[part].prior;
      prior.mean = pose.rotations[part];
      body.set_prior(part, prior);
    }
    const Limbs<float, 2> limbs{body.skeleton(), human_limbs};
    set_.reserve(limbs, roots);
    set_.transition().prior = prior_around(limbs.skeleton, pose);
    set_.step(limbs, scorer, {0, Random().fork(0)});
    set_.update(limbs, scorer, {0, Random().fork(1)});

    for (Sample& sample : set_.samples()) sample.log_weight *= temper;
    normalise_log_weights(set_.samples(), &Sample::log_weight);
    HumanJoints mean{};
    for (const Sample& sample : set_.samples()) add_mean(limbs.skeleton, pose, sample, mean);
    return mean;
  }

 private:
  using Sample = LimbSample<Density>;
  static constexpr int roots = 8;
  static constexpr float root_spread = 0.02F;  // metres
  static constexpr float own_spread = 0.3F;    // rad, of the component at the rough pose
  static constexpr float temper = 0.3F;        // the exponent on the roots' weights

  /// The transition: copies of the prior, at roots around its own.
  struct Scatter {
    Sample prior;

    static Plan plan(std::span<const Sample> /*previous*/) { return {roots}; }
    void operator()(const Limbs<float, 2>& /*limbs*/, std::span<const Sample> /*previous*/,
                    std::span<Sample> next, std::span<int> ancestors, const Step& /*step*/) const {
      Random random;
      for (Sample& sample : next) {
        sample = prior;
        sample.root.position += root_spread * random.normal3<float>();
      }
      std::ranges::fill(ancestors, -1);
    }
  };

  /// Half the learned mixture, and half the limb as the pose has it.
  static Sample prior_around(const Skeleton<float>& skeleton, const HumanPose& pose) {
    const auto turns = turns_from_root(skeleton, pose);
    Sample sample{{pose.position, pose.rotations[0]}, {}, 0};
    for (std::size_t limb = 0; limb < human_limbs.size(); ++limb) {
      const auto [upper, lower] = human_limbs[limb];
      LimbMixture mixture = limb_mixture(human_postures.limbs[limb]);
      mixture.components.push_back({0,
                                    {{turns[upper], turns[std::max(lower, 0)]},
                                     square(own_spread) * Covariance<HumanLimbSpace>::Identity()}});
      mixture.reweigh([](int /*component*/) { return 0.0F; });
      if constexpr (std::same_as<Density, LimbMixture>) {
        sample.parts.push_back(mixture);
      } else {
        sample.parts.push_back(Density::from(mixture.moments()));
      }
    }
    return sample;
  }

  /// Limbs are independent given the root, so each adds its own expected move.
  void add_mean(const Skeleton<float>& skeleton, HumanPose pose, const Sample& sample,
                HumanJoints& mean) {
    pose.position = sample.root.position;
    const HumanJoints rough = joints_of(kinematics_.place(skeleton, pose));
    const float weight = std::exp(sample.log_weight);
    for (int k = 0; k < human_size.landmarks; ++k) mean[k] += weight * rough[k];
    const auto add = [&](int limb, const HumanLimbSpace::Point& value, float share) {
      if (share < 1e-3F) return;
      HumanPose moved = pose;
      set_limb(skeleton, limb, value, moved);
      const PlacedPose<float> placed = kinematics_.place(skeleton, moved);
      for (int k = 0; k < human_size.landmarks; ++k)
        mean[k] += weight * share * (placed.landmark(k) - rough[k]);
    };
    for (int limb = 0; limb < 4; ++limb) {
      if constexpr (std::same_as<Density, LimbMixture>) {
        for (const auto& own : sample.parts[limb].components)
          add(limb, own.gaussian.mean, std::exp(own.log_weight));
      } else {
        add(limb, sample.parts[limb].centre(), 1);
      }
    }
  }

  HyperSampleSet<Sample, Scatter, LimbProposal<Density, Points>> set_{
      Scatter{}, limb_proposal<Density, Points>(16, 0.2)};
  Kinematics<float, human_size> kinematics_;
};

}  // namespace hypersample
