// Between a tracker's values, in metres, and pose tables, in the calibration's unit.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <string>
#include <vector>

#include "hypersample/io/pose_table.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample::io {

template <class S>
std::vector<std::string> landmark_names(const Skeleton<S>& skeleton) {
  std::vector<std::string> names;
  for (const Landmark& landmark : skeleton.landmarks) names.emplace_back(landmark.name.view());
  return names;
}

/// A row's position for each landmark, times `scale`, as `Tracker::start` takes them.
template <class S>
std::vector<Eigen::Vector3<S>> landmark_positions(const Skeleton<S>& skeleton,
                                                  const PoseTable& table, const PoseRow& row,
                                                  double scale = 1) {
  std::vector<Eigen::Vector3<S>> positions;
  for (const Landmark& landmark : skeleton.landmarks) {
    const int column = table.find(landmark.name.view());
    const JointSample joint = column < 0 ? JointSample{} : row.joints[column];
    positions.push_back(to_eigen(cast<S>(scale * joint.position)));
  }
  return positions;
}

/// A lost frame has no joints.
template <class S, BodySize Size>
PoseRecord to_record(const Estimate<S, Size>& estimate, int frame, double metres_per_unit = 1,
                     int person = 0) {
  PoseRecord record{{frame, estimate.time, person, estimate.status, {}}};
  record.joints.resize(estimate.joints.size());
  if (estimate.status == Status::lost) return record;
  record.covariances.reserve(estimate.joints.size());
  record.rotations.reserve(estimate.pose.rotations.size());
  for (int k = 0; k < estimate.joints.size(); ++k) {
    record.joints[k] = {(1 / metres_per_unit) * cast<double>(from_eigen(estimate.joints[k])),
                        static_cast<double>(estimate.deviation(k)) / metres_per_unit};
    record.covariances.push_back(
        cast<float>(square(1 / metres_per_unit) * cast<double>(to_sym(estimate.covariances[k]))));
  }
  record.metres_per_unit = metres_per_unit;
  record.outlined = estimate.support.outlined > 0;
  record.root = (1 / metres_per_unit) * cast<double>(estimate.pose.position);
  for (const Quat<S>& turn : estimate.pose.rotations)
    record.rotations.push_back(cast<double>(turn));
  record.loose = estimate.loose;
  record.misfits.assign(estimate.misfits.begin(), estimate.misfits.end());
  // A likelihood may see the subject without saying which joints.
  const auto unseen = [](const JointEvidence<S>& joint) { return joint.views == 0; };
  if (estimate.support.observed > 0 && std::ranges::all_of(estimate.evidence, unseen))
    return record;
  record.evidence.reserve(estimate.evidence.size());
  for (const JointEvidence<S>& joint : estimate.evidence) {
    record.evidence.push_back(
        {joint.views, unseen(joint) ? unknown : joint.residual / metres_per_unit});
  }
  return record;
}

}  // namespace hypersample::io
