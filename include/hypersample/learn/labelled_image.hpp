// An image whose person's joints are known.
#pragma once

#include <vector>

#include "hypersample/camera/ground.hpp"
#include "hypersample/image/detail/cell_grid.hpp"

namespace hypersample {

/// An image of one person. In metres.
struct LabelledImage {
  ColourView image;
  Camera<float> camera;
  Ground ground;
  /// One per landmark of the human preset, NaN where unknown. The hips and shoulders are needed.
  std::vector<Eigen::Vector3f> joints;
};

}  // namespace hypersample
