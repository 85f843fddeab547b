// Finds people and their 3D poses in one frame, from one view or several.
//
// A cue ties the detector to a kind of input: see detector_keypoints.hpp, detector_masks.hpp and
// detector_images.hpp. It has
//   validate(), check(observation)      what is wrong with its settings, or with a frame
//   find(observation, options)          a span of `Candidate`s: who may be there, and roughly where
//   bind(observation, candidate, pose)  a scorer with residuals, for a body near that pose
//   evidence(...)                       optional: as `bind`, but of only what each view shows by
//                                       itself; it is called last, to judge the pose
//   alone, together                     each a `CueTuning`, for a person in one view or in several
//   sharpen(candidate, body, pose)      optional: looks closer around a pose, before a new `bind`
#pragma once

#include <optional>

#include "hypersample/likelihood/detail/standing.hpp"
#include "hypersample/pipeline/detail/detector/search.hpp"
#include "hypersample/pipeline/detail/tracker/judge.hpp"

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
};

/// An `Error` that must be named one before it is tested, as in `if (const Error error = ...)`.
/// Bare, it would be true on failure, where the other `detect` is true on success.
struct [[nodiscard]] DetectionError : Error {
  explicit operator bool() const = delete;
};

/// Takes the world to be in metres. The same frame always gives the same result.
template <class Cue>
class Detector {
 public:
  explicit Detector(Cue cue, const DetectorOptions& options = {},
                    const Postures& postures = human_postures)
      : cue_(std::move(cue)),
        options_(options),
        search_(options.ground, postures, options.executor) {}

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
    if (const Error error = options_.validate()) return {error};
    if (const Error error = cue_.validate()) return {error};
    if (const Error error = cue_.check(observation)) return {error};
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

  Cue& cue() { return cue_; }

 private:
  template <class Scorer>
  struct OnFloor {
    Scorer scorer;
    std::optional<Standing> standing;

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<float>& stage, Sink& sink) const {
      const L cost = scorer.linearise(pose, stage, sink);
      return standing ? cost + standing->linearise(pose, sink) : cost;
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
    search_.options = tuning.search;
    body_.reset_shape(candidate.scale);
    Skeleton<float> skeleton = body_.skeleton();
    std::optional<Standing> standing;
    if (candidate.viewpoint) standing.emplace(skeleton, options_.ground, *candidate.viewpoint);
    const auto bind = [&](const HumanPose& pose) {
      auto scorer = cue_.bind(observation, candidate, kinematics_.place(skeleton, pose));
      return OnFloor<decltype(scorer)>{std::move(scorer), standing};
    };
    const auto fit_scale = [&](const auto& scorer, float reach) {
      if (standing) return;
      search_.fit_scale(body_, scorer, reach);
      skeleton = body_.skeleton();
    };

    auto scorer = bind(HumanPose::typical(
        skeleton, {candidate.centres[0], options_.ground.facing(candidate.heading)}));
    search_.begin(skeleton, scorer, candidate.centres, candidate.heading);
    if (!std::isfinite(search_.best().log_weight)) return {};
    fit_scale(scorer, tuning.scale_reach);
    if constexpr (requires { &Cue::sharpen; }) {
      cue_.sharpen(candidate, body_, search_.best().pose);
    }
    scorer = bind(search_.best().pose);
    search_.widen(skeleton, scorer, Random(options_.seed));
    fit_scale(scorer, tuning.scale_reach / 2);
    if (tuning.polish) search_.polish(skeleton, scorer);
    if (!std::isfinite(search_.best().log_weight)) return {};
    collect(skeleton, candidate, standing);
    return support(scorer.scorer, kinematics_.place(skeleton, search_.best().pose));
  }

  void collect(const Skeleton<float>& skeleton, const Candidate& candidate,
               const std::optional<Standing>& standing) {
    poses_.reserve(2 * search_.most_trials());  // for a reading and its rival
    const auto tempered = [&](const PostureTrial& t) {
      return search_.options.temper * t.log_weight;
    };
    const float total = log_sum_exp(search_.trials(), tempered);
    for (const PostureTrial& trial : search_.trials()) {
      const float weight = std::exp(tempered(trial) - total);
      if (!(weight > 1e-4F)) continue;
      const PlacedPose<float> placed = kinematics_.place(skeleton, trial.pose);
      Hypothesis& pose = poses_.emplace_back(
          Hypothesis{trial.pose, skeleton.scale, joints_of(placed), candidate.share * weight});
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
  PostureSearch search_;
  HumanBody body_ = human_body();
  Kinematics<float, human_size> kinematics_;
  std::vector<Hypothesis> poses_;
  std::vector<PoseMode> modes_;
  Judge<float> judge_;  // of no fixed size, so that a program's trackers share its code
  Estimate<float> judged_;
};

}  // namespace hypersample
