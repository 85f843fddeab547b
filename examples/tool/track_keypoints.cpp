// The default method on keypoints, for one subject or all.
#include "hypersample/capture/crowd.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "track_job.hpp"

void track_keypoints(const TrackJob& job) {
  const auto make_tracker = [&] {
    return hs::make_tracker(job.body, hs::KeypointLikelihood{job.cameras, job.layout},
                            hs::JointMethod<>{}, job.tracker_options());
  };
  if (!job.options.everybody) {
    job.follow_and_smooth(make_tracker(), job.keypoints);
    return;
  }
  hs::Crowd crowd(job.cameras, job.layout, [&] { return job.smoothed(make_tracker()); });
  Progress progress("tracking", job.frames);
  for (int frame = 0; frame < job.frames; ++frame) {
    job.check(crowd.update(frame / job.fps, job.keypoints(frame)));
    for (auto& person : crowd.people()) {
      job.note_rivals(person.number, person.tracker, person.estimate);
      job.drain(person.number, person.tracker.take());
    }
    for (auto& person : crowd.retired()) job.conclude(person.number, person.tracker);
    progress.advance();
  }
  for (auto& person : crowd.people()) job.conclude(person.number, person.tracker);
}
