// The paper's tracker and its two baselines.
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "tracking.hpp"

namespace bench {

void add_paper_benchmarks(const Footage& footage) {
  const hs::OverlapLikelihood overlap{footage.cameras};
  const hs::OverlapLikelihood printed{footage.cameras, hs::printed_overlap};
  add_tracking("masks/apf", footage, footage.masks, overlap, hs::apf_method());
  add_tracking("masks/sir", footage, footage.masks, overlap, hs::sir_method());
  add_tracking("masks/printed", footage, footage.masks, printed, hs::printed_method());
  add_tracking("masks/paper/sigma_point/gaussian", footage, footage.masks, overlap,
               hs::paper_method());
}

}  // namespace bench
