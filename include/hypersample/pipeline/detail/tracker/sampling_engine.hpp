// The composition behind the paper's tracker and the particle filters that it is compared with.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/inference/resampled.hpp"
#include "hypersample/inference/skeleton_diffusion.hpp"
#include "hypersample/pipeline/contracts.hpp"
#include "hypersample/pipeline/detail/tracker/pose_moments.hpp"
#include "hypersample/proposal/sampled.hpp"
#include "hypersample/proposal/skeleton_nodes.hpp"

namespace hypersample {

enum class PointEstimate : std::uint8_t {
  mean,  ///< of all samples, under their annealed weights
  best,  ///< the centres of the heaviest sample
};

struct SamplingSettings {
  int samples = 114;
  int layers = 1;              ///< steps of the set per frame
  double layer_spread = 0.7;   ///< each further layer's deviations, relative to the last's
  double momentum = 0;         ///< the share of the root's smoothed velocity that carries on
  double velocity_time = 0.1;  ///< seconds over which that velocity is smoothed
  PointEstimate output = PointEstimate::mean;
  AnnealingOptions annealing{};
  DiffusionOptions diffusion{};
  JointOptions joints{};
  SamplingOptions sampling{};

  [[nodiscard]] Error validate() const {
    if (samples < 1 || layers < 1) return {"a method needs at least one sample and one layer"};
    const bool shares = layer_spread > 0 && layer_spread <= 1 && momentum >= 0 && momentum <= 1;
    if (!shares) return {"the layers' spread or the momentum is not from 0 to 1"};
    if (!(velocity_time > 0)) return {"the velocity's smoothing time is not positive"};
    for (const Error error :
         {annealing.validate(), diffusion.validate(), joints.validate(), sampling.validate()}) {
      if (error) return error;
    }
    return {};
  }
};

/// The `EngineFor` a method whose proposal leaves the root to the transition.
template <class TheMethod, class TheBody, class Likelihood, class TheExecutor>
class SamplingEngine {
  using S = typename TheBody::Scalar;
  static constexpr BodySize size = TheBody::size;
  static constexpr int capacity = TheMethod::capacity;

  using Sample = typename TheMethod::template Sample<S, size>;
  using Density = typename Sample::Density;
  using Motion = SkeletonDiffusion<S, size>;
  using Transition = TransitionUnder<Resampled<Motion>, Sample, size, TheMethod>;
  using Proposal = decltype(std::declval<TheMethod>().template on_skeleton<S, size, capacity>());

 public:
  HyperSampleSet<Sample, typename Transition::type, Proposal, Likelihood, capacity, TheExecutor>
      set;

  SamplingEngine(const TheMethod& method, Likelihood likelihood, TheExecutor executor)
      : set(Transition::from(method, Resampled<Motion>{method.annealing, Motion(method.diffusion)}),
            method.template on_skeleton<S, size, capacity>(), std::move(likelihood),
            std::move(executor)),
        settings_(method) {}

  [[nodiscard]] Error validate() const {
    if (capacity != dynamic && settings_.samples > capacity) {
      return {"there are more samples than the method's capacity"};
    }
    const Error error = settings_.validate();
    return error ? error : hs::validate(set.proposal());
  }

  void seed(const Skeleton<S>& skeleton, const Pose<S, size.parts>& pose) {
    if (validate()) return;  // the tracker reports it, and never steps
    seed_.root = {pose.position, pose.rotations[0]};
    seed_.parts.resize(skeleton.part_count() - 1);
    Random random;
    for (int part = 1; part < skeleton.part_count(); ++part) {
      const int parent = skeleton.parts[part].parent;
      const Quat<S> base = parent == 0 ? Quat<S>{} : seed_.parts[parent - 1].moments().mean;
      seed_.parts[part - 1] =
          Density::from({base * pose.rotations[part], to_eigen(skeleton.parts[part].prior.step)});
      renew_components(seed_.parts[part - 1], settings_.diffusion.components, random);
    }
    set.reset(settings_.samples, seed_);
    velocity_ = {};
  }

  /// Algorithm 2, once per layer.
  template <class Scorer>
    requires ProposalFor<Proposal, Skeleton<S>, Scorer, Sample>
  void advance(const Skeleton<S>& skeleton, const Scorer& scorer, const Step& step) {
    const auto seconds = static_cast<S>(step.interval);
    Vec3<S> drift = static_cast<S>(settings_.momentum) * seconds * velocity_;
    S spread = 1;
    for (int layer = 0; layer < settings_.layers; ++layer) {
      set.transition().motion.steer(std::exchange(drift, {}), spread);
      set.step(skeleton, scorer, {step.interval, step.random.fork(layer)});
      spread *= static_cast<S>(settings_.layer_spread);
    }

    const Vec3<S> before = moments_.position();
    const std::span<const Sample> samples = set.samples();
    moments_.measure(samples, settings_.annealing.exponent(samples, step.interval));
    if (seconds > 0) {
      const auto share = static_cast<S>(-std::expm1(-step.interval / settings_.velocity_time));
      velocity_ += share * ((1 / seconds) * (moments_.position() - before) - velocity_);
    }
  }

  void summarise(const Skeleton<S>& skeleton, Estimate<S, size>& estimate) {
    const bool mean = settings_.output == PointEstimate::mean;
    moments_.fill(skeleton, mean ? nullptr : &set.samples()[set.best()], estimate.pose);
    moments_.joint_covariances(skeleton, estimate);
  }

 private:
  SamplingSettings settings_;
  Sample seed_;
  PoseMoments<S, size> moments_;
  Vec3<S> velocity_;  // of the root, in m/s
};

}  // namespace hypersample
