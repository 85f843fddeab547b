// `--method paper`, `printed`, `sir` and `apf`, from masks.
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "track_job.hpp"

void track_by_sampling(TrackJob& job) {
  const Method method = job.options.method;
  const hs::OverlapLikelihood likelihood{
      job.cameras, method == Method::printed ? hs::printed_overlap : hs::OverlapOptions{}};
  const auto run = [&](const auto& settings) {
    job.run(hs::make_tracker(job.body, likelihood, settings, {.seed = job.options.seed}),
            [&](int frame) -> auto& { return job.masks.value().read(frame); });
  };
  if (method == Method::paper || method == Method::printed) {
    run(method == Method::paper ? hs::paper_method() : hs::printed_method());
  } else {
    run(method == Method::sir ? hs::sir_method() : hs::apf_method());
  }
}
