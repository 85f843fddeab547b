// The default method on keypoints, for one subject or all.
#include "hypersample/capture/crowd.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "track_job.hpp"

namespace {

auto keypoint_tracker(const TrackJob& job) {
  return hs::make_tracker(job.body, hs::KeypointLikelihood{job.cameras, job.layout},
                          hs::JointMethod<>{}, job.tracker_options());
}

auto crowd_of(const TrackJob& job, bool online, const hs::CrowdOptions& options) {
  const auto make = [&job, online] {
    hs::Smoother smoother(keypoint_tracker(job), {.rigid = job.options.rigid});
    if (online) smoother.stay_online();
    return smoother;
  };
  return hs::Crowd(job.cameras, job.layout, make, options);
}

}  // namespace

std::vector<hs::Census::Person> count_people(const TrackJob& job) {
  auto crowd = crowd_of(job, true, {.memory = 0});
  hs::Census census(job.body.skeleton(), job.fps);
  Progress progress("looking for people", job.frames);
  for (int frame = 0; frame < job.frames; ++frame) {
    job.check(crowd.update(frame / job.fps, job.keypoints(frame)));
    for (auto& person : crowd.people()) {
      census.add(frame, person);
      person.tracker.take().drop_first();
    }
    progress.advance();
  }
  return std::move(census).people();
}

void track_keypoints(const TrackJob& job) {
  if (!job.options.everybody) {
    job.follow_and_smooth(keypoint_tracker(job), job.keypoints);
    return;
  }
  auto crowd = crowd_of(job, job.options.online, {});
  Progress progress("tracking", job.frames);
  for (int frame = 0; frame < job.frames; ++frame) {
    job.check(crowd.update(frame / job.fps, job.keypoints(frame)));
    for (auto& person : crowd.people()) {
      job.note_rivals(person.number, person.tracker, person.estimate);
      person.tracker.drain(job.writer(person.number), job.executor);
    }
    for (auto& person : crowd.retired()) job.conclude(person.number, person.tracker);
    progress.advance();
  }
  for (auto& person : crowd.people()) job.conclude(person.number, person.tracker);
}
