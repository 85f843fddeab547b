// The costlier features of the published detector's last step (section 4.3): skin at the hands, a
// filter for feet, and edges along every part.
#pragma once

#include "hypersample/likelihood/detail/appearance/part_classifiers.hpp"

namespace hypersample {

/// A log-likelihood of a placed part of the human preset, which includes its rule list's.
struct RefinedPartScore {
  const PublishedModel* model;
  GradientView view;
  ColourView image;

  float operator()(const PlacedPart<float>& part) const {
    const int kind = kind_of_part[part.index];
    const auto segment = kind < 0 ? std::nullopt : segment_of(*view.camera, part);
    if (!segment) return 0;
    const Vec2<float> axis = segment->to - segment->from;
    const float length = std::sqrt(dot(axis, axis)) + 1e-3F;
    const Patch end{segment->to, (1 / length) * axis, segment->scale};
    const float own = std::log(rule_likelihood(*model, view, part)) +
                      edges(end, length / end.scale, part_kinds[kind].cell);
    if (part_kinds[kind].to == "Wrist") return own + skin(end.to_pixel({0, 0.07F}));
    return part_kinds[kind].to == "Ankle" ? own + foot(end) : own;
  }

 private:
  /// The share of the gradient that runs across the part's two sides.
  [[nodiscard]] float edges(const Patch& end, float length, float radius) const {
    constexpr float gain = 4;
    constexpr int rows = 4;
    const CellGrid grid(*view.pyramid, end, {3, rows, radius, length / rows, -length / 2});
    float sum = 0;
    for (int row = 0; row < rows; ++row) {
      for (const int column : {0, 2}) {
        const OrientationHistogram cell = grid.cell(column, row);
        sum += cell.values[0] + (cell.values[1] + cell.values[7]) / 2;
      }
    }
    return gain * sum / (2 * rows);
  }

  [[nodiscard]] float skin(const Vec2<float>& hand) const {
    const Vec2<int> pixel =
        map(hand, [](float x) { return static_cast<int>(clamp(x + 0.5F, -1.0F, 1e6F)); });
    if (model->skin.empty() || !image.contains(pixel.x, pixel.y)) return 0;
    return 0.4F *
           clamp(model->skin[PublishedModel::colour_index(image(pixel.x, pixel.y))], -2.0F, 2.0F);
  }

  /// A leg ends in a sole: an edge across it just past the ankle, and none along it further on.
  [[nodiscard]] float foot(const Patch& ankle) const {
    constexpr float gain = 3;
    const CellGrid grid(*view.pyramid, ankle, {1, 2, 0.12F, 0.13F, 0.14F});
    const OrientationHistogram sole = grid.cell(0, 0);
    return gain * (sole.values[3] + sole.values[4] + sole.values[5] - grid.cell(0, 1).values[0]);
  }
};

}  // namespace hypersample
