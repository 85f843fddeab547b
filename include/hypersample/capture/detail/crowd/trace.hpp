// What a crowd remembers of one person.
#pragma once

#include <span>

#include "hypersample/capture/detail/crowd/views.hpp"
#include "hypersample/multiview/identity.hpp"

namespace hypersample {

template <class S>
struct Trace : Whereabouts<S> {
  Points<S> points;  ///< when last seen
  Picks picks;       ///< in this frame
  /// The pose is wrong or another's. The tracker is shown nothing until it has let go of it.
  bool adrift = false;

  // These hold only while a frame is shared out.
  Skeleton<S> skeleton;
  bool posed = false;  ///< the tracker still has a pose
  bool found = false;  ///< among the newcomers
  Points<S> expected;
  S nearest = 0;  ///< the distance to the first pick

  [[nodiscard]] bool firm() const { return count_views(picks) >= 2; }

  void see(std::span<const Eigen::Vector3<S>> joints, double now) {
    this->record(joints, now);
    points.assign(joints.begin(), joints.end());
  }

  void predict(double now) {
    expected = points;
    for (auto& point : expected) point += to_eigen(this->travel(now));
  }
};

}  // namespace hypersample
