// The default method: the Gauss-Newton proposal on Gaussian parts. Its tracker adds a predictive
// transition, and fits the body's shape on the way.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>

#include "hypersample/inference/hyper_sample_set.hpp"
#include "hypersample/pipeline/contracts.hpp"
#include "hypersample/pipeline/detail/tracker/hypothesis_summary.hpp"
#include "hypersample/pipeline/tuning.hpp"
#include "hypersample/solver/shape_fit.hpp"

namespace hypersample {

template <class TheMethod, class TheBody, class Likelihood, class TheExecutor>
class JointEngine {
  using S = typename TheBody::Scalar;
  using L = typename TheMethod::template Lane<S>;
  static constexpr BodySize size = TheBody::size;
  static constexpr int capacity = TheMethod::capacity;

  using Sample = typename TheMethod::template Sample<S, size>;
  using Transition =
      TransitionUnder<PredictiveTransition<L, size, capacity>, Sample, size, TheMethod>;
  using Proposal = GaussNewton<L, size, capacity>;
  static_assert(!PointMass<typename Sample::Density>,
                "hs::GaussNewton tracks by carrying each part's spread into the next frame, and a "
                "point has none: use hs::Gaussian, or hs::Stochastic");

 public:
  static constexpr Reach reach = reach_of<Likelihood>();

  JointEngine(const TheMethod& method, Likelihood&& likelihood, TheExecutor executor)
      : JointEngine(method, method.tuning.value_or(tuning_of<Likelihood>()), std::move(likelihood),
                    std::move(executor)) {}

  [[nodiscard]] Error validate() const {
    if (samples_ < 1 || (capacity != dynamic && samples_ > capacity)) {
      return {"the sample count is below one or above the fixed capacity"};
    }
    return tuning_.validate();
  }

  [[gnu::noinline]] void seed(const Skeleton<S>& skeleton, const Pose<S, size.parts>& pose) {
    if (validate()) return;
    auto&& sample = seed_.take();
    write_pose(pose, S(0.01) * skeleton.scale, S(0.03), sample);
    set.reset(samples_, sample);
    shape_fit_.reserve(skeleton);
  }

  template <ResidualScorer<L> Scorer>
  void advance(const Skeleton<S>& skeleton, const Scorer& scorer, const Step& step) {
    const bool convex = step.interval > 0 && step.interval < double{tuning_.convex_interval} &&
                        !lone_camera<S>(set.likelihood());
    GaussNewtonOptions& options = set.proposal().options;
    options.jitter = max(tuning_.solver.jitter, convex ? 0.F : 1.F);
    if constexpr (requires { set.likelihood().rig(); }) {
      const auto& rig = set.likelihood().rig();
      set.transition().viewpoint = rig[Random(step.random).below(rig.size())].position();
    }
    const float effort =
        clamp(static_cast<float>(std::sqrt(40 * step.interval)), 1.F, tuning_.slow_effort);
    options.widening = effort * tuning_.solver.widening;
    options.iterations =
        static_cast<int>(std::lround(effort * static_cast<float>(tuning_.solver.iterations)));
    set.step(skeleton, scorer, step);
  }

  /// Runs the last step again without its evidence.
  void coast(const Skeleton<S>& skeleton, const Step& step) {
    set.undo();
    set.step(skeleton, NoEvidence{}, step);
  }

  void summarise(const Skeleton<S>& skeleton, Estimate<S, size>& estimate) const {
    read_pose(set.samples()[set.best()], estimate.pose);
    summarise_hypotheses(
        skeleton, set.proposal(), set.samples(),
        [&](int k, int best) { return std::exp(min(evidence(k) - evidence(best), S(0))); },
        estimate);
  }

  /// The tempered logarithm of the last frame's evidence for a sample, up to a constant.
  [[nodiscard]] S evidence(int sample) const {
    constexpr S temper = S(0.3);  // a frame's errors are not independent, as its weight assumes
    const S own = set.samples()[sample].log_weight - set.transition().head_start(sample);
    return max(temper * own, std::numeric_limits<S>::lowest() / 4);
  }

  template <class Scorer>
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

  HyperSampleSet<Sample, typename Transition::type, Proposal, Likelihood, capacity, TheExecutor>
      set;

 private:
  JointEngine(const TheMethod& method, const Tuning& tuning, Likelihood&& likelihood,
              TheExecutor executor)
      : set(Transition::from(method, tuning.transition), tuning.solver, std::move(likelihood),
            std::move(executor)),
        tuning_(tuning),
        samples_(method.samples) {}

  static constexpr int width = lane_count<L>;
  static constexpr S fit_memory = 20;  // seconds over which evidence on the shape fades

  Tuning tuning_;
  int samples_;
  Scratch<Sample> seed_;
  ShapeFit<L, size, reach> shape_fit_;
  S fitted_for_ = 0, unfitted_for_ = 0;  // seconds
};

template <class S>
using NoLanes = S;

/// The `Method` of `GaussNewton`. `Samples` is the tracker's capacity for hyper-samples, and
/// `JointMethod<8, NoLanes>` is the same code without SIMD. A detector takes its settings from its
/// cue instead.
template <int Samples = 8, template <class> class LanesOf = NativeLanes,
          template <class> class TheDensity = Gaussian>
struct JointMethod {
  int samples = Samples == dynamic ? 8 : Samples;
  std::optional<Tuning> tuning;  ///< by default `tuning_of` the likelihood

  static constexpr int capacity = Samples;
  template <class S>
  using Lane = LanesOf<S>;
  template <class Space>
  using Density = TheDensity<Space>;
  template <class S, BodySize Size>
  using Sample = JointSample<S, Size, Density<RotationSpace<S>>>;
  template <class Self, class TheBody, class Likelihood, class TheExecutor>
  using Engine = JointEngine<Self, TheBody, Likelihood, TheExecutor>;

  template <class S, BodySize Size, int Kept>
  static GaussNewton<Lane<S>, Size, Kept> on_skeleton() {
    return GaussNewton<Lane<S>, Size, Kept>();
  }
};

}  // namespace hypersample
