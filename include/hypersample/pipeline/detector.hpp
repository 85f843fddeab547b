// Finds people and their 3D poses in one frame, from one view or several.
#pragma once

#include <optional>

#include "hypersample/body/detail/girth.hpp"
#include "hypersample/body/human_postures.hpp"
#include "hypersample/likelihood/detail/standing.hpp"
#include "hypersample/pipeline/detail/detector/cue_with.hpp"
#include "hypersample/pipeline/detail/detector/schedule.hpp"
#include "hypersample/pipeline/detail/tracker/judge.hpp"
#include "hypersample/pipeline/make_method.hpp"

namespace hypersample {

/// Somebody who may be in the frame. Rival readings of one person follow each other, and share
/// their `person`.
struct Candidate {
  int person = 0;
  float score = 1;                       ///< from 0 to 1
  float share = 1;                       ///< of this reading among its rivals
  Storage<Vec3<float>, 2> centres;       ///< guesses at the middle of the body
  float scale = 1;                       ///< a guess at its size, from several views
  float heading = 0;                     ///< as `Ground::facing` takes it
  std::optional<Vec3<float>> viewpoint;  ///< the camera's position, if only one sees the person
  Storage<int, 32> members;              ///< the cue's own numbers for what it saw of the person
};

struct CueTuning {
  PostureSearchOptions search;
  float scale_reach = 0.1F;      ///< how far off a candidate's scale may be, in its logarithm
  float least_explained = 0.5F;  ///< the share of its evidence that a detection must lie on
  float deviation = 0.02F;       ///< metres that every joint is off by, whatever the hypothesis
  bool polish = false;
  float girth = 0;  ///< in one view, the share by which the body is thicker than the generic one
};

/// A cue ties the detector to a kind of input: see detector_keypoints.hpp, detector_masks.hpp and
/// detector_images.hpp.
///   validate(), check(observation)      what is wrong with its settings, or with a frame
///   find(observation, options)          who may be there, and roughly where
///   bind(observation, candidate, pose)  the scorer of a likelihood, for a body near that pose
///   evidence(...)                       optional: as `bind`, but of only what each view shows by
///                                       itself; it is called last, to judge the pose
///   alone, together                     the tunings for a person in one view and in several
///   sharpen(candidate, body, pose)      optional: looks closer around a pose, before a new `bind`
template <class Cue, class Observation>
concept CueFor = requires(Cue& cue, const Observation& observation, const DetectorOptions& options,
                          const Candidate& candidate, const PlacedPose<float>& pose) {
  { cue.validate() } -> std::convertible_to<Error>;
  { cue.check(observation) } -> std::convertible_to<Error>;
  { cue.find(observation, options) } -> std::convertible_to<std::span<const Candidate>>;
  cue.bind(observation, candidate, pose);
  { cue.alone } -> std::convertible_to<CueTuning>;
  { cue.together } -> std::convertible_to<CueTuning>;
};

/// An `Error` that must be named one before it is tested, as in `if (const Error error = ...)`.
/// Bare, it would be true on failure, where the other `detect` is true on success.
struct [[nodiscard]] DetectionError : Error {
  explicit operator bool() const = delete;
};

/// Takes the world to be in metres. The same frame always gives the same result.
template <class Cue, Method TheMethod = JointMethod<>>
class Detector {
 public:
  explicit Detector(Cue cue, const DetectorOptions& options = {},
                    const Postures& postures = human_postures, const TheMethod& method = {})
      : cue_(std::move(cue)),
        options_(options),
        method_error_(validate(method)),
        rounds_({options.ground, body_.skeleton(), postures.bodies}, method, options.executor) {}

  /// The people in the frame, the surest first.
  template <class Observation>
  Result<std::vector<Detection>> detect(const Observation& observation) {
    std::vector<Detection> people;
    if (const Error error = detect(observation, people)) return error;
    return people;
  }

  /// The same, into `people`. It allocates only when a frame needs more room than any before it.
  template <class Observation>
  DetectionError detect(const Observation& observation, std::vector<Detection>& people) {
    people.clear();
    static_assert(CueFor<Cue, Observation>,
                  "the cue cannot read this frame: pass the observation that its header names, "
                  "and beside a likelihood of your own, std::tie of that and the likelihood's");
    if constexpr (CueFor<Cue, Observation>) {
      using Scorer = decltype(cue_.bind(observation, Candidate{}, PlacedPose<float>{}));
      using Proposal = std::remove_cvref_t<decltype(rounds_.search.set.proposal())>;
      if constexpr (ProposalFor<Proposal, Skeleton<float>, Scorer, Sample>) {
        return {find_people(observation, people)};
      } else {
        refuse<Proposal, Scorer, float>();
      }
    }
    return {};
  }

  Cue& cue() { return cue_; }

 private:
  using Sample = typename PoseSearch<TheMethod, PostureMixture, dynamic, AnyExecutor>::Sample;

  template <class Observation>
  Error find_people(const Observation& observation, std::vector<Detection>& people) {
    for (const Error error : {options_.validate(), method_error_, cue_.validate()}) {
      if (error) return error;
    }
    if (const Error error = cue_.check(observation)) return error;
    const auto candidates = cue_.find(observation, options_);
    for (auto first = candidates.begin();
         first != candidates.end() && std::ssize(people) < options_.most_people;) {
      const auto last = std::find_if(first, candidates.end(),
                                     [&](const Candidate& c) { return c.person != first->person; });
      if (first->score >= options_.least_score) add_person(observation, {first, last}, people);
      first = last;
    }
    return {};
  }

  template <class Scorer>
  struct OnFloor {
    Scorer scorer;
    std::optional<Standing> standing;

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
      const L cost = scorer.linearise(pose, stage, sink);
      return standing ? cost + standing->linearise(pose, sink) : cost;
    }
    [[nodiscard]] Support<float> support(const PlacedPose<float>& pose) const {
      return hs::support(scorer, pose);
    }
  };

  template <class Observation>
  void add_person(const Observation& observation, std::span<const Candidate> readings,
                  std::vector<Detection>& people) {
    constexpr float same_place = 0.2F;  // metres between roots
    poses_.clear();
    const CueTuning& tuning = readings[0].viewpoint ? cue_.alone : cue_.together;
    const Support<float> support = solve(observation, readings[0], tuning);
    if (poses_.empty() || !(support.explained > tuning.least_explained * support.observed)) return;
    for (const Candidate& rival : readings.subspan(1)) solve(observation, rival, tuning);
    modes_.reserve(poses_.capacity());
    Detection found = summarise_poses(poses_, tuning.deviation, modes_);
    found.score = readings[0].score;
    const auto repeats = [&](const Detection& other) {
      return norm(other.pose.position - found.pose.position) < same_place;
    };
    if (std::ranges::any_of(people, repeats)) return;
    judge(observation, readings[0], found);
    people.push_back(found);
  }

  /// Adds what the frame leaves open to what the hypotheses do, and sets the status.
  template <class Observation>
  void judge(const Observation& observation, const Candidate& candidate, Detection& found) {
    Standards<float> standards{.generic_bones = true};
    if (candidate.viewpoint) {
      found.doubt_distance(*candidate.viewpoint, options_.ground);
      standards.blind_depth = 0.2F;  // less than usual, since the size's share is counted
    }
    body_.reset_shape(found.hypotheses[0].scale);
    const Skeleton<float> skeleton = body_.skeleton();
    const PlacedPose<float> placed = kinematics_.place(skeleton, found.pose);
    judged_.assign(found);
    if constexpr (requires { cue_.evidence(observation, candidate, placed); }) {
      judge_(cue_.evidence(observation, candidate, placed), placed, standards, judged_);
    } else {
      judge_(cue_.bind(observation, candidate, placed), placed, standards, judged_);
    }
    if (standards.vouch_for(judged_, skeleton.scale)) judged_.status = Status::tracked;
    found.assign(judged_);
  }

  /// Adds the reading's poses, and returns how well the best of them explains the frame.
  template <class Observation>
  Support<float> solve(const Observation& observation, const Candidate& candidate,
                       const CueTuning& tuning) {
    rounds_.options = tuning.search;
    body_.reset_shape(candidate.scale);
    if (tuning.girth != 0) thicken(body_, tuning.girth);
    Skeleton<float> skeleton = body_.skeleton();
    std::optional<Standing> standing;
    if (candidate.viewpoint) standing.emplace(skeleton, options_.ground, *candidate.viewpoint);
    const auto bind = [&](const HumanPose& pose) {
      auto scorer = cue_.bind(observation, candidate, kinematics_.place(skeleton, pose));
      if constexpr (MovesRoot<TheMethod>) {
        return OnFloor<decltype(scorer)>{std::move(scorer), standing};
      } else {
        return scorer;
      }
    };
    const auto fit_scale = [&](const auto& scorer, float reach) {
      if (standing) return;
      rounds_.fit_scale(body_, scorer, reach);
      skeleton = body_.skeleton();
    };

    auto scorer = bind(HumanPose::typical(
        skeleton, {candidate.centres[0], options_.ground.facing(candidate.heading)}));
    const Random random(options_.seed);
    rounds_.begin(skeleton, scorer, candidate.centres, candidate.heading, random.fork(-1));
    if (!std::isfinite(rounds_.search.best_evidence())) return {};
    fit_scale(scorer, tuning.scale_reach);
    if constexpr (requires { cue_.sharpen(candidate, body_, HumanPose{}); }) {
      cue_.sharpen(candidate, body_, pose_of(rounds_.search.best()));
    }
    scorer = bind(pose_of(rounds_.search.best()));
    rounds_.widen(skeleton, scorer, random);
    fit_scale(scorer, tuning.scale_reach / 2);
    if (tuning.polish) rounds_.polish(skeleton, scorer);
    if (!std::isfinite(rounds_.search.best_evidence())) return {};
    collect(skeleton, candidate, standing);
    return support(scorer, kinematics_.place(skeleton, pose_of(rounds_.search.best())));
  }

  [[nodiscard]] HumanPose pose_of(const Sample& sample) const {
    HumanPose pose;
    read_pose(body_.skeleton(), sample, pose);
    return pose;
  }

  void collect(const Skeleton<float>& skeleton, const Candidate& candidate,
               const std::optional<Standing>& standing) {
    poses_.reserve(2UL * rounds_.most_trials());  // for a reading and its rival
    const auto tempered = [&](const Sample& trial) {
      return rounds_.options.temper * trial.log_weight;
    };
    const float total = log_sum_exp(rounds_.search.set.samples(), tempered);
    for (const Sample& trial : rounds_.search.set.samples()) {
      const float weight = std::exp(tempered(trial) - total);
      if (!(weight > 1e-4F)) continue;
      const HumanPose solved = pose_of(trial);
      const PlacedPose<float> placed = kinematics_.place(skeleton, solved);
      Hypothesis& pose = poses_.emplace_back(
          Hypothesis{solved, skeleton.scale, joints_of(placed), candidate.share * weight});
      if (!standing || !candidate.viewpoint) continue;
      const float factor = standing->enlargement(placed);
      const Vec3<float> origin = *candidate.viewpoint;
      pose.scale *= factor;
      pose.pose.position = origin + factor * (pose.pose.position - origin);
      for (Vec3<float>& joint : pose.joints) joint = origin + factor * (joint - origin);
    }
  }

  Cue cue_;
  DetectorOptions options_;
  Error method_error_;
  HumanBody body_ = human_body();
  DetectorRounds<TheMethod> rounds_;
  Kinematics<float, human_size> kinematics_;
  std::vector<Hypothesis> poses_;
  std::vector<PoseMode> modes_;
  Judge<float> judge_;  // of no fixed size, so that a program's trackers share its code
  Estimate<float> judged_;
};

template <class Cue, Method TheMethod = JointMethod<>>
auto make_detector(Cue cue, const TheMethod& method = {}, const DetectorOptions& options = {}) {
  return Detector<Cue, TheMethod>(std::move(cue), options, human_postures, method);
}

/// Adds a likelihood to the cue's own. The observation is `std::tie` of the cue's and its own.
template <class Cue, class Likelihood, Method TheMethod = JointMethod<>>
  requires(!Method<Likelihood>)
auto make_detector(Cue cue, Likelihood likelihood, const TheMethod& method = {},
                   const DetectorOptions& options = {}) {
  return make_detector(CueWith<Cue, OnScalar<float, Likelihood>>(
                           std::move(cue), on_scalar<float>(std::move(likelihood))),
                       method, options);
}

}  // namespace hypersample
