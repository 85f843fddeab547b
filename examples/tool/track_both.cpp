// The default method on keypoints and masks together.
#include <tuple>

#include "hypersample/pipeline/fusion.hpp"
#include "track_job.hpp"

void track_both(const TrackJob& job) {
  const hs::Fusion fusion = job.options.folders.scanned ? hs::network_fusion() : hs::Fusion{};
  job.follow_and_smooth(
      hs::make_fused_tracker(job.body, job.cameras, job.layout, fusion, job.tracker_options()),
      [&](int frame) { return std::tie(job.keypoints(frame), job.masks(frame)); });
}
