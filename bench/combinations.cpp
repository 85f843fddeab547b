// The paper's tracker with the other proposal, the other part density, or both.
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "tracking.hpp"

namespace bench {

void add_combination_benchmarks(const Footage& footage) {
  const auto add = [&](const char* name, const auto& method) {
    add_tracking(name, footage, footage.masks, hs::OverlapLikelihood{footage.cameras}, method);
  };
  add("masks/paper/sigma_point/mixture", hs::paper_method<hs::SigmaPoint, hs::GaussianMixture>());
  add("masks/paper/stochastic/gaussian", hs::paper_method<hs::Stochastic, hs::Gaussian>());
  add("masks/paper/stochastic/mixture", hs::paper_method<hs::Stochastic, hs::GaussianMixture>());
}

}  // namespace bench
