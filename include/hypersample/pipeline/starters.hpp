// Starters give a tracker its first pose, and a new one when it has lost the subject.
//
//   automatic                                        whether it can find a pose at all
//   starter(subject, likelihood, observation, request)  a pointer to a pose, or null; it may fit
//                                                    the subject's shape
//   confirm(likelihood)                              is called on every tracked frame
//   rival(likelihood, observation, pose, step)       optional, likewise: a better pose, or null
#pragma once

#include <type_traits>

#include "hypersample/pipeline/detail/tracker/pose_search.hpp"

namespace hypersample {

template <class S>
struct StartRequest {
  PlacedPose<S> last;     ///< if known, the subject is here and only the pose is in doubt
  S least_explained = 0;  ///< what a new pose must explain, sides uncrossed
  Step step;
};

/// Leaves the start to `Tracker::start`.
template <class TheBody>
struct ManualStarter {
  using ThePose = Pose<typename TheBody::Scalar, TheBody::size.parts>;
  static constexpr bool automatic = false;

  const ThePose* operator()(auto&... /*unused*/) const { return nullptr; }
  void confirm(auto& /*likelihood*/) const {}
};

/// Triangulates the main person's keypoints, then searches headings and limbs with the tracker's
/// own likelihood. Needs no knowledge of which way is up. With one camera the body keeps its size.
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
    const LandmarkCloud<S> cloud{likelihood.locate(observation, request.last), true};
    if (cloud.points.empty()) return nullptr;
    auto&& search = search_.take();
    const bool first = !subject.bones_fitted && !lone_camera<S>(likelihood);
    const S old_scale = subject.body.skeleton().scale;
    if (first) {
      const auto size = search.measure(subject.body.skeleton(), cloud);
      if (!size || !plausible_scale(*size * old_scale)) return nullptr;
      subject.rescale(*size * old_scale);
    }
    const Skeleton<S> skeleton = subject.body.skeleton();
    if (!search.begin(skeleton, cloud)) return nullptr;

    const auto scorer =
        bind_frame(likelihood, observation, at_midpoints(search.place(skeleton), cloud));
    search.find_pose(skeleton, scorer, 12, request.step.random);
    // A body of roughly known proportions explains little until they are fitted.
    const bool rough = first && is_rough(skeleton);
    if (rough) {
      shape_.clear();
      for (const ShapeParameter<S>& parameter : skeleton.shape) shape_.push_back(parameter.value);
      search.fit_shape(subject, scorer, request.step.random);
    }
    const Skeleton<S> shaped = subject.body.skeleton();
    const Support<S> fit = support(scorer, search.place(shaped));
    if (fit.explained - fit.crossed <=
        max(max(request.least_explained, S(0.6) * fit.observed), S(0.6))) {
      if (rough) {
        subject.body.reshape([&](int k) { return shape_[k]; });
        subject.forget_shape();
      }
      return nullptr;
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

  Scratch<PoseSearch<TheBody, TheReach>> search_;
  Pose<S, TheBody::size.parts> pose_;
  Storage<Vec3<S>, TheBody::size.sites> sites_;
  Storage<S, TheBody::size.shape> shape_;
};

template <class Likelihood, class TheBody>
using DefaultStarter =
    std::conditional_t<Locating<Likelihood>, KeypointStarter<TheBody, reach_of<Likelihood>()>,
                       ManualStarter<TheBody>>;

}  // namespace hypersample
