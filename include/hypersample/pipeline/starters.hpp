// Starters give a tracker its first pose, and a new one when it has lost the subject.
#pragma once

#include <string_view>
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
template <class TheBody, Reach TheReach = Reach::surface>
class KeypointStarter {
 public:
  using S = typename TheBody::Scalar;
  static constexpr bool automatic = true;

  template <class Likelihood, class Observation>
  [[gnu::noinline]] const Pose<S, TheBody::size.parts>* operator()(auto& subject,
                                                                   Likelihood& likelihood,
                                                                   const Observation& observation,
                                                                   const StartRequest<S>& request) {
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
    const bool first = !subject.bones_fitted && !lone_camera<S>(likelihood);
    const S old_scale = subject.body.skeleton().scale;
    if (first) {
      const auto size = search.measure(subject.body.skeleton(), cloud);
      if (!size) return request.fail(detail::no_pose_fits);
      if (!plausible_scale(*size * old_scale)) return request.fail(detail::size_is_wrong);
      subject.rescale(*size * old_scale);
    }
    const Skeleton<S> skeleton = subject.body.skeleton();
    if (!search.begin(skeleton, cloud)) return request.fail(detail::no_pose_fits);

    const auto scorer =
        bind_frame(likelihood, observation, at_midpoints(search.place(skeleton), cloud));
    search.find_pose(skeleton, scorer, 12, request.step.random);
    if (first) resize(subject, scorer, search, cloud, request.step.random);
    // A body of roughly known proportions explains little until they are fitted.
    const bool rough = first && is_rough(subject.body.skeleton());
    if (rough) {
      shape_.clear();
      for (const ShapeParameter<S>& parameter : skeleton.shape) shape_.push_back(parameter.value);
      search.fit_shape(subject, scorer, request.step.random);
    }
    const Skeleton<S> shaped = subject.body.skeleton();
    const Support<S> fit = support(scorer, search.place(shaped));
    if (fit.explained - fit.crossed <=
        max(max(request.least_explained, S(0.6) * fit.observed), S(0.4))) {
      if (rough) {
        subject.body.reshape([&](int k) { return shape_[k]; });
        subject.forget_shape();
      }
      return request.fail(detail::no_pose_fits);
    }
    if (request.missing != nullptr) {
      auto&& free = free_.take();
      const PlacedPose<S> pose = search.place(shaped);
      const Verdict verdict = recognition_(*request.missing, free.find(scorer, pose), pose,
                                           request.time, request.step.interval);
      if constexpr (requires { likelihood.disown(); }) {
        if (verdict == Verdict::stranger) likelihood.disown();
      }
      if (verdict != Verdict::subject) return nullptr;
    }
    if (first) search.fit_shape(subject, scorer, request.step.random);
    pose_ = search.pose();
    return &pose_;
  }

  void confirm(auto& likelihood) const { likelihood.confirm(); }

 private:
  /// Whether a joint or landmark is uncertain by half the reach within which it is explained.
  static bool is_rough(const Skeleton<S>& skeleton) {
    return std::ranges::any_of(skeleton.modes, [&](const ShapeMode<S>& mode) {
      return skeleton.shape[mode.parameter].deviation * norm(mode.direction) > S(0.05);
    });
  }

  /// Midpoints come closer together as left and right part, so without a trunk in view they tell
  /// the size badly. A first pose sorts out the sides, and the bones can then be measured.
  template <class Search>
  [[gnu::noinline]] void resize(auto& subject, const auto& scorer, Search& search,
                                const LandmarkCloud<S>& cloud, Random random) {
    const Skeleton<S> skeleton = subject.body.skeleton();
    auto&& free = free_.take();
    const S size = rigid_size(skeleton, free.find(scorer, search.place(skeleton))).value_or(1);
    if (abs(size - 1) < S(0.1) || !plausible_scale(size * skeleton.scale)) return;
    subject.rescale(size * skeleton.scale);
    search.begin(subject.body.skeleton(), cloud);
    search.find_pose(subject.body.skeleton(), scorer, 12, random);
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

  Scratch<FirstPose<TheBody, TheReach>> search_;
  Scratch<FreeLandmarks<S, TheBody::size.landmarks>> free_;
  Recognition<S, TheBody::size.landmarks> recognition_;
  Pose<S, TheBody::size.parts> pose_;
  Storage<Vec3<S>, TheBody::size.sites> sites_;
  Storage<S, TheBody::size.shape> shape_;
};

template <class Likelihood, class TheBody>
using DefaultStarter =
    std::conditional_t<Locating<Likelihood>, KeypointStarter<TheBody, reach_of<Likelihood>()>,
                       ManualStarter<TheBody>>;

}  // namespace hypersample
