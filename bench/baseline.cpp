// The annealed particle filter, which the default's speed on masks is set against, and SIR.
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "tracking.hpp"

namespace bench {

const bool baseline_group = add_group([](const Footage& footage) {
  const hs::OverlapLikelihood overlap{footage.cameras};
  add_tracking("masks/apf", footage, footage.masks, overlap, hs::apf_method());
  // With the default's own likelihood, so that only the inference differs.
  add_tracking("masks/apf_contour", footage, footage.masks, hs::ContourLikelihood{footage.cameras},
               hs::apf_method())
      ->Repetitions(1);
  add_tracking("masks/sir", footage, footage.masks, overlap, hs::sir_method())->Repetitions(1);
});

}  // namespace bench
