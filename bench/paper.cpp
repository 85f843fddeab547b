// The paper's tracker, with either proposal and either part density. No ratio rests on these slow
// rows, so they are not repeated.
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "scaling.hpp"

namespace bench {

const bool paper_group = add_group([](const Footage& footage) {
  const auto add = [&](const char* name, const auto& method,
                       const hs::OverlapOptions& options = {}) {
    add_tracking(name, footage, footage.masks, hs::OverlapLikelihood{footage.cameras, options},
                 method)
        ->Repetitions(1);
  };
  add("masks/paper/sigma_point/gaussian", hs::paper_method());
  add("masks/paper/sigma_point/mixture", hs::paper_method<hs::SigmaPoint, hs::GaussianMixture>());
  add("masks/paper/stochastic/gaussian", hs::paper_method<hs::Stochastic, hs::Gaussian>());
  add("masks/paper/stochastic/mixture", hs::paper_method<hs::Stochastic, hs::GaussianMixture>());
  add("masks/printed", hs::printed_method(), hs::printed_overlap);

  const auto overlap = [](const Footage& own) { return hs::OverlapLikelihood{own.cameras}; };
  for (const int samples : sample_counts) {
    auto method = hs::paper_method();
    method.samples = samples;
    add_growth("paper/samples", samples, 8, human_growth({}, 9, &Footage::masks, overlap, method));
  }
});

}  // namespace bench
