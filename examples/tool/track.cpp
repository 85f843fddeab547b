// `hypersample track`: opens a recording and hands it to the chosen method.
#include <stdexcept>

#include "calibrate_options.hpp"
#include "hypersample/io/threads.hpp"
#include "track_job.hpp"
#include "track_results.hpp"
#include "track_subject.hpp"

namespace {

void refuse_conflicts(const TrackOptions& options, bool masks) {
  const bool network = needs_network(options.folders);
  if (options.method != Method::joint && network) {
    throw std::runtime_error("only --method joint takes --images without --backgrounds");
  }
  if (!options.network.saved_keypoints.empty() && !network) {
    throw std::runtime_error("--save-keypoints takes --images alone");
  }
  if (options.method != Method::joint && !options.folders.keypoints.empty()) {
    throw std::runtime_error("only --method joint takes --keypoints; the others take --masks");
  }
  if (options.method != Method::joint && options.initial_pose.empty()) {
    throw std::runtime_error(
        "only --method joint starts by itself; the others need --initial-pose");
  }
  if (options.person && (options.everybody || options.folders.keypoints.empty())) {
    throw std::runtime_error("--person takes --keypoints, and no --people all");
  }
  if (options.everybody &&
      (masks || !options.initial_pose.empty() || !options.saved_body.empty())) {
    throw std::runtime_error(
        "--people all takes --keypoints alone, and no --initial-pose or --save-body");
  }
}

}  // namespace

void run_track(TrackOptions options) {
  const bool masks = !options.folders.masks.empty() || !options.folders.backgrounds.empty() ||
                     needs_network(options.folders);
  refuse_conflicts(options, masks);
  std::vector<std::string> diagnosis;
  const auto say = [&, &own = host()](const std::string& line) {
    own.say(diagnosis.emplace_back(line));
  };
  if (needs_network(options.folders)) {
    // An output that cannot be written fails now, and not after the network's long run.
    for (const hs::io::Path& path : options.outputs) const hs::io::OutputFile trial(path);
    run_network(options, options.network, options.online, say);
  }
  calibrate_first(options, options.hints, say);
  hs::io::Take take(options, say);
  if (options.online) take.stay_online();
  TrackResults results(options, take);
  TrackJob job{options,
               hs::io::thread_executor(options.threads),
               take.frame_count(),
               take.fps(),
               take.body(),
               take.cameras(),
               take.ground(),
               take.layout(),
               take.initial_joints(),
               std::bind_front(&TrackResults::keypoints, &results),
               std::bind_front(&TrackResults::masks, &results),
               std::bind_front(&TrackResults::write, &results),
               std::bind_front(&TrackResults::finish, &results),
               results.rival_writer()};
  if (masks && job.body.skeleton().capsules.empty()) {
    throw hs::io::FileError(options.body, "the body has no capsules to fit to masks");
  }
  if (job.cameras.size() == 1) {
    say(std::string("one camera cannot measure depth, so frames are marked predicted") +
        (job.ground.level ? "; the floor is taken to pass through the origin" : ""));
  }
  TrackSubject subject(take, say);
  if (!options.folders.keypoints.empty()) subject.choose(job);
  if (options.method != Method::joint) {
    track_by_sampling(job);
  } else if (options.folders.keypoints.empty()) {
    track_masks(job);
  } else if (masks) {
    track_both(job);
  } else {
    track_keypoints(job);
  }
  subject.review(job);
  results.commit(diagnosis);
}
