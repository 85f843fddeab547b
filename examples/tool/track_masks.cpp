// The default method on masks. The detector starts and rescues a person; another body needs an
// initial pose. With one camera, the detector leads throughout.
#include "hypersample/body/as_human.hpp"
#include "hypersample/likelihood/contour.hpp"
#include "hypersample/pipeline/detector_starter.hpp"
#include "hypersample/pipeline/lone_mask_tracker.hpp"
#include "track_job.hpp"

void track_masks(const TrackJob& job) {
  if (job.cameras.size() == 1 && hs::as_human(job.body)) {
    hs::LoneMaskTracker tracker(job.body, job.cameras, job.ground, job.options.seed, job.executor);
    if (job.options.online) tracker.stay_online();
    job.follow(tracker, job.masks, [&](const auto& /*estimate*/) { tracker.drain(job.writer(0)); });
    return job.conclude(0, tracker);
  }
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
