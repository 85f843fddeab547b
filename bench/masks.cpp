// The default tracker on masks. Its `update` includes tracing the contours.
#include "hypersample/likelihood/contour.hpp"
#include "scaling.hpp"

namespace bench {

const bool mask_group = add_group([](const Footage& footage) {
  const auto likelihood_of = [](const Footage& own) { return hs::ContourLikelihood{own.cameras}; };
  add_tracking("masks/joint", footage, footage.masks, likelihood_of(footage), hs::JointMethod<>{});
  add_default_growth("masks", &Footage::masks, likelihood_of, 120);
  for (const ImageSize& size : image_sizes) {
    add_growth("masks/lines", size.height, 120,
               human_growth({.width = size.width, .height = size.height}, 12, &Footage::masks,
                            likelihood_of, hs::JointMethod<>{}));
  }
});

}  // namespace bench
