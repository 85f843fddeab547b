// The rounds of a search whose proposal leaves the root where it is.
#pragma once

#include <span>

#include "hypersample/pipeline/detail/search/rounds.hpp"
#include "hypersample/pipeline/detail/tracker/sampling_engine.hpp"

namespace hypersample {

/// While `spread` is positive, a step is a layer of an annealed filter instead of a round: that is
/// what moves the roots.
template <class Sample, class Prior, BodySize Size>
struct AnnealedRounds : SearchRounds<Sample, Prior> {
  using S = typename Sample::Scalar;
  using Rounds = SearchRounds<Sample, Prior>;

  AnnealedRounds(const Prior& poses, const SamplingSettings& settings)
      : Rounds(poses),
        layer{settings.annealing, SkeletonDiffusion<S, Size>(settings.diffusion)},
        samples(settings.samples) {}

  Resampled<SkeletonDiffusion<S, Size>> layer;
  int samples;
  S spread = 0;  ///< in the diffusion's deviations

  [[nodiscard]] Plan plan(std::span<const Sample> previous) const {
    return spread > 0 ? Plan{samples} : Rounds::plan(previous);
  }

  void operator()(const Skeleton<S>& skeleton, std::span<const Sample> previous,
                  std::span<Sample> next, std::span<int> ancestors, const Step& step) {
    if (!(spread > 0)) return Rounds::operator()(skeleton, previous, next, ancestors, step);
    layer.motion.steer({}, spread);
    layer(skeleton, previous, next, ancestors, step);
  }
};

}  // namespace hypersample
