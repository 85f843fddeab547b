// The default method on masks. The detector starts and rescues a person; another body needs an
// initial pose.
#include "hypersample/body/as_human.hpp"
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/pipeline/detector_starter.hpp"
#include "track_job.hpp"

void track_masks(const TrackJob& job) {
  const hs::ContourLikelihood likelihood{job.cameras, hs::ContourOptions{.ground = job.ground}};
  if (hs::as_human(job.body)) {
    job.follow_and_smooth(
        hs::make_tracker(
            job.body, likelihood, hs::JointMethod<>{}, job.tracker_options(),
            hs::DetectorStarterFor<hs::Body<float>>(job.cameras, job.ground, job.executor)),
        job.masks);
    return;
  }
  if (job.initial_joints.empty()) {
    throw hs::io::FileError(job.options.body, "from masks alone, this body needs --initial-pose");
  }
  job.follow_and_smooth(
      hs::make_tracker(job.body, likelihood, hs::JointMethod<>{}, job.tracker_options()),
      job.masks);
}
