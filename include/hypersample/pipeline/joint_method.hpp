// The default method: Gaussian parts, a predictive transition, the Gauss-Newton proposal, and the
// body's shape fitted on the way.
#pragma once

#include <optional>
#include <type_traits>

#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/inference/predictive_transition.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/proposal/shape_fit.hpp"

namespace hypersample {

/// Puts `sample` at `pose`, with these deviations in metres and radians.
template <class S, int Parts, HasGaussianJoints Sample>
void write_pose(const Pose<S, Parts>& pose, S position_deviation, S rotation_deviation,
                Sample& sample) {
  sample.root.position = {to_eigen(pose.position),
                          to_eigen(Sym3<S>::isotropic(square(position_deviation)))};
  sample.parts.resize(pose.rotations.size() - 1);
  for (int i = 0; i < pose.rotations.size(); ++i) {
    rotation_of(sample, i) = {pose.rotations[i],
                              to_eigen(Sym3<S>::isotropic(square(rotation_deviation)))};
  }
}

/// Writes a sample's means into `pose`.
template <HasGaussianJoints Sample, class ThePose>
void read_pose(const Sample& sample, ThePose& pose) {
  pose.position = from_eigen(sample.root.position.mean);
  pose.rotations.resize(sample.parts.size() + 1);
  for (int i = 0; i < pose.rotations.size(); ++i) pose.rotations[i] = rotation_of(sample, i).mean;
}

template <class L, BodySize Size, int Samples, class Likelihood, class TheExecutor>
class JointEngine {
 public:
  using S = ScalarOf<L>;
  using Sample = JointSample<S, Size>;
  using Transition = PredictiveTransition<S, Size, Samples>;
  using Proposal = GaussNewton<L, Size, Samples>;

  JointEngine(Likelihood likelihood, TheExecutor executor, const Tuning& tuning, int samples)
      : set(Transition({.momentum = tuning.momentum,
                        .agility = tuning.agility,
                        .surprise = tuning.surprise}),
            Proposal({.iterations = tuning.iterations,
                      .widening = tuning.widening,
                      .prior_weight = tuning.prior_weight,
                      .jitter = 1}),
            std::move(likelihood), std::move(executor)),
        tuning_(tuning),
        samples_(samples) {}

  [[nodiscard]] Error validate() const {
    if (samples_ < 1 || (Samples != dynamic && samples_ > Samples)) {
      return {"the sample count is below one or above the fixed capacity"};
    }
    if (!(tuning_.shape_rate >= 0 && tuning_.noise_inflation > 0 && tuning_.bias >= 0)) {
      return {"the shape rate, the noise inflation or the bias is out of range"};
    }
    const Error error = set.transition().options.validate();
    return error ? error : set.proposal().options.validate();
  }

  void seed(const Skeleton<S>& skeleton, const Pose<S, Size.parts>& pose) {
    if (validate()) return;
    write_pose(pose, S(0.01) * skeleton.scale, S(0.03), seed_);
    set.reset(samples_, seed_);
    shape_fit_.reserve(skeleton);
  }

  template <class Scorer>
  void advance(const Skeleton<S>& skeleton, const Scorer& scorer, const Step& step) {
    set.step(skeleton, scorer, step);
  }

  /// The pose is the weighted mean of the samples in the best one's mode. A joint's covariance is
  /// the best sample's, widened by how far all the others put the joint from there.
  void summarise(const Skeleton<S>& skeleton, Estimate<S, Size>& estimate) const {
    const auto samples = set.samples();
    const int best = set.best();
    const auto weight_of = [&](int k) {
      return annealed_weight(samples[k].log_weight, samples[best].log_weight, temper);
    };
    read_pose(samples[best], estimate.pose);
    S in_mode = 1;
    S total = 1;
    for (int k = 0; k < set.size(); ++k) {
      const S weight = weight_of(k);
      if (k == best || weight < negligible) continue;
      total += weight;
      if (!same_mode(samples[k], samples[best])) continue;
      in_mode += weight;
      blend(estimate.pose, samples[k], weight / in_mode);
    }
    const auto floor =
        Sym3<S>::isotropic(square(static_cast<S>(tuning_.bias) * skeleton.scale) / 3);
    for (int j = 0; j < skeleton.landmark_count(); ++j) {
      const Sym3<S> own =
          set.proposal().site_covariance(skeleton, best, skeleton.landmarks[j].site);
      estimate.covariances[j] = to_eigen(static_cast<S>(tuning_.noise_inflation) * own + floor);
    }
    for (int k = 0; k < set.size(); ++k) {
      const S weight = weight_of(k);
      if (k == best || weight < negligible) continue;
      for (int j = 0; j < skeleton.landmark_count(); ++j) {
        const Vec3<S> apart =
            set.proposal().landmark(skeleton, k, j) - set.proposal().landmark(skeleton, best, j);
        estimate.covariances[j] += to_eigen(Sym3<S>::outer(weight / total * apart, apart));
      }
    }
  }

  template <class TheBody, class Scorer>
  void adapt(Subject<TheBody>& subject, const Scorer& scorer, const Step& step) {
    if (tuning_.shape_rate == 0) return;
    const auto rate = static_cast<S>(tuning_.shape_rate);
    const auto fit = [&](S weight, S kept) {
      shape_fit_(subject, set.proposal(), scorer, set.best(), {weight, kept, tuning_.fits_bones});
    };
    // The surface is fitted hard while the given first pose still says where the joints are.
    if (step.interval == 0 && fitted_for_ == 0 && !tuning_.fits_bones) {
      for (int round = 0; round < 4; ++round) fit(1, 0);
    }
    unfitted_for_ += static_cast<S>(step.interval);
    // Neighbouring frames say much the same, and the longer the fit has run the less each adds.
    // The slack keeps rounding from deciding when the wait is a whole number of frames.
    if (S(1.003) * unfitted_for_ < min(fitted_for_ / 8, fit_period) || unfitted_for_ == 0) return;
    fit(rate * min(unfitted_for_, fit_period) / MotionPrior<S>::interval,
        std::exp(-unfitted_for_ / fit_memory));
    fitted_for_ += std::exchange(unfitted_for_, S(0));
  }

  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  HyperSampleSet<Sample, Transition, Proposal, Likelihood, Samples, TheExecutor> set;

 private:
  static constexpr S temper =
      S(0.3);  // a frame's errors are not independent, as its weight assumes
  static constexpr S negligible = S(0.01);
  static constexpr S mode_width = S(0.5);  // rad
  static constexpr S fit_period = S(0.1);  // seconds between fits of the shape, at most
  static constexpr S fit_memory = 20;      // seconds over which evidence on the shape fades

  static bool same_mode(const Sample& a, const Sample& b) {
    const S least_cosine = std::cos(mode_width / 2);
    for (int i = 0; i <= a.parts.size(); ++i) {
      const Quat<S>& p = rotation_of(a, i).mean;
      const Quat<S>& q = rotation_of(b, i).mean;
      if (abs(p.w * q.w + dot(p.v, q.v)) < least_cosine) return false;
    }
    return true;
  }

  static void blend(Pose<S, Size.parts>& pose, const Sample& sample, S share) {
    pose.position += share * (from_eigen(sample.root.position.mean) - pose.position);
    for (int i = 0; i < pose.rotations.size(); ++i) {
      Quat<S>& rotation = pose.rotations[i];
      rotation = retract(rotation, share * local(rotation, rotation_of(sample, i).mean));
    }
  }

  Tuning tuning_;
  int samples_;
  Sample seed_;  // kept, so that a restart does not allocate
  ShapeFit<L, Size> shape_fit_;
  S fitted_for_ = 0, unfitted_for_ = 0;  // seconds
};

template <class S>
using NoLanes = S;

/// `Samples` is the capacity for hyper-samples. `JointMethod<8, NoLanes>` is the same code without
/// SIMD.
template <int Samples = 8, template <class> class LanesOf = NativeLanes>
struct JointMethod {
  int samples = Samples == dynamic ? 8 : Samples;
  std::optional<Tuning> tuning;  ///< by default the likelihood's own

  template <class TheBody, class Likelihood, class TheExecutor>
  auto build(Likelihood likelihood, TheExecutor executor) const {
    using L = LanesOf<typename TheBody::Scalar>;
    return JointEngine<L, TheBody::size, Samples, Likelihood, TheExecutor>(
        std::move(likelihood), std::move(executor), tuning.value_or(tuning_of<Likelihood>()),
        samples);
  }
};

}  // namespace hypersample
