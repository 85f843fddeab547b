// `--method joint`, from keypoints, masks or both.
#include <tuple>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "hypersample/pipeline/tracker.hpp"
#include "track_job.hpp"

void track_jointly(TrackJob& job) {
  const auto run = [&](auto likelihood, auto read) {
    job.run(hs::make_tracker(job.body, std::move(likelihood), hs::JointMethod<>{},
                             {.seed = job.options.seed}),
            read);
  };
  if (job.keypoints && job.masks) {
    run(
        hs::SumLikelihood{
            hs::Weighted{hs::KeypointLikelihood{job.cameras, job.keypoints->layout()}},
            hs::Weighted{hs::ContourLikelihood{job.cameras}, hs::contour_weight_beside_keypoints}},
        [&](int frame) { return std::tie(job.keypoints->read(frame), job.masks->read(frame)); });
  } else if (job.keypoints) {
    run(hs::KeypointLikelihood{job.cameras, job.keypoints->layout()},
        [&](int frame) -> auto& { return job.keypoints->read(frame); });
  } else if (job.masks) {
    run(hs::ContourLikelihood{job.cameras},
        [&](int frame) -> auto& { return job.masks->read(frame); });
  }
}
