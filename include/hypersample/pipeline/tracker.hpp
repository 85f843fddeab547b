// The multi-view tracker: one call per timestamped frame.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "hypersample/pipeline/detail/tracker/floor_scale.hpp"
#include "hypersample/pipeline/detail/tracker/judge.hpp"
#include "hypersample/pipeline/detail/tracker/recollection.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/pipeline/make_method.hpp"
#include "hypersample/pipeline/starters.hpp"

namespace hypersample {

struct TrackerOptions {
  std::uint64_t seed = 0;
  double patience = 0.25;        ///< seconds for which a pose is predicted before it is lost
  double least_observed = 0.25;  ///< views' worth of evidence that a tracked frame needs
  double least_explained = 0.5;  ///< and the share of it that must lie on the pose
  /// A floor gives a lone camera the subject's size and distance.
  Ground ground{.level = std::nullopt};

  [[nodiscard]] Error validate() const {
    const bool good =
        patience >= 0 && least_observed >= 0 && least_explained >= 0 && least_explained <= 1;
    return good ? ground.validate()
                : Error{"a tracker option is negative, or a share is above one"};
  }
};

/// `Starter` finds a pose when there is none: see `StarterFor`.
template <class TheBody, EngineFor<TheBody> Engine, class Starter>
class Tracker {
 public:
  using Scalar = typename TheBody::Scalar;
  using Output = Estimate<Scalar, TheBody::size>;

  /// `build_engine()` makes the engine in place, so that it never stands on the stack.
  template <class Build>
  Tracker(const TheBody& body, Build build_engine, Starter&& starter, const TrackerOptions& options)
      : subject_(body), engine_(build_engine()), starter_(std::move(starter)), options_(options) {
    estimate_.joints.assign(skeleton().landmark_count(), Eigen::Vector3<Scalar>::Zero());
    estimate_.covariances.assign(skeleton().landmark_count(), Eigen::Matrix3<Scalar>::Zero());
    standards_.least_observed = static_cast<Scalar>(options.least_observed);
    standards_.least_explained = static_cast<Scalar>(options.least_explained);
    if constexpr (requires { engine_.tuning(); }) {
      standards_.noise_inflation = engine_.tuning().noise_inflation;
      standards_.bias = engine_.tuning().bias;
    }
    if constexpr (requires { engine_.set.likelihood().set_ground(options.ground); }) {
      engine_.set.likelihood().set_ground(options.ground);
    }
    for (const Error error :
         {options.validate(), validate(engine_), validate(engine_.set.likelihood()),
          check_body(engine_.set.likelihood(), skeleton())}) {
      if (!settings_error_) settings_error_ = error;
    }
  }

  /// Takes this as the pose in the next frame.
  void start(const Pose<Scalar, TheBody::size.parts>& pose) {
    const Skeleton<Scalar> view = skeleton();
    require(pose.rotations.size() == view.part_count(), "the pose is not of this body");
    estimate_.pose = pose;
    kinematics_.place(view, pose);
    engine_.seed(view, pose);
    has_pose_ = just_started_ = true;
  }

  /// Fits the pose and the bone lengths to the joints in the next frame: one position per
  /// landmark, on any scalar, NaN where unknown. For a matrix, pass its `rowwise()`.
  template <class Joints>
    requires requires(const Joints& joints) { AnyVec3<Scalar>(*std::begin(joints)); }
  Error start(const Joints& joints) {
    Storage<Eigen::Vector3<Scalar>, TheBody::size.landmarks> own;
    for (const auto& joint : joints) {
      if (own.full()) return {"the initial pose has more positions than the body has landmarks"};
      own.push_back(to_eigen(AnyVec3<Scalar>(joint)));
    }
    const auto pose = fit_to_joints(subject_, std::span<const Eigen::Vector3<Scalar>>(own));
    if (pose) start(*pose);
    measured_ = measured_ || static_cast<bool>(pose);
    return pose.error();
  }

  /// Says that the frames show nobody else, so that whoever is found after a loss is the subject.
  void assume_alone() { alone_ = true; }

  /// Gives the cameras' poses and lenses from the next frame on, as many as the likelihood was made
  /// with. After an error, frames are refused until the cameras are moved again.
  Error move_cameras(const auto& cameras) {
    auto& likelihood = engine_.set.likelihood();
    static_assert(
        requires { likelihood.move_cameras(cameras); },
        "this likelihood has no cameras to move, or these are not a range of cameras");
    camera_error_ = likelihood.move_cameras(cameras);
    if (!camera_error_) camera_error_ = hs::move_cameras(starter_, cameras);
    lone_camera_ = lone_camera<Scalar>(likelihood);
    return camera_error_;
  }

  /// `time` is in seconds and must rise. The reference holds until the next call.
  template <class Observation>
  const Output& update(double time, const Observation& observation) {
    return update(time, observation, [](const auto& /*scorer*/, const Step& /*step*/) {});
  }

  /// Also calls `witness(scorer, step)` each time that the frame is bound; the last call is the one
  /// behind the estimate. A step without an interval is a fresh start.
  template <class Observation, class Witness>
  const Output& update(double time, const Observation& observation, Witness witness) {
    constexpr bool binds = requires { engine_.set.bind(observation, PlacedPose<Scalar>{}); };
    static_assert(binds,
                  "the likelihood cannot bind this frame: pass the observation that its header "
                  "names, a tuple of them for a sum, and wrap a function in hs::LambdaLikelihood");
    if constexpr (binds) {
      using Scorer = decltype(engine_.set.bind(observation, PlacedPose<Scalar>{}));
      constexpr bool advances =
          requires(Scorer scorer) { engine_.advance(skeleton(), scorer, Step{}); };
      constexpr bool starts =
          StarterFor<Starter, decltype(subject_),
                     std::remove_reference_t<decltype(engine_.set.likelihood())>, Observation>;
      static_assert(starts,
                    "the starter cannot read this frame, or is not one: see pipeline/starters.hpp");
      if constexpr (!advances) {
        refuse<std::remove_cvref_t<decltype(engine_.set.proposal())>, Scorer, Scalar>();
      } else if constexpr (starts) {
        track(time, observation, witness);
      }
    }
    return estimate_;
  }

  /// The body with the shape fitted so far.
  [[nodiscard]] const TheBody& body() const { return subject_.body; }
  [[nodiscard]] Skeleton<Scalar> skeleton() const { return subject_.body.skeleton(); }
  /// The weighted hyper-samples behind the last estimate.
  [[nodiscard]] auto hypotheses() const { return engine_.set.samples(); }
  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const Standards<Scalar>& standards() const { return standards_; }

 private:
  static constexpr double longest_interval = 1;   // seconds; a pose says little about a later one
  static constexpr double longest_glitch = 0.11;  // seconds

  template <class Observation, class Witness>
  void track(double time, const Observation& observation, Witness& witness) {
    estimate_.error = check(time, observation);
    if (estimate_.error) {
      estimate_.status = Status::lost;
      return;
    }
    const Step step{time - estimate_.time, Random(options_.seed).fork(frame_++)};
    if (step.interval > longest_interval && !just_started_ && Starter::automatic) has_pose_ = false;
    estimate_.time = time;

    bool tracked = has_pose_ && follow(observation, step, witness);
    if (!tracked || in_doubt()) tracked = restart(observation, step, tracked, witness);
    if (tracked) tracked = face_rival(observation, step, witness);
    if (tracked) {
      last_tracked_ = time;
      ever_tracked_ = true;
      // In one view of several, the pose may drift anywhere along its rays.
      if (estimate_.support.explained > Scalar(1.1) || lone_camera_)
        whereabouts_.record(estimate_.joints, time);
      starter_.confirm(engine_.set.likelihood());
      tracked = stand_on_floor(observation, step, witness);
    }
    const bool recent = has_pose_ && time - last_tracked_ <= options_.patience;
    estimate_.status = recent ? Status::predicted : Status::lost;
    last_frame_.revise(estimate_, skeleton().scale);
    if (tracked && standards_.vouch_for(estimate_, skeleton().scale)) {
      estimate_.status = Status::tracked;
    }
    if (!recent && Starter::automatic) has_pose_ = false;
    if (recent) estimate_.hint = {};
  }

  template <class Observation>
  [[nodiscard]] Error check(double time, const Observation& observation) const {
    if (settings_error_) return settings_error_;
    if (camera_error_) return camera_error_;
    if (!std::isfinite(time)) return {"the time is not a finite number"};
    if (frame_ > 0 && time <= estimate_.time) return {"the time is not after the last frame's"};
    if (!has_pose_ && !Starter::automatic) return {"this tracker needs a pose to start from"};
    return check_frame(engine_.set.likelihood(), observation);
  }

  /// Replaces the pose, so that whether the old one held no longer counts.
  template <class Observation, class Witness>
  [[nodiscard]] bool follow_from(const Pose<Scalar, TheBody::size.parts>& pose,
                                 const Observation& observation, const Step& step,
                                 Witness& witness) {
    start(pose);
    return follow(observation, step, witness);
  }

  /// Carries the pose into this frame; true if it explains the frame.
  template <class Observation, class Witness>
  bool follow(const Observation& observation, Step step, Witness& witness) {
    step.interval = std::exchange(just_started_, false) ? 0 : min(step.interval, longest_interval);
    if (step.interval == 0) last_tracked_ = estimate_.time;
    const Skeleton<Scalar> view = skeleton();
    const auto scorer = engine_.set.bind(observation, kinematics_.placed(view));
    witness(scorer, step);
    engine_.advance(view, scorer, step);
    const Scalar jump = summarise(view);
    standards_.generic_bones = !subject_.bones_fitted;
    judge_(scorer, kinematics_.placed(view), standards_, estimate_);
    bool tracked = standards_.explain(estimate_.support);
    if constexpr (requires { engine_.coast(view, step); }) {
      if (is_glitch(tracked, jump, step.interval)) {
        engine_.coast(view, step);
        summarise(view);
        judge_(NoEvidence{}, kinematics_.placed(view), standards_, estimate_);
        tracked = false;
      }
    }
    if constexpr (requires { engine_.adapt(subject_, scorer, step); }) {
      const bool depth = estimate_.has_depth || (lone_camera_ && estimate_.assumes_depth);
      if (tracked && depth) engine_.adapt(subject_, scorer, step);
    }
    return tracked;
  }

  /// Whether the frame has dragged the pose to where it explains little, or too far for a fit that
  /// poor. What lasts longer than a glitch is more likely the subject.
  [[nodiscard]] bool is_glitch(bool explained, double jump, double interval) const {
    constexpr double top_speed = 5;  // metres a second
    const Support<Scalar>& fit = estimate_.support;
    const bool leapt = jump > 0.04 + top_speed * interval && 2 * fit.misfit > 3 * fit.observed;
    return (!explained || leapt) && fit.observed > 0 && interval > 0 &&
           estimate_.time - last_tracked_ <= longest_glitch;
  }

  /// Fills in the estimate's pose, joints and covariances. Returns how far the joints have moved,
  /// as a root mean square on a body of scale 1.
  Scalar summarise(const Skeleton<Scalar>& view) {
    engine_.summarise(view, estimate_);
    // Only the floor, which a lone camera needs, looks further than the likelihood.
    const Reach reach = lone_camera_ ? Reach::surface : reach_of<Engine>();
    const PlacedPose<Scalar> placed = kinematics_.place(view, estimate_.pose, reach);
    Scalar squares = 0;
    for (int k = 0; k < view.landmark_count(); ++k) {
      const Vec3<Scalar> move = placed.landmark(k) - from_eigen(estimate_.joints[k]);
      squares += dot(move, move);
      estimate_.joints[k] = to_eigen(placed.landmark(k));
    }
    return std::sqrt(squares / static_cast<Scalar>(view.landmark_count())) / view.scale;
  }

  /// Lets a starter that keeps a rival pose in the running put it forward.
  template <class Observation, class Witness>
  bool face_rival(const Observation& observation, const Step& step, Witness& witness) {
    auto& likelihood = engine_.set.likelihood();
    const Skeleton<Scalar> view = skeleton();
    if constexpr (requires {
                    starter_.rival(likelihood, observation, kinematics_.placed(view),
                                   estimate_.support, step);
                  }) {
      if (const auto* pose = starter_.rival(likelihood, observation, kinematics_.placed(view),
                                            estimate_.support, step)) {
        return follow_from(*pose, observation, step, witness);
      }
    }
    return true;
  }

  /// Small changes of size are left to the next frame's solve; the first and large ones start
  /// afresh.
  template <class Observation, class Witness>
  bool stand_on_floor(const Observation& observation, const Step& step, Witness& witness) {
    if (!lone_camera_ || !options_.ground.level || subject_.keeps_bones || measured_ ||
        estimate_.has_depth)
      return true;
    const Vec3<Scalar> camera = *lone_camera_;
    const Skeleton<Scalar> view = skeleton();
    const bool used = floor_scale_.used();
    const Scalar factor = floor_scale_.correction(options_.ground, camera, kinematics_.placed(view),
                                                  static_cast<Scalar>(min(step.interval, 0.1)),
                                                  Scalar(estimate_.assumes_depth ? 0.008 : 0));
    subject_.body.reshape(
        [&](int k) { return view.shape[k].value + (k == 0 ? std::log(factor) : 0); });
    if (floor_scale_.misled()) {  // the bones were fitted to reach a floor that was not there
      subject_.body.reset_shape(skeleton().scale);
      subject_.forget_shape();
    }
    if (!floor_scale_.used() || (used && abs(factor - 1) < Scalar(0.03))) return true;
    standards_.blind_depth = Scalar(0.2);
    estimate_.pose.position = camera + factor * (estimate_.pose.position - camera);
    return follow_from(estimate_.pose, observation, step, witness);
  }

  /// Whether a pose that still holds fits badly, or has had its sides crossed for a while: a few
  /// hypotheses, or a long interval, leave no time to challenge that.
  bool in_doubt() {
    constexpr double longest_swap = 0.15;  // seconds for which detectors err together
    const Support<Scalar>& support = estimate_.support;
    const bool crossed = support.crossed > 0 && estimate_.time - last_uncrossed_ > longest_swap;
    if (crossed || support.crossed == 0) last_uncrossed_ = estimate_.time;
    if constexpr (requires { starter_.searching(); }) {
      if (starter_.searching()) return true;
    }
    return crossed || support.explained < Scalar(0.7) * support.observed;
  }

  /// Asks the starter for a pose, which must beat the current one clearly if that still holds.
  /// Like the other steps, it returns whether the pose that it leaves explains the frame.
  template <class Observation, class Witness>
  bool restart(const Observation& observation, const Step& step, bool holds, Witness& witness) {
    const Skeleton<Scalar> view = skeleton();
    const Support<Scalar>& now = estimate_.support;
    const StartRequest<Scalar> request{
        .last = holds ? kinematics_.placed(view) : PlacedPose<Scalar>{&view, {}, {}},
        .least_explained = holds ? now.explained - now.crossed + now.observed / 10 : 0,
        .step = step,
        .hint = ever_tracked_ ? nullptr : &estimate_.hint,
        .missing = ever_tracked_ && !holds && !alone_ ? &whereabouts_ : nullptr,
        .time = estimate_.time,
        .followed = has_pose_};
    const auto* pose = starter_(subject_, engine_.set.likelihood(), observation, request);
    return pose == nullptr ? holds : follow_from(*pose, observation, step, witness);
  }

  Subject<TheBody, reach_of<Engine>()> subject_;
  Engine engine_;
  Starter starter_;
  TrackerOptions options_;
  Error settings_error_, camera_error_;
  Kinematics<Scalar, TheBody::size> kinematics_;
  std::optional<Vec3<Scalar>> lone_camera_ = lone_camera<Scalar>(engine_.set.likelihood());
  FloorScale<Scalar> floor_scale_;
  Standards<Scalar> standards_;
  Judge<Scalar, TheBody::size> judge_;
  Recollection<Scalar, TheBody::size> last_frame_;
  Whereabouts<Scalar> whereabouts_;
  Output estimate_;
  std::uint64_t frame_ = 0;
  double last_tracked_ = 0, last_uncrossed_ = 0;
  bool has_pose_ = false, just_started_ = false, ever_tracked_ = false, alone_ = false;
  bool measured_ = false;  // given joints have told the size
};

/// `method` is from `make_method`, or one of those in sampling_methods.hpp. The tracker works on
/// the body's scalar, whatever the cameras' is.
template <class TheBody, class Likelihood, Method TheMethod = JointMethod<>,
          class Starter = DefaultStarter<Likelihood, TheBody>,
          Executor TheExecutor = SerialExecutor>
auto make_tracker(const TheBody& body, Likelihood likelihood, const TheMethod& method = {},
                  const TrackerOptions& options = {}, Starter starter = {},
                  TheExecutor executor = {}) {
  using S = typename TheBody::Scalar;
  using Engine =
      typename TheMethod::template Engine<TheMethod, TheBody, OnScalar<S, Likelihood>, TheExecutor>;
  const auto build = [&] {
    return Engine(method, on_scalar<S>(std::move(likelihood)), std::move(executor));
  };
  return Tracker<TheBody, Engine, Starter>(body, build, std::move(starter), options);
}

}  // namespace hypersample
