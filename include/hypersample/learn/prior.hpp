// Learns a body's joint and motion priors from clips of its poses.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/body/kinematics.hpp"

namespace hypersample {

/// Evenly spaced poses of one body.
struct PoseClip {
  double frame_time = 0;  ///< seconds
  std::vector<Pose<double>> poses;
};

struct LearnedPrior {
  std::vector<JointPrior<double>> joints;  ///< one per part
  MotionPrior<double> motion;
};

struct PriorOptions {
  /// Radians, added to every joint's spread: motion capture makes exact hinges of real joints.
  double looseness = 0.05;
  /// Also learn from every pose's mirror image. The body must be symmetric in x.
  bool symmetric = true;
  double fastest = 20;  ///< rad/s; any faster turn is a glitch in the capture
};

namespace detail {

inline Quat<double> mirrored_in_x(const Quat<double>& q) { return {q.w, {q.v.x, -q.v.y, -q.v.z}}; }

/// Calls `visit(pose, later pose, seconds between, weight)` for poses about `seconds` apart. A clip
/// counts as the root of its duration, so that one long clip does not decide the prior.
template <class Visit>
void each_pose_pair(std::span<const PoseClip> clips, double seconds, Visit visit) {
  for (const PoseClip& clip : clips) {
    const auto count = std::ssize(clip.poses);
    const auto lag = seconds > 0 ? std::max(1L, std::lround(seconds / clip.frame_time)) : 0;
    const double weight = std::sqrt(clip.frame_time / static_cast<double>(count));
    for (std::ptrdiff_t i = 0; i + lag < count; ++i) {
      visit(clip.poses[i], clip.poses[i + lag], static_cast<double>(lag) * clip.frame_time, weight);
    }
  }
}

/// One joint's rotations through the clips, and the mirror images of `mirror`'s unless that is -1.
struct JointTracks {
  std::span<const PoseClip> clips;
  int part = 0, mirror = -1;
  double fastest = 0;  ///< see `PriorOptions`

  /// As `each_pose_pair`, with rotations for poses.
  template <class Visit>
  void each(double seconds, Visit visit) const {
    each_pose_pair(clips, seconds,
                   [&](const auto& a, const auto& b, double between, double weight) {
                     visit(a.rotations[part], b.rotations[part], between, weight);
                     if (mirror < 0) return;
                     visit(mirrored_in_x(a.rotations[mirror]), mirrored_in_x(b.rotations[mirror]),
                           between, weight);
                   });
  }
};

/// A weighted mean of outer products.
struct SecondMoment {
  Sym3<double> sum;
  double total = 0;

  void add(const Vec3<double>& v, double weight) {
    sum += Sym3<double>::outer(weight * v, v);
    total += weight;
  }
  [[nodiscard]] Sym3<double> mean() const { return (1 / total) * sum; }
};

inline Sym3<double> step_moment(const JointTracks& tracks, double seconds,
                                const MotionPrior<double>& motion) {
  SecondMoment moment;
  tracks.each(seconds, [&](const auto& a, const auto& b, double between, double weight) {
    const Vec3<double> turn = local(a, b);
    const double scale = std::sqrt(motion.growth(seconds) / motion.growth(between));
    moment.add((scale * min(tracks.fastest * between / norm(turn), 1.0)) * turn, weight);
  });
  return moment.mean();
}

inline JointPrior<double> learn_posture(const JointTracks& tracks, double looseness) {
  JointPrior<double> prior;
  for (int iteration = 0; iteration < 8; ++iteration) {
    Vec3<double> sum;
    double total = 0;
    tracks.each(0, [&](const auto& q, const auto& /*same*/, double /*between*/, double weight) {
      sum += weight * local(prior.mean, q);
      total += weight;
    });
    prior.mean = retract(prior.mean, (1 / total) * sum);
  }
  SecondMoment moment;
  std::array<std::vector<double>, 3> axes;
  tracks.each(0, [&](const auto& q, const auto& /*same*/, double /*between*/, double weight) {
    const Vec3<double> e = local(prior.mean, q);
    moment.add(e, weight);
    for (int axis = 0; axis < 3; ++axis) axes[axis].push_back(to_eigen(e)[axis]);
  });
  const Sym3<double> spread = moment.mean();
  prior.covariance = spread + Sym3<double>::isotropic(square(looseness));

  // A hinge's range is well covered by a few clips, and a ball joint's is not. The margin grows
  // with the spread in a second direction, which the sum of the principal minors measures.
  const double minors =
      square(trace(spread)) - trace(Sym3<double>::upper(spread.full() * spread.full()));
  const double margin = 2 * looseness + 3 * std::sqrt(max(minors / 2 / trace(spread), 0.0));
  for (auto& values : axes) std::ranges::sort(values);
  const std::size_t tail = axes[0].size() / 1000;
  const auto at = [&](std::size_t i, double shift) {
    return Vec3<double>{axes[0][i] + shift, axes[1][i] + shift, axes[2][i] + shift};
  };
  prior.lower = at(tail, -margin);
  prior.upper = at(axes[0].size() - 1 - tail, margin);
  return prior;
}

inline Error check_clip(int parts, const PoseClip& clip) {
  if (!(clip.frame_time > 0 && std::isfinite(clip.frame_time))) {
    return {"a clip's frame time is not a positive number"};
  }
  for (const Pose<double>& pose : clip.poses) {
    if (pose.rotations.size() != parts) return {"a clip is of another body"};
    double sum = norm(pose.position);
    for (const Quat<double>& rotation : pose.rotations) sum += rotation.w + norm(rotation.v);
    if (!std::isfinite(sum)) return {"a clip holds a value that is not a finite number"};
  }
  return {};
}

}  // namespace detail

template <class S>
Result<LearnedPrior> learn_prior(const Skeleton<S>& skeleton, std::span<const PoseClip> clips,
                                 const PriorOptions& options = {}) {
  constexpr double interval = MotionPrior<double>::interval;
  constexpr double long_interval = 4 * interval;
  bool enough = false;
  for (int c = 0; c < std::ssize(clips); ++c) {
    if (const Error error = detail::check_clip(skeleton.part_count(), clips[c]))
      return Error{error.message, c};
    const auto steps = static_cast<double>(std::ssize(clips[c].poses) - 1);
    enough = enough || (steps >= 4 && steps * clips[c].frame_time >= 2 * long_interval);
  }
  if (!enough) return Error{"no clip is long enough to learn from"};
  if (!(options.looseness > 0)) return Error{"the looseness is not positive"};

  const auto tracks = [&](int part) {
    const int mirror = skeleton.parts[part].mirror < 0 ? part : skeleton.parts[part].mirror;
    return detail::JointTracks{clips, part, options.symmetric ? mirror : -1, options.fastest};
  };
  LearnedPrior prior;
  // Clips slower than 60 Hz are scaled by the exponent, so it is found by iterating.
  for (int iteration = 0; iteration < 30; ++iteration) {
    const double last_exponent = prior.motion.exponent;
    double nearby = 0;
    double distant = 0;
    for (int i = 0; i < skeleton.part_count(); ++i) {
      nearby += trace(detail::step_moment(tracks(i), interval, prior.motion));
      distant += trace(detail::step_moment(tracks(i), long_interval, prior.motion));
    }
    prior.motion.exponent =
        clamp(std::log(distant / nearby) / std::log(long_interval / interval), 1, 2);
    if (abs(prior.motion.exponent - last_exponent) < 1e-6) break;
  }
  constexpr double least_step = 1e-6;
  for (int i = 0; i < skeleton.part_count(); ++i) {
    JointPrior<double>& joint = prior.joints.emplace_back();
    if (i > 0) joint = detail::learn_posture(tracks(i), options.looseness);
    joint.step = detail::step_moment(tracks(i), interval, prior.motion);
    joint.step += Sym3<double>::isotropic(least_step + trace(joint.step) / 100);
  }
  detail::SecondMoment move;
  detail::each_pose_pair(clips, interval, [&](auto& a, auto& b, double between, double w) {
    move.add((1 / std::sqrt(prior.motion.growth(between))) * (b.position - a.position), w);
  });
  prior.motion.step = trace(move.mean()) / 3 + least_step;
  return prior;
}

/// Gives a body of any form the priors of one take, if that is long enough. It shows what is usual,
/// but not what is impossible, nor how fast the subject can be.
inline void set_rough_priors(std::span<const PoseClip> clips, double fastest, Body<float>& body) {
  const auto learned = learn_prior(body.skeleton(), clips,
                                   {.looseness = 0.2, .symmetric = false, .fastest = fastest});
  if (!learned) return;
  LearnedPrior prior = *learned;
  for (JointPrior<double>& joint : prior.joints) {
    joint = {.mean = joint.mean, .covariance = joint.covariance, .step = joint.step};
    joint.step += Sym3<double>::isotropic(1e-4);
  }
  prior.motion.step = max(prior.motion.step, static_cast<double>(body.skeleton().motion.step));
  body.set_priors(prior.joints, prior.motion);
}

}  // namespace hypersample
