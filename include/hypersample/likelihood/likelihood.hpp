// The likelihood concept. A likelihood binds one frame and returns a cheap const scorer, which is
// valid until the next `bind` and while the observation lives.
//
// A scorer needs one function: `scorer(part)`, the log-likelihood of a placed part, on scalars or
// lanes. It may add:
//   associate(pose)  a scorer specialised to a whole pose, before its parts are scored;
//   linearise(...)   residuals for `GaussNewton`: see residuals.hpp;
//   support(pose)    how much of the frame the pose explains, for a tracker's status.
// A likelihood may add:
//   check(observation), check_body(skeleton), validate()
//                    what is wrong with a frame, with a body, and with its own settings;
//   move_cameras(cameras)
//                    takes its cameras as they are from now on, or returns an `Error`;
//   cast<T>()        itself on another scalar, so that a tracker can give it the body's;
//   outlines = true  a static member, to be tracked with `outline_tuning` by default.
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample {

/// `hint` is what the caller knows beforehand. A tracker passes its last `PlacedPose`, which
/// carries the skeleton even when the pose is not known.
template <class Likelihood, class Observation, class Hint>
  requires requires(Likelihood& l, const Observation& o, const Hint& h) { l.bind(o, h); } ||
           requires(Likelihood& l, const Observation& o) { l.bind(o); }
auto bind_frame(Likelihood& likelihood, const Observation& observation, const Hint& hint) {
  if constexpr (requires { likelihood.bind(observation, hint); }) {
    return likelihood.bind(observation, hint);
  } else {
    return likelihood.bind(observation);
  }
}

template <class Likelihood, class Observation, class Hint>
concept LikelihoodOf = requires(Likelihood& likelihood, const Observation& observation,
                                const Hint& hint) { bind_frame(likelihood, observation, hint); };

template <class Scorer, class L>
concept PartScorer = requires(const Scorer& scorer, const PlacedPart<L>& part) {
  { scorer(part) } -> std::convertible_to<L>;
};

/// A likelihood that can triangulate its subject with `locate(observation, pose)`, so that a
/// tracker starts by itself, and is told by `confirm()` when it has bound the right person.
/// With `disown()` it is also told of a stranger, whom `locate` should then pass over.
template <class Likelihood>
concept Locating = requires(Likelihood& likelihood) { likelihood.confirm(); };

template <class Likelihood>
concept SeesOutlines = Likelihood::outlines;

/// A likelihood with the same settings on scalar `S`; itself, if it is on that or has no `cast`.
template <class S, class Likelihood>
decltype(auto) on_scalar(Likelihood&& likelihood) {
  using Own = std::remove_cvref_t<Likelihood>;
  if constexpr (requires {
                  requires !std::same_as<decltype(likelihood.template cast<S>()), Own>;
                }) {
    return likelihood.template cast<S>();
  } else {
    return std::forward<Likelihood>(likelihood);
  }
}

template <class S, class Likelihood>
using OnScalar = std::remove_cvref_t<decltype(on_scalar<S>(std::declval<Likelihood>()))>;

/// The scorer to use on the parts of this pose, and on small changes to them.
template <class Scorer, class L>
decltype(auto) associate(const Scorer& scorer, const PlacedPose<L>& pose) {
  if constexpr (requires { scorer.associate(pose); }) {
    return scorer.associate(pose);
  } else {
    return scorer;
  }
}

/// Amounts of evidence, in views: a camera that shows the whole subject counts as one.
template <class S>
struct Support {
  S observed = 0;
  S explained = 0;  ///< the share of `observed` that lies on the pose
  S crossed = 0;    ///< the share of `explained` that most views put on the other side of the body
  S misfit = 0;     ///< `observed`, times the size of the residuals relative to the usual
  S outlined = 0;   ///< the share of `observed` that is silhouettes
  S ranged = 0;     ///< and the share that measures distance, as a depth camera does

  friend Support operator+(const Support& a, const Support& b) {
    return {a.observed + b.observed, a.explained + b.explained, a.crossed + b.crossed,
            a.misfit + b.misfit,     a.outlined + b.outlined,   a.ranged + b.ranged};
  }
};

template <class Scorer, class S>
concept HasSupport =
    requires(const Scorer& scorer, const PlacedPose<S>& pose) { scorer.support(pose); };

/// A scorer without `support` is taken to agree with any pose.
template <class Scorer, class S>
Support<S> support(const Scorer& scorer, const PlacedPose<S>& pose) {
  if constexpr (HasSupport<Scorer, S>) {
    return scorer.support(pose);
  } else {
    return {1, 1};
  }
}

/// Where the camera is, for a likelihood whose `rig()` has only one.
template <class S, class Likelihood>
std::optional<Vec3<S>> lone_camera(const Likelihood& likelihood) {
  if constexpr (requires { likelihood.rig(); }) {
    if (likelihood.rig().size() == 1) return likelihood.rig()[0].position();
  }
  return std::nullopt;
}

template <class Likelihood, class Observation>
Error check_frame(const Likelihood& likelihood, const Observation& observation) {
  if constexpr (requires { likelihood.check(observation); }) {
    return likelihood.check(observation);
  } else {
    return {};
  }
}

template <class Likelihood, class S>
Error check_body(const Likelihood& likelihood, const Skeleton<S>& skeleton) {
  if constexpr (requires { likelihood.check_body(skeleton); }) {
    return likelihood.check_body(skeleton);
  } else {
    return {};
  }
}

/// Gives a likelihood or a starter its cameras as they now are, if it has any.
template <class Policy, class Cameras>
Error move_cameras(Policy& policy, const Cameras& cameras) {
  if constexpr (requires { policy.move_cameras(cameras); }) {
    return policy.move_cameras(cameras);
  } else {
    return {};
  }
}

/// What is wrong with a policy's settings, if it can tell.
template <class Policy>
Error validate(const Policy& policy) {
  if constexpr (requires { policy.validate(); }) {
    return policy.validate();
  } else {
    return {};
  }
}

}  // namespace hypersample
