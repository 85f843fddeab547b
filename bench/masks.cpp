// The default tracker on masks. Its `update` includes tracing the contours.
#include "hypersample/likelihood/contour.hpp"
#include "tracking.hpp"

namespace bench {

void add_mask_benchmarks(const Footage& footage) {
  const hs::ContourLikelihood likelihood{footage.cameras};
  add_tracking("masks/joint", footage, footage.masks, likelihood, hs::JointMethod<>{});
  add_memory("masks/memory", footage, footage.masks, likelihood);
}

}  // namespace bench
