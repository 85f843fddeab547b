// The part density that a mixture of Gaussian process experts gives for one feature vector.
#pragma once

#include <algorithm>

#include "hypersample/density/detail/gp_expert_mixture_predictor.hpp"
#include "hypersample/density/gaussian_mixture.hpp"

namespace hypersample {

/// Once bound it is a Gaussian mixture with a component per leading expert, and a proposal updates
/// it as it would any other.
template <StateSpace Space, int Capacity = leading_experts>
struct GpExpertMixture : GaussianMixture<Space, Capacity> {
  using Mixture = GaussianMixture<Space, Capacity>;
  using Scalar = typename Space::Scalar;

  static GpExpertMixture from(const Gaussian<Space>& gaussian) { return {Mixture::from(gaussian)}; }
  /// Its components are the experts, which are not split.
  void renew(int count, Scalar least_weight, Random& random) = delete;

  /// The part whose coordinates, in the chart around `origin`, are the outputs from `first_output`
  /// on. For a rotation that is a rotation vector.
  template <class S, int Outputs>
  static GpExpertMixture bound(const GpPrediction<S, Outputs>& prediction, int first_output = 0,
                               const typename Space::Point& origin = Space::origin()) {
    using Slice = Eigen::Map<const Eigen::Vector<S, Space::dimension>>;
    GpExpertMixture density;
    for (const auto& expert : prediction.experts) {
      require(first_output >= 0 && first_output + Space::dimension <= expert.mean.size(),
              "the part lies outside the regressor's outputs");
      if (density.components.full()) break;
      density.components.push_back(
          {static_cast<Scalar>(expert.log_weight),
           {Space::retract(origin, Slice(&expert.mean[first_output]).template cast<Scalar>()),
            Slice(&expert.variance[first_output]).template cast<Scalar>().asDiagonal()}});
    }
    normalise_log_weights(density.components, &Mixture::Component::log_weight);
    return density;
  }
};

}  // namespace hypersample
