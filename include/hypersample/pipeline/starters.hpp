// Starters give a tracker its first pose, and a new one when it has lost the subject.
#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>

#include "hypersample/pipeline/detail/tracker/first_pose.hpp"
#include "hypersample/pipeline/detail/tracker/recognition.hpp"

namespace hypersample {

template <class S>
struct StartRequest {
  PlacedPose<S> last;     ///< if known, the subject is here and only the pose is in doubt
  S least_explained = 0;  ///< what a new pose must explain, sides uncrossed
  Step step;
  /// `Estimate::hint`. Null once a frame has been tracked, which clears the calibration of blame.
  std::string_view* hint = nullptr;
  /// Where the subject was last seen, if whoever is found now may be somebody else.
  const Whereabouts<S>* missing = nullptr;
  double time = 0;
  bool followed = false;  ///< whether the tracker has solved this frame from an earlier pose

  /// What a starter returns when it finds no pose; the cause is empty if nobody is in view.
  [[nodiscard]] std::nullptr_t fail(std::string_view cause) const {
    if (hint != nullptr) *hint = cause;
    return nullptr;
  }
};

///   automatic                                           whether it can find a pose at all
///   starter(subject, likelihood, observation, request)  a pointer to a pose, or null; it may fit
///                                                       the subject's shape
///   confirm(likelihood)                                 is called on every tracked frame
///   rival(likelihood, observation, pose, fit, step)     optional, likewise: a better pose, or null
///   searching()                                         optional: whether to call it in the next
///                                                       frame, however well that is tracked
///   move_cameras(cameras)                               optional, for one with cameras of its own
template <class Starter, class TheSubject, class Likelihood, class Observation>
concept StarterFor = requires(
    Starter& starter, TheSubject& subject, Likelihood& likelihood, const Observation& observation,
    const StartRequest<decltype(subject.body.skeleton().scale)>& request) {
  { Starter::automatic } -> std::convertible_to<bool>;
  starter(subject, likelihood, observation, request)->rotations;
  starter.confirm(likelihood);
};

namespace detail {
inline constexpr std::string_view rays_do_not_meet =
    "the cameras see somebody, but their rays do not meet: each camera's rotation and translation "
    "must take the world to the camera, not the reverse, and the frame must list them in order";
inline constexpr std::string_view size_is_wrong =
    "the subject is not the body's size: the calibration must be in metres, as "
    "camera.cast<float>(0.001) makes one in millimetres, and take the world to the camera";
inline constexpr std::string_view no_pose_fits =
    "no pose of the body fits the keypoints: they must be in the given layout, and the calibration "
    "must take the world to the camera";
}  // namespace detail

/// Leaves the start to `Tracker::start`.
template <class TheBody>
struct ManualStarter {
  using ThePose = Pose<typename TheBody::Scalar, TheBody::size.parts>;
  static constexpr bool automatic = false;

  const ThePose* operator()(auto& /*subject*/, auto& /*likelihood*/, const auto& /*observation*/,
                            const auto& request) const {
    return request.fail(
        "nothing in view fits the given pose: it and the calibration must be in metres, and the "
        "calibration must take the world to the camera");
  }
  void confirm(auto& /*likelihood*/) const {}
};

/// Triangulates the main person's keypoints, then searches headings and limbs with the tracker's
/// own likelihood. Needs no knowledge of which way is up. With one camera the body keeps its size.
/// After a loss it takes only somebody whose place and build make them likelier than a stranger.
template <class TheBody, Reach TheReach = Reach::surface, bool Gradual = false>
class KeypointStarter {
 public:
  using S = typename TheBody::Scalar;
  static constexpr bool automatic = true;

  template <class Likelihood, class Observation>
  [[gnu::noinline]] const Pose<S, TheBody::size.parts>* operator()(auto& subject,
                                                                   Likelihood& likelihood,
                                                                   const Observation& observation,
                                                                   const StartRequest<S>& request) {
    pace_.begin_frame(request.followed ? allowance / 2 : allowance);
    const bool resumes = pace_.begun();
    free_.reserve([&](auto& free) { free.reserve(*request.last.skeleton); });
    if (request.missing == nullptr) recognition_.reset(*request.last.skeleton);
    const LandmarkCloud<S> cloud{likelihood.locate(observation, request.last), true};
    if (cloud.points.empty() && request.hint == nullptr) return nullptr;
    auto&& search = search_.take();
    if (cloud.points.empty()) {
      // How much is observed does not depend on the pose that it is measured against.
      const Skeleton<S>& skeleton = *request.last.skeleton;
      const auto anybody = bind_frame(likelihood, observation, PlacedPose<S>{&skeleton, {}, {}});
      const bool in_two_views = support(anybody, search.place_typical(skeleton)).observed > S(1.1);
      return request.fail(in_two_views ? detail::rays_do_not_meet : "");
    }
    if (pace_.due(0)) {
      first_ = !subject.bones_fitted && !lone_camera<S>(likelihood);
      const std::string_view fault = first_ ? measure(subject, search, cloud) : "";
      if (!fault.empty()) return request.fail(fault);
    }
    const Skeleton<S> skeleton = subject.body.skeleton();
    if (!search.begin(skeleton, cloud)) return request.fail(detail::no_pose_fits);

    const auto scorer =
        bind_frame(likelihood, observation, at_midpoints(search.place(skeleton), cloud));
    if (resumes) search.resume(skeleton, scorer, pose_);
    search.pace = pace_;
    const bool found = find(subject, likelihood, scorer, search, cloud, request);
    pace_ = search.pace;
    pose_ = search.pose();
    return found && pace_.due(allowance / 2) ? &pose_ : nullptr;
  }

  void confirm(auto& likelihood) const { likelihood.confirm(); }
  [[nodiscard]] bool searching() const { return pace_.behind(); }

 private:
  using Search = FirstPose<TheBody, TheReach, Gradual>;
  static constexpr int allowance = 40;  // iterations of one pose, in a frame of a gradual search

  /// Gives the body the cloud's size, or returns why not.
  static std::string_view measure(auto& subject, Search& search, const LandmarkCloud<S>& cloud) {
    const S old_scale = subject.body.skeleton().scale;
    const auto size = search.measure(subject.body.skeleton(), cloud);
    if (!size) return detail::no_pose_fits;
    if (!plausible_scale(*size * old_scale)) return detail::size_is_wrong;
    subject.rescale(*size * old_scale);
    return {};
  }

  /// Of a sum, the term that found the person. Outlines beside it would outvote it on which way a
  /// body of unfitted shape faces, which they cannot tell.
  static const auto& locating(const auto& scorer) {
    if constexpr (requires { std::get<0>(scorer.scorers); }) {
      return std::get<0>(scorer.scorers);
    } else {
      return scorer;
    }
  }

  /// False if the search has ended without a pose.
  bool find(auto& subject, auto& likelihood, const auto& scorer, Search& search,
            const LandmarkCloud<S>& cloud, const StartRequest<S>& request) {
    const Random random = request.step.random;
    const auto& lead = locating(scorer);
    search.find_pose(subject.body.skeleton(), lead, 12, random);
    if (search.pace.due(4)) resized_ = first_ && resize(subject, lead, search, cloud);
    if (resized_) search.find_pose(subject.body.skeleton(), lead, 12, random);
    if constexpr (!std::is_same_v<decltype(lead), decltype(scorer)>) {
      search.refine(subject.body.skeleton(), scorer, random);
    }
    // A body of roughly known proportions explains little until they are fitted.
    if (search.pace.due(0)) {
      rough_ = first_ && is_rough(subject.body.skeleton());
      shape_.clear();
      for (const ShapeParameter<S>& parameter : subject.body.skeleton().shape)
        shape_.push_back(parameter.value);
    }
    if (rough_) search.fit_shape(subject, scorer, random);
    if (search.pace.due(4) && !accepts(subject, likelihood, scorer, search, request)) return false;
    if (first_) search.fit_shape(subject, scorer, random);
    return true;
  }

  bool accepts(auto& subject, auto& likelihood, const auto& scorer, Search& search,
               const StartRequest<S>& request) {
    const Skeleton<S> skeleton = subject.body.skeleton();
    const PlacedPose<S> pose = search.place(skeleton);
    const Support<S> fit = support(scorer, pose);
    if (fit.explained - fit.crossed <=
        max(max(request.least_explained, S(0.6) * fit.observed), S(0.4))) {
      if (rough_) {
        subject.body.reshape([&](int k) { return shape_[k]; });
        subject.forget_shape();
      }
      std::ignore = request.fail(detail::no_pose_fits);
      return false;
    }
    if (request.missing == nullptr) return true;
    auto&& free = free_.take();
    const Verdict verdict = recognition_(*request.missing, free.find(scorer, pose), pose,
                                         request.time, request.step.interval);
    if constexpr (requires { likelihood.disown(); }) {
      if (verdict == Verdict::stranger) likelihood.disown();
    }
    if (verdict == Verdict::open) search.pace.repeat();
    return verdict == Verdict::subject;
  }

  /// Whether a joint or landmark is uncertain by half the reach within which it is explained.
  static bool is_rough(const Skeleton<S>& skeleton) {
    return std::ranges::any_of(skeleton.modes, [&](const ShapeMode<S>& mode) {
      return skeleton.shape[mode.parameter].deviation * norm(mode.direction) > S(0.05);
    });
  }

  /// Midpoints come closer together as left and right part, so without a trunk in view they tell
  /// the size badly. A first pose sorts out the sides, and the bones can then be measured.
  [[gnu::noinline]] bool resize(auto& subject, const auto& scorer, Search& search,
                                const LandmarkCloud<S>& cloud) {
    const Skeleton<S> skeleton = subject.body.skeleton();
    auto&& free = free_.take();
    const S size = rigid_size(skeleton, free.find(scorer, search.place(skeleton))).value_or(1);
    if (abs(size - 1) < S(0.1) || !plausible_scale(size * skeleton.scale)) return false;
    subject.rescale(size * skeleton.scale);
    search.begin(subject.body.skeleton(), cloud);
    return true;
  }

  /// A stand-in pose by which the likelihood picks the person that was triangulated.
  PlacedPose<S> at_midpoints(const PlacedPose<S>& rough, const LandmarkCloud<S>& cloud) {
    const Skeleton<S>& skeleton = *rough.skeleton;
    sites_.resize(skeleton.site_count());
    std::ranges::copy(rough.sites, sites_.begin());
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      if (cloud.has(k)) sites_[skeleton.landmarks[k].site] = cloud[k];
    }
    return {&skeleton, rough.frames, sites_};
  }

  Scratch<Search> search_;
  Scratch<FreeLandmarks<S, TheBody::size.landmarks>> free_;
  Recognition<S, TheBody::size.landmarks> recognition_;
  Pose<S, TheBody::size.parts> pose_;
  Storage<Vec3<S>, TheBody::size.sites> sites_;
  Storage<S, TheBody::size.shape> shape_;
  [[no_unique_address]] Pace<Gradual> pace_;
  bool first_ = false, resized_ = false, rough_ = false;  // of the search in hand
};

/// The same search over some 25 frames, which are `lost`, so that none costs more than a few that
/// are tracked. It is for a processor without SIMD that has a deadline.
template <class TheBody>
using GradualStarter = KeypointStarter<TheBody, Reach::landmarks, true>;

template <class Likelihood, class TheBody>
using DefaultStarter =
    std::conditional_t<Locating<Likelihood>, KeypointStarter<TheBody, reach_of<Likelihood>()>,
                       ManualStarter<TheBody>>;

}  // namespace hypersample
