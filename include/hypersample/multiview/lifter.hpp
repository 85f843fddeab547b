// What one view's keypoints say of a person's depths, by a network trained on motion capture.
#pragma once

#include <cmath>

#include "hypersample/math/detail/packed_network.hpp"
#include "hypersample/multiview/level_view.hpp"

namespace hypersample {

/// The parts of the human preset whose tilts are given: the pairs, then the rest.
inline constexpr auto lifted_parts = std::to_array<std::string_view>(
    {"LUpperArm", "RUpperArm", "LForearm", "RForearm", "LThigh", "RThigh", "LShin", "RShin",
     "LFoot", "RFoot", "Pelvis", "Abdomen", "Chest", "Head"});

/// A network's outputs, or their targets. A part's tilt is the view's `sight` on the part's own
/// axes: all of its rotation that the image leaves open. Lengths are metres on a body of scale 1.
struct Lift {
  static constexpr int parts = lifted_parts.size(), paired_parts = 10;
  static constexpr int size = 3 * parts + LevelView::points + 1;
  static constexpr float depth_unit = 0.3F;

  std::array<float, size> values{};

  [[nodiscard]] Vec3<float> tilt(int part) const {
    return {values[3L * part], values[3L * part + 1], values[3L * part + 2]};
  }
  /// How much further along `sight` a view point is than the middle of the hips.
  [[nodiscard]] float depth(int point) const { return depth_unit * values[3 * parts + point]; }
  /// Over the view's `spread`, this is how far along `sight` the middle of the hips is.
  [[nodiscard]] float breadth() const { return depth_unit * values.back(); }

  /// Where the mirror image has value `i`.
  static constexpr int mirror_of(int i) {
    if (i < 3 * parts) return i < 3 * paired_parts ? 3 * (i / 3 ^ 1) + i % 3 : i;
    return 3 * parts + LevelView::mirror_of(i - 3 * parts);
  }
};

struct Lifted {
  Lift mean, deviation;
};

/// `network` gives a `Lift`, then the logarithm of each value's mean absolute error. A view is read
/// twice, once in a mirror, so that left and right fare alike.
inline Lifted lift(const PackedNetwork& network, const LevelView& view) {
  std::array<PackedNetwork::Values, 2> values{};
  std::ranges::copy(view.features(), values[0].begin());
  std::ranges::copy(view.mirrored().features(), values[1].begin());
  network(values);
  Lifted result;
  for (int i = 0; i < Lift::size; ++i) {
    const int twin = Lift::mirror_of(i);
    const bool sideways = i < 3 * Lift::parts && i % 3 == 0;
    const float other = sideways ? -values[1][twin] : values[1][twin];
    const float error = std::exp((values[0][Lift::size + i] + values[1][Lift::size + twin]) / 2);
    result.mean.values[i] = (values[0][i] + other) / 2;
    result.deviation.values[i] = std::hypot(1.25F * error, (values[0][i] - other) / 2);
  }
  return result;
}

}  // namespace hypersample
