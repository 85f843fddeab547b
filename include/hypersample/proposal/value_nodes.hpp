// Nodes whose values are scored as they are, with no body to place.
#pragma once

#include <array>
#include <concepts>
#include <span>

#include "hypersample/density/density.hpp"

namespace hypersample {

/// The scorer is `scorer(root, node, value)`, the log-likelihood of one node's value.
template <PartDensity TheDensity>
struct ValueNodes {
  using Density = TheDensity;
  using Lane = typename Density::Space::Scalar;

  template <class Model>
  static void prepare(const Model& /*model*/) {}

  template <class Model, class Scorer, class Sample, class Update>
    requires std::invocable<const Scorer&, const typename Sample::Root&, int,
                            const typename Density::Space::Point&>
  static void walk(const Model& /*model*/, const Scorer& scorer, std::span<Sample> batch,
                   const Update& update) {
    const Sample& sample = batch.front();
    for (int node = 0; node < sample.parts.size(); ++node) {
      update(node, [&](const std::array<typename Density::Space::Point, 1>& values) -> Lane {
        return scorer(sample.root, node, values[0]);
      });
    }
  }
};

}  // namespace hypersample
