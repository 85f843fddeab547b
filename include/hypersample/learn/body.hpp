// Learns a body of any kind from a take of its named points: a tree of the steadiest distances
// between them, with priors from their motion.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "hypersample/learn/detail/body/point_finder.hpp"
#include "hypersample/learn/detail/body/tree_fit.hpp"
#include "hypersample/learn/prior.hpp"

namespace hypersample {

namespace form {

/// The usual longest distance within a frame; 0 if there is none.
inline double extent_of(std::span<const Points> frames) {
  std::vector<double> extents{0};
  for (const Points& points : frames) {
    double longest = 0;
    for (const Vec3<double>& a : points) {
      for (const Vec3<double>& b : points) longest = std::fmax(dot(a - b, a - b), longest);
    }
    if (longest > 0) extents.push_back(std::sqrt(longest));
  }
  return quantile(extents, 0.75);
}

/// `frames` holds runs of `run` consecutive ones.
inline Result<Body<float>> body_of_points(std::vector<Points> frames, int run, double rate,
                                          const KeypointLayout& layout) {
  const Error too_few{
      "fewer than 3 points are seen by two cameras that agree, in 5 frames or more"};
  const double extent = extent_of(frames);
  if (extent == 0) return too_few;
  for (Points& points : frames) {
    for (Vec3<double>& point : points) point = human_extent / extent * point;
  }
  std::vector<TreeNode> tree = steadiest_tree(frames, layout.size());
  if (tree.size() < 3) return too_few;
  const TreeFit fit(frames, std::move(tree));
  Body<float> body = make_body(fit.plan(layout.points));
  std::vector<PoseClip> clips;
  for (int t = 0; const Pose<double>& pose : fit.poses()) {
    if (t++ % run == 0) clips.push_back({1 / rate, {}});
    clips.back().poses.push_back(pose);
  }
  // Small animals turn their limbs many times faster than people do.
  set_rough_priors(clips, std::numeric_limits<double>::infinity(), body);
  body.multiply_lengths(static_cast<float>(extent / human_extent));
  return body;
}

}  // namespace form

/// The body of the main subject, in the cameras' unit, with a landmark for each of the layout's
/// points that two views show. `read(frame)` gives `Detections` at `rate` frames a second; it is
/// called with rising frames, for up to 3,000 from all over the take.
template <std::ranges::range Cameras, class Read>
Result<Body<float>> learn_body(const Cameras& cameras, const KeypointLayout& layout, int frames,
                               double rate, Read read) {
  for (int k = 0; k < layout.size(); ++k) {
    if (layout.points[k].size() > Name::capacity) return Error{"a name is longer than 47 bytes", k};
    if (layout.find(layout.points[k]) != k) return Error{"two points have the same name", k};
  }
  if (!(rate > 0 && std::isfinite(rate))) return Error{"the frame rate is not a positive number"};
  form::PointFinder find(cameras, layout);
  if (const Error error = find.reader.validate()) return error;
  if (find.reader.rig.size() < 2) return Error{"learning a body takes two cameras or more"};

  constexpr int enough = 3000;
  const int run = frames <= enough ? frames : static_cast<int>(clamp(rate / 2, 60.0, 600.0));
  std::vector<form::Points> located;
  for (std::int64_t i = 0, runs = enough / std::max(run, 1); i < runs && i * run < frames; ++i) {
    const auto first = static_cast<int>(i * frames / runs);
    for (int frame = first; frame < std::min(first + run, frames); ++frame) {
      const auto& detections = read(frame);
      if (const Error error = find.reader.check(detections)) return error;
      located.push_back(find(detections));
    }
  }
  return form::body_of_points(std::move(located), run, rate, layout);
}

}  // namespace hypersample
