// The transition of a detector: roots spread evenly over the ground and over headings (Daubney et
// al., section 4.1).
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/inference/transition.hpp"

namespace hypersample {

/// Every new sample is a copy of `prior`, whose root is the grid's first cell at its first heading.
/// Reset the set to `size()` samples.
template <class Sample>
struct GroundGrid {
  using Scalar = typename Sample::Scalar;

  Sample prior;
  AnyVec3<Scalar> column_step, row_step;  ///< metres between neighbouring cells
  AnyVec3<Scalar> up{0, 0, 1};            ///< the unit vector that headings turn about
  int columns = 1, rows = 1, headings = 1;

  [[nodiscard]] Error validate() const {
    if (columns < 1 || rows < 1 || headings < 1) return {"the grid is empty"};
    if (columns > std::numeric_limits<int>::max() / rows / headings)
      return {"the grid is too large"};
    if (!std::isfinite(norm(column_step) + norm(row_step))) return {"a grid step is not finite"};
    return abs(norm(up) - 1) < Scalar(1e-3) ? Error{} : Error{"`up` is not a unit vector"};
  }

  [[nodiscard]] int size() const { return columns * rows * headings; }

  /// The heading changes fastest with `index`, then the column.
  [[nodiscard]] RootPose<Scalar> root(int index) const {
    const int cell = index / headings;
    const int row = cell / columns;
    const Scalar angle = 2 * std::numbers::pi_v<Scalar> * static_cast<Scalar>(index % headings) /
                         static_cast<Scalar>(headings);
    return {prior.root.position + static_cast<Scalar>(cell % columns) * column_step +
                static_cast<Scalar>(row) * row_step,
            turn_about(up, angle) * prior.root.rotation};
  }

  template <class Model>
  void operator()(const Model& /*model*/, std::span<const Sample> /*previous*/,
                  std::span<Sample> next, std::span<int> ancestors, const Step& /*step*/) const {
    require(!validate() && std::ssize(next) == size(), "the set's size is not the grid's");
    for (int index = 0; index < size(); ++index) {
      next[index] = prior;
      next[index].root = root(index);
      next[index].log_weight = -std::log(static_cast<Scalar>(size()));
    }
    std::ranges::fill(ancestors, -1);
  }
};

}  // namespace hypersample
