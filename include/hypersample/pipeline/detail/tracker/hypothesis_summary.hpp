// One pose, and its joints' covariances, from the hypotheses of a `GaussNewton` proposal.
#pragma once

#include <cmath>
#include <span>
#include <utility>

#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/proposal/gauss_newton.hpp"

namespace hypersample {

namespace detail {

/// Adds to `sum` the weighted poses that lie in the mode of lane `lane` of `best`. Positions count
/// from that one's. Returns the weight added.
template <class L, int Parts, class S>
S add_mode(const Pose<L, Parts>& poses, L weights, const Pose<L, Parts>& best, int lane,
           Pose<S, Parts>& sum) {
  constexpr S least_cosine = S(0.9689);  // of half of 0.5 rad
  const auto cosine = [&](int i) {
    return dot(poses.rotations[i], cast<L>(extract(best.rotations[i], lane)));
  };
  for (int i = 0; i < sum.rotations.size(); ++i) {
    weights = select(abs(cosine(i)) > L(least_cosine), weights, L(0));
  }
  // A lane without weight may hold NaN.
  const auto total = [&](const L& share, const auto& value) {
    return map(value,
               [&](const L& x) { return sum_lanes(select(weights > L(0), share * x, L(0))); });
  };
  sum.position += total(weights, poses.position - cast<L>(extract(best.position, lane)));
  for (int i = 0; i < sum.rotations.size(); ++i) {
    const Quat<S> added = total(select(cosine(i) < L(0), -weights, weights), poses.rotations[i]);
    sum.rotations[i] = {sum.rotations[i].w + added.w, sum.rotations[i].v + added.v};
  }
  return sum_lanes(weights);
}

}  // namespace detail

/// `estimate` comes with the best sample's pose, which becomes the weighted mean of the samples in
/// its mode. `weight(sample, best)` is relative to the best. A joint's covariance is how far all
/// the others put it from there.
template <class L, BodySize Size, int Samples, class Sample, class S, class Weight>
void summarise_hypotheses(const Skeleton<S>& skeleton,
                          const GaussNewton<L, Size, Samples>& proposal,
                          std::span<const Sample> samples, Weight weight,
                          Estimate<S, Size>& estimate) {
  constexpr S negligible = S(0.01);
  const int count = static_cast<int>(samples.size());
  const int best = heaviest(samples);
  const int lane = best % lane_count<L>;
  const auto& own = proposal.batch_of(best);
  const Vec3<S> position = std::exchange(estimate.pose.position, {});
  for (Eigen::Matrix3<S>& covariance : estimate.covariances) assign(covariance, {});

  S total = 1;
  S in_mode = 1;
  for (int first = 0; first < count; first += lane_count<L>) {
    const L weights = make_lanes<L>([&](int offset) {
      const int k = first + offset;
      if (k == best || k >= count) return S(0);
      return weight(k, best);
    });
    const auto counted = weights > L(negligible);
    if (!any(counted)) continue;
    const L kept = select(counted, weights, L(0));
    const auto& batch = proposal.batch_of(first);
    total += sum_lanes(kept);
    in_mode += detail::add_mode(batch.pose, kept, own.pose, lane, estimate.pose);
    for (int j = 0; j < skeleton.landmark_count(); ++j) {
      const Vec3<L> centre = cast<L>(extract(own.landmarks[j], lane));
      const Vec3<L> apart = select(counted, batch.landmarks[j], centre) - centre;
      const Sym3<S> spread = map(Sym3<L>::outer(kept * apart, apart), sum_lanes<L>);
      estimate.widen(j, spread);
    }
  }

  estimate.pose.position = position + (1 / in_mode) * estimate.pose.position;
  for (Quat<S>& rotation : estimate.pose.rotations) rotation = normalised(rotation);
  for (int j = 0; j < skeleton.landmark_count(); ++j) {
    assign(estimate.covariances[j], (1 / total) * to_sym(estimate.covariances[j]));
  }
}

}  // namespace hypersample
