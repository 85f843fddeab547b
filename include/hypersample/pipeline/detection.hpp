// What the detectors are asked, and what they return for one person in one frame.
#pragma once

#include <numbers>

#include "hypersample/body/human.hpp"
#include "hypersample/camera/ground.hpp"
#include "hypersample/inference/any_executor.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

using HumanPose = Pose<float, human_size.parts>;
using HumanJoints = std::array<Vec3<float>, human_size.landmarks>;

struct DetectorOptions {
  Ground ground{};
  float least_score = 0.5F;  ///< of a detection
  int most_people = 32;
  std::uint64_t seed = 0;
  AnyExecutor executor{};  ///< solves the hyper-samples; the result does not depend on it

  [[nodiscard]] Error validate() const {
    if (!(least_score >= 0 && least_score <= 1)) return {"the least score is not from 0 to 1"};
    return most_people < 1 ? Error{"the number of people is not positive"} : ground.validate();
  }
};

/// One way to read the frame. In metres and the world's frame.
struct Hypothesis {
  HumanPose pose;
  float scale = 1;     ///< of the body, as `Body::reset_shape` takes it
  HumanJoints joints;  ///< one per landmark
  float weight = 0;
};

/// `joints` is the posterior mean among the hypotheses that face the likeliest way, which is nearer
/// to the truth than any one of them; `covariances` spans them all. `pose` is the first one's,
/// and `evidence` and `misfits` are of that pose. The status is `tracked` by the tracker's
/// definition, which one view never meets, and otherwise `predicted`.
struct Detection : Estimate<float, human_size> {
  float score = 0;  ///< from 0 to 1: how sure it is that somebody is there
  /// Heaviest first, no two alike, with weights that sum to at most one.
  Storage<Hypothesis, 8> hypotheses;

  /// Adds the doubt about the distance from a lone camera, which rests on the person's size. A
  /// usual size is off by 6%. A floor gives the size to 1.5%, but may itself be wrong, so all that
  /// it makes unusual is in doubt too.
  void doubt_distance(const Vec3<float>& viewpoint, const Ground& ground) {
    const float share = std::hypot(ground.height_of_viewpoint(viewpoint) ? 0.015F : 0.06F,
                                   1 / hypotheses[0].scale - 1);
    const Vec3<float> along = share * (pose.position - viewpoint);
    for (int k = 0; k < joints.size(); ++k) widen(k, Sym3<float>::outer(along, along));
  }

  /// Puts the middle of the hips at the origin, for when the distance means nothing.
  void centre_on_hips() {
    const HumanBody body = human_body();
    const int hips = body.skeleton().find_landmark("Hip");
    const Eigen::Vector3f origin = joints[hips];
    for (Eigen::Vector3f& joint : joints) joint -= origin;
    // What all the joints share was the doubt about the distance.
    const Eigen::Matrix3f shared = covariances[hips];
    for (Eigen::Matrix3f& own : covariances) {
      own = (abs(own.trace() - shared.trace()) + square(0.06F)) / 3 * Eigen::Matrix3f::Identity();
    }
    pose.position = {};
    for (Hypothesis& hypothesis : hypotheses) {
      for (Vec3<float>& joint : hypothesis.joints) joint -= hypothesis.pose.position;
      hypothesis.pose.position = {};
    }
  }
};

/// In radians, of one of `bins` equal steps around the circle.
inline float bin_angle(int bin, int bins) {
  return 2 * std::numbers::pi_v<float> * static_cast<float>(bin) / static_cast<float>(bins);
}

/// The landmarks' positions in a pose.
inline HumanJoints joints_of(const PlacedPose<float>& pose) {
  HumanJoints joints;
  for (int k = 0; k < human_size.landmarks; ++k) joints[k] = pose.landmark(k);
  return joints;
}

}  // namespace hypersample
