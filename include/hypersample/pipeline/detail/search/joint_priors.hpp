// What a search knows of any body's poses: its joints' priors.
#pragma once

#include <algorithm>

#include "hypersample/body/detail/alignment.hpp"
#include "hypersample/inference/detail/challengers.hpp"
#include "hypersample/pipeline/detail/search/rounds.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

/// The top of the `pair`-th left limb, or 0 if there are fewer.
template <class S>
int top_of_pair(const Skeleton<S>& skeleton, int pair) {
  for (int i = 1; i < skeleton.part_count(); ++i) {
    if (skeleton.parts[i].mirror > i && top_of_limb(skeleton, i) == i && pair-- == 0) return i;
  }
  return 0;
}

/// A `PosePriorFor` samples that are points. Its one posture is the typical pose, and its headings
/// turn about the alignment's axis.
template <class S, BodySize Size>
struct JointPriors {
  using Scalar = S;
  static constexpr BodySize size = Size;
  template <class Sample>
  using Trial = Sample;

  static constexpr int trials = 8;  ///< of each round

  Alignment<S> alignment;
  int first_trial = 0;  ///< for a round that is taken in several steps

  template <class Sample>
  void lay(const Skeleton<S>& skeleton, const Place<S>& place, int /*posture*/,
           Sample& sample) const {
    const RootPose<S> root = alignment.root(place.heading);
    sample.root = {{to_eigen<S>(root.position + place.centre - alignment.centre)}, {root.rotation}};
    sample.parts.resize(skeleton.part_count() - 1);
    for (int i = 1; i < skeleton.part_count(); ++i) {
      sample.parts[i - 1].value = skeleton.parts[i].prior.mean;
    }
    sample.log_weight = 0;
  }

  /// The first trial is the leader itself. The last two exchange a pair of limbs, and the others
  /// redraw up to three.
  template <class Sample>
  void vary(const Skeleton<S>& skeleton, const Variation& variation, Sample& sample) const {
    const int trial = first_trial + variation.trial;
    Random random = variation.random.fork(trial);
    const int from_last = trials - 1 - trial;
    const auto rotation = [&](int part) -> Quat<S>& { return rotation_of(sample, part).value; };
    const int top = from_last < 2 ? top_of_pair(skeleton, from_last) : 0;
    if (top > 0) exchange_sides(skeleton, top, rotation);
    const bool redraws = top == 0 && skeleton.part_count() > 1;
    for (int limb = 0; redraws && limb < std::min(trial, 3); ++limb) {
      redraw(skeleton, random_limb_part(skeleton, random), random, rotation);
    }
    sample.log_weight = 0;
  }

  template <class Sample>
  static void renew(const Skeleton<S>& /*skeleton*/, bool /*freed*/, Sample& sample) {
    sample.log_weight = 0;
  }
};

}  // namespace hypersample
