// The hypotheses of an online tracker that compete with its estimate.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample::io {

struct Rival {
  float weight = 0;  ///< its share of all the hypotheses, with those that are like it
  std::vector<Eigen::Vector3f> joints;
};

struct RivalOptions {
  float least_weight = 0.02F;
  float least_distance = 0.05F;  ///< metres on a person, at the joint that differs most
  float temper = 0.3F;           ///< the power of the weights, as in `JointMethod`'s own estimate
  std::size_t most = 3;
};

/// Heaviest first. Call it right after `estimate = tracker.update(...)`, on a `JointMethod`
/// tracker.
template <class Tracker, BodySize Size>
std::vector<Rival> rivals(const Tracker& tracker, const Estimate<float, Size>& estimate,
                          const RivalOptions& options = {}) {
  if (estimate.status == Status::lost) return {};
  const Skeleton<float> skeleton = tracker.skeleton();
  const auto samples = tracker.hypotheses();
  std::vector<std::pair<float, std::size_t>> order(samples.size());
  for (std::size_t k = 0; k < samples.size(); ++k) order[k] = {samples[k].log_weight, k};
  std::ranges::sort(order, std::greater{});

  std::vector<Rival> found{{0, {estimate.joints.begin(), estimate.joints.end()}}};
  Kinematics<float, Size> kinematics;
  Pose<float, Size.parts> pose;
  float total = 0;
  for (const auto& [log_weight, k] : order) {
    Rival rival{std::exp(options.temper * (log_weight - order[0].first)), {}};
    total += rival.weight;
    read_pose(samples[k], pose);
    const PlacedPose<float> placed = kinematics.place(skeleton, pose);
    for (int j = 0; j < skeleton.landmark_count(); ++j)
      rival.joints.push_back(to_eigen(placed.landmark(j)));
    const auto alike = std::ranges::find_if(found, [&](const Rival& other) {
      return std::ranges::equal(rival.joints, other.joints, [&](const auto& a, const auto& b) {
        return (a - b).norm() < options.least_distance * skeleton.scale;
      });
    });
    if (alike == found.end()) {
      found.push_back(std::move(rival));
    } else {
      alike->weight += rival.weight;
    }
  }
  found.erase(found.begin());
  for (Rival& rival : found) rival.weight /= total;
  std::erase_if(found, [&](const Rival& rival) { return !(rival.weight >= options.least_weight); });
  std::ranges::sort(found, std::greater{}, &Rival::weight);
  found.resize(std::min(found.size(), options.most));
  return found;
}

}  // namespace hypersample::io
