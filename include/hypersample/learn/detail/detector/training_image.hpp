// A worker's own copy of a labelled image, which stays valid while other workers read theirs.
#pragma once

#include <utility>

#include "hypersample/image/basic_image.hpp"
#include "hypersample/image/detail/cell_grid.hpp"
#include "hypersample/learn/labelled_image.hpp"

namespace hypersample::detail {

struct TrainingImage {
  LabelledImage labelled;
  BasicImage<Rgb> pixels;
  GradientPyramid pyramid;

  void keep(LabelledImage read) {
    labelled = std::move(read);
    pixels.assign(labelled.image);
    labelled.image = pixels.view();
  }
};

}  // namespace hypersample::detail
