// Scorers of the human preset's parts in an image: graded classifiers, and the published rule
// lists.
#pragma once

#include "hypersample/likelihood/detector_model.hpp"
#include "hypersample/likelihood/lambda.hpp"

namespace hypersample {

/// A camera and its image.
struct GradientView {
  const Camera<float>* camera = nullptr;
  const GradientPyramid* pyramid = nullptr;
};

/// `images` has one `ColourView` per camera; an empty one is a camera without a frame.
template <class Images>
Error check_images(const Rig<float>& rig, const Images& images) {
  if (std::ssize(images) != rig.size())
    return {"the number of images is not the number of cameras"};
  for (int view = 0; view < rig.size(); ++view) {
    const ColourView image = images[view];
    if (!image.empty() && (image.width != rig[view].width || image.height != rig[view].height)) {
      return {"the image's size is not the camera's", view};
    }
  }
  return {};
}

/// The log odds that a part of this kind is on the segment, and not just beside it.
inline float part_log_odds(const DetectorModel& model, const GradientPyramid& pyramid, int kind,
                           const PartSegment& segment) {
  std::array<float, part_features> features;  // NOLINT(*-member-init): written below
  segment.grid(pyramid, kind).describe(features.data());
  return model.parts[kind](features)[0];
}

inline float part_log_odds(const DetectorModel& model, const GradientView& view,
                           const PlacedPart<float>& part) {
  const int kind = kind_of_part[part.index];
  const auto segment = kind < 0 ? std::nullopt : segment_of(*view.camera, part);
  return segment ? part_log_odds(model, *view.pyramid, kind, *segment) : 0;
}

/// The likelihood that the rule list gives the part, which must have a kind. A cell is computed
/// only when a rule asks for it.
inline float rule_likelihood(const PublishedModel& model, const GradientView& view,
                             const PlacedPart<float>& part) {
  const int kind = kind_of_part[part.index];
  const RuleList& list = model.rules[kind];
  const auto segment = segment_of(*view.camera, part);
  if (!segment) return list.if_no;
  const CellGrid grid = segment->grid(*view.pyramid, kind);
  std::array<float, part_features> levels;  // NOLINT(*-member-init): see `known`
  std::uint64_t known = 0;                  // a bit per cell
  const bool yes = list([&](int feature) {
    const int cell = feature / orientation_bins;
    if ((known >> cell & 1U) == 0) {
      known |= std::uint64_t{1} << cell;
      const OrientationHistogram own = grid.cell(cell % part_columns, cell / part_columns);
      store_lanes(&levels[cell * orientation_bins], 255.0F * sqrt(own) + 0.5F);
    }
    return static_cast<int>(levels[feature]);
  });
  return yes ? list.if_yes : list.if_no;
}

/// A scorer on scalars or lanes, from a function of one placed part.
template <class Function>
auto each_lane(Function function) {
  return [function]<class L>(const PlacedPart<L>& part) -> L {
    return make_lanes<L>([&](int lane) { return function(extract_part(part, lane)); });
  };
}

}  // namespace hypersample
