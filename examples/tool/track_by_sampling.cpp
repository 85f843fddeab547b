// `--method paper`, `printed`, `sir` and `apf`: online, from masks and an initial pose.
#include "hypersample/likelihood/overlap.hpp"
#include "hypersample/pipeline/sampling_methods.hpp"
#include "track_job.hpp"

void track_by_sampling(const TrackJob& job) {
  const Method method = job.options.method;
  const hs::OverlapLikelihood likelihood{
      job.cameras, method == Method::printed ? hs::printed_overlap : hs::OverlapOptions{}};
  const auto run = [&](const auto& settings) {
    auto tracker = hs::make_tracker(job.body, likelihood, settings, {.seed = job.options.seed});
    job.follow(tracker, job.masks, [&](const auto& estimate) { job.write(0, estimate); });
    job.finish(0, tracker.skeleton(), tracker.body().fitted());
  };
  if (method == Method::paper || method == Method::printed) {
    run(method == Method::paper ? hs::paper_method() : hs::printed_method());
  } else {
    run(method == Method::sir ? hs::sir_method() : hs::apf_method());
  }
}
