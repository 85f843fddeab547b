// The closed-form proposal, for observations that are Gaussian in a node's value.
#pragma once

#include <span>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// `scorer.factor(root, node)` is a `Gaussian` over the node's value, or a `LinearMeasurement` of
/// it. The scorer may add `log_weight(root)`, for evidence on the root alone.
template <class Scorer, class Sample>
concept GivesGaussianFactors = requires(const Scorer& scorer, Sample& sample) {
  sample.parts[0].multiply(scorer.factor(sample.root, 0));
};

struct Conjugate {
  static constexpr int batch_size = 1;

  /// The exponent on the products' normalisers in a sample's weight. The densities are updated in
  /// full whatever it is.
  double evidence_weight = 1;

  [[nodiscard]] Error validate() const {
    return evidence_weight >= 0 ? Error{} : Error{"the evidence weight is negative"};
  }

  template <class Model>
  static void prepare(const Model& /*model*/, int /*batches*/, int /*workers*/) {}

  template <class Model, class Sample, GivesGaussianFactors<Sample> Scorer>
  void operator()(const Model& /*model*/, const Scorer& scorer, std::span<Sample> batch,
                  const Task& /*task*/) const {
    using S = typename Sample::Scalar;
    for (Sample& sample : batch) {
      S evidence = 0;
      for (int node = 0; node < sample.parts.size(); ++node) {
        evidence += sample.parts[node].multiply(scorer.factor(sample.root, node));
      }
      if (evidence_weight > 0) sample.log_weight += static_cast<S>(evidence_weight) * evidence;
      if constexpr (requires { scorer.log_weight(sample.root); }) {
        sample.log_weight += scorer.log_weight(sample.root);
      }
    }
  }
};

}  // namespace hypersample
