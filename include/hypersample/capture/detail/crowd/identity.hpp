// Where a person was and how they are built: what tells whether a newcomer is they.
#pragma once

#include <cmath>
#include <span>

#include "hypersample/capture/detail/crowd/views.hpp"

namespace hypersample {

/// What a crowd remembers of one person.
template <class S>
struct Trace {
  Points<S> points;  ///< when last tracked
  Eigen::Vector3<S> velocity = Eigen::Vector3<S>::Zero();
  double time = 0;
  Picks picks;  ///< in this frame
  /// The pose is wrong or another's. The tracker is shown nothing until it has let go of it.
  bool adrift = false;

  // These hold only while a frame is shared out.
  Skeleton<S> skeleton;
  bool posed = false;  ///< the tracker still has a pose
  bool found = false;  ///< among the newcomers
  Points<S> expected;
  S nearest = 0;  ///< the distance to the first pick

  [[nodiscard]] bool firm() const { return count_views(picks) >= 2; }

  void record(std::span<const Eigen::Vector3<S>> joints, double now) {
    const auto interval = static_cast<S>(now - time);
    Eigen::Vector3<S> move = Eigen::Vector3<S>::Zero();
    for (std::size_t k = 0; k < points.size(); ++k) move += joints[k] - points[k];
    move /= static_cast<S>(joints.size());
    if (points.empty() || interval > coast || !(move.norm() < fastest * interval)) {
      velocity.setZero();
    } else {
      velocity += (1 - std::exp(-interval / smoothing)) * (move / interval - velocity);
    }
    points.assign(joints.begin(), joints.end());
    time = now;
  }

  void predict(double now) {
    expected = points;
    for (auto& point : expected) point += min(static_cast<S>(now - time), coast) * velocity;
  }

  static constexpr S coast = S(0.6);      // seconds for which somebody unseen keeps going
  static constexpr S smoothing = S(0.1);  // seconds
  static constexpr S fastest = 12;        // m/s; anything faster is a restart
};

/// The log odds that somebody found `distance` metres from where a person was expected, `absence`
/// seconds after they were last tracked, is that person and not a stranger.
inline double odds_by_place(double distance, double absence) {
  constexpr double room = 2.5;      // metres: the deviation of where a stranger turns up
  constexpr double anywhere = 0.6;  // the odds, after a long absence, of returning somewhere else
  const double wander = min(0.25 + 0.7 * absence, room);
  const double near = square(room / wander) * std::exp(-square(distance / wander) / 2);
  const bool reachable = distance < 1 + 4 * absence;
  return std::log(max(near, reachable ? anywhere * wander / room : 1e-9));
}

/// The same, for somebody whose size differs from the person's by this logarithm, averaged over
/// `frames` frames.
inline double odds_by_build(double difference, int frames) {
  constexpr double strangers = 0.08;  // the deviation between two people
  const double own = std::sqrt(square(0.02) + square(0.035) / frames);
  return max(
      std::log(strangers / own) - square(difference / own) / 2 + square(difference / strangers) / 2,
      -3.0);
}

}  // namespace hypersample
