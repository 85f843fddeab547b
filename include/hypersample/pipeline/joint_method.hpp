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
  using Transition = PredictiveTransition<L, Size, Samples>;
  using Proposal = GaussNewton<L, Size, Samples>;
  static constexpr Reach reach = reach_of<Likelihood>();

  JointEngine(Likelihood&& likelihood, TheExecutor executor, const Tuning& tuning, int samples)
      : set(PredictiveOptions{.momentum = tuning.momentum,
                              .agility = tuning.agility,
                              .surprise = tuning.surprise},
            GaussNewtonOptions{.iterations = tuning.iterations,
                               .widening = tuning.widening,
                               .prior_weight = tuning.prior_weight,
                               .jitter = 1},
            std::move(likelihood), std::move(executor)),
        tuning_(tuning),
        samples_(samples) {}

  [[nodiscard]] Error validate() const {
    if (samples_ < 1 || (Samples != dynamic && samples_ > Samples)) {
      return {"the sample count is below one or above the fixed capacity"};
    }
    if (!(tuning_.shape_rate >= 0 && tuning_.shape_period > 0 && tuning_.noise_inflation > 0 &&
          tuning_.bias >= 0)) {
      return {"the shape's rate or period, the noise inflation or the bias is out of range"};
    }
    const Error error = set.transition().options.validate();
    return error ? error : set.proposal().options.validate();
  }

  [[gnu::noinline]] void seed(const Skeleton<S>& skeleton, const Pose<S, Size.parts>& pose) {
    if (validate()) return;
    auto&& sample = seed_.take();
    write_pose(pose, S(0.01) * skeleton.scale, S(0.03), sample);
    set.reset(samples_, sample);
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
    read_pose(samples[best], estimate.pose);
    const auto& own = set.proposal().batch_of(best);
    const S floor = square(static_cast<S>(tuning_.bias) * skeleton.scale) / 3;
    for (Eigen::Matrix3<S>& covariance : estimate.covariances) covariance.setZero();

    S total = 1;
    S in_mode = 1;
    for (int first = 0; first < set.size(); first += width) {
      const L weights = make_lanes<L>([&](int lane) {
        const int k = first + lane;
        if (k == best || k >= set.size()) return S(0);
        const S weight = annealed_weight(samples[k].log_weight, samples[best].log_weight, temper);
        if (weight < negligible) return S(0);
        total += weight;
        if (same_mode(samples[k], samples[best]))
          blend(estimate.pose, samples[k], weight / (in_mode += weight));
        return weight;
      });
      const auto counted = weights > L(0);
      for (int j = 0; any(counted) && j < skeleton.landmark_count(); ++j) {
        const Vec3<L> centre = cast<L>(extract(own.landmarks[j], best % width));
        const Vec3<L> apart =
            select(counted, set.proposal().batch_of(first).landmarks[j], centre) - centre;
        estimate.covariances[j] +=
            to_eigen(map(Sym3<L>::outer(weights * apart, apart), sum_lanes<L>));
      }
    }
    for (Quat<S>& rotation : estimate.pose.rotations) rotation = normalised(rotation);
    for (int j = 0; j < skeleton.landmark_count(); ++j) {
      const Sym3<S> sum =
          (1 / total) * to_sym(estimate.covariances[j]) + Sym3<S>::isotropic(floor) +
          static_cast<S>(tuning_.noise_inflation) * extract(own.covariances[j], best % width);
      // If every solve failed, the pose is the prediction and nothing vouches for it.
      const bool solved = std::isfinite(trace(sum));
      estimate.covariances[j] = to_eigen(solved ? sum : Sym3<S>::isotropic(square(skeleton.scale)));
    }
  }

  template <class TheBody, class Scorer>
  [[gnu::noinline]] void adapt(Subject<TheBody, reach>& subject, const Scorer& scorer,
                               const Step& step) {
    if (tuning_.shape_rate == 0) return;
    const auto rate = static_cast<S>(tuning_.shape_rate);
    const auto period = static_cast<S>(tuning_.shape_period);
    const auto fit = [&](S weight, S kept) {
      auto&& equations = set.proposal().spare_equations().take();
      shape_fit_(subject, set.proposal(), scorer, set.proposal().batch_of(set.best()), equations,
                 {set.best() % width, weight, kept, tuning_.fits_bones});
    };
    // The surface is fitted hard while the given first pose still says where the joints are.
    if (step.interval == 0 && fitted_for_ == 0 && !tuning_.fits_bones) {
      for (int round = 0; round < 4; ++round) fit(1, 0);
    }
    unfitted_for_ += static_cast<S>(step.interval);
    // Neighbouring frames say much the same, and the longer the fit has run the less each adds.
    // The slack keeps rounding from deciding when the wait is a whole number of frames.
    if (S(1.003) * unfitted_for_ < min(fitted_for_ / 8, period) || unfitted_for_ == 0) return;
    fit(rate * min(unfitted_for_, period) / MotionPrior<S>::interval,
        std::exp(-unfitted_for_ / fit_memory));
    fitted_for_ += std::exchange(unfitted_for_, S(0));
  }

  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  HyperSampleSet<Sample, Transition, Proposal, Likelihood, Samples, TheExecutor> set;

 private:
  static constexpr int width = lane_count<L>;
  static constexpr S temper =
      S(0.3);  // a frame's errors are not independent, as its weight assumes
  static constexpr S negligible = S(0.01);
  static constexpr S mode_width = S(0.5);  // rad
  static constexpr S fit_memory = 20;      // seconds over which evidence on the shape fades

  static bool same_mode(const Sample& a, const Sample& b) {
    const S least_cosine = std::cos(mode_width / 2);
    for (int i = 0; i <= a.parts.size(); ++i) {
      if (abs(dot(rotation_of(a, i).mean, rotation_of(b, i).mean)) < least_cosine) return false;
    }
    return true;
  }

  /// Leaves the rotations a little short of unit length.
  static void blend(Pose<S, Size.parts>& pose, const Sample& sample, S share) {
    pose.position += share * (from_eigen(sample.root.position.mean) - pose.position);
    for (int i = 0; i < pose.rotations.size(); ++i) {
      Quat<S>& mean = pose.rotations[i];
      const Quat<S>& other = rotation_of(sample, i).mean;
      const S added = std::copysign(share, dot(mean, other));
      mean = {(1 - share) * mean.w + added * other.w, (1 - share) * mean.v + added * other.v};
    }
  }

  Tuning tuning_;
  int samples_;
  Scratch<Sample> seed_;
  ShapeFit<L, Size, reach> shape_fit_;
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
  auto build(Likelihood&& likelihood, TheExecutor executor) const {
    using L = LanesOf<typename TheBody::Scalar>;
    return JointEngine<L, TheBody::size, Samples, Likelihood, TheExecutor>(
        std::forward<Likelihood>(likelihood), std::move(executor),
        tuning.value_or(tuning_of<Likelihood>()), samples);
  }
};

}  // namespace hypersample
