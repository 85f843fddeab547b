// The default method on keypoints and masks together.
#include <tuple>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/likelihood/keypoints.hpp"
#include "hypersample/likelihood/sum.hpp"
#include "track_job.hpp"

void track_both(const TrackJob& job) {
  const hs::SumLikelihood likelihood{
      hs::Weighted{hs::KeypointLikelihood{job.cameras, job.layout}},
      hs::Weighted{hs::ContourLikelihood{job.cameras, hs::ContourOptions{.ground = job.ground}},
                   hs::contour_weight_beside_keypoints}};
  job.follow_and_smooth(
      hs::make_tracker(job.body, likelihood, hs::JointMethod<>{}, job.tracker_options()),
      [&](int frame) { return std::tie(job.keypoints(frame), job.masks(frame)); });
}
