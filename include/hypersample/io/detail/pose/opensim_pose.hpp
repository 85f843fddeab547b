// A person's pose in the coordinates of OpenSim's full-body model (Rajagopal et al. 2016), as
// Pose2Sim uses it. That model has fewer freedoms, so its joints are fitted to the landmarks anew.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "hypersample/body/detail/articulations.hpp"
#include "hypersample/io/detail/pose/opensim_joints.hpp"
#include "hypersample/solver/tree_solver.hpp"

namespace hypersample::io::detail {

class OpenSimPose {
 public:
  struct Coordinate {
    std::string name;
    int part = 0;      ///< the first that it moves
    double value = 0;  ///< degrees or metres
  };

  /// `person` is in metres, and must outlive this.
  explicit OpenSimPose(const Skeleton<double>& person)
      : skeleton_(person), joints_(opensim_joints(person)) {
    for (const OpenSimJoint& joint : joints_) {
      for (const std::string& name : joint.names) coordinates_.push_back({name, joint.part});
    }
    for (const char* name : {"pelvis_tx", "pelvis_ty", "pelvis_tz"}) coordinates_.push_back({name});
    for (const Landmark& landmark : person.landmarks) {
      // The trunk carries everything else, and the model's head hardly moves it.
      const std::string_view name = landmark.name.view();
      const int part = person.sites[landmark.site].part;
      const bool corner = name.substr(1) == "Hip" || name.substr(1) == "Shoulder";
      const bool high = person.parts[part].name == "Head" || person.parts[part].name == "Chest";
      weights_.push_back(corner ? 2 : high ? 0.1 : 1);
    }
  }

  [[nodiscard]] std::span<const Coordinate> coordinates() const { return coordinates_; }

  /// `tracked` and `landmarks` have y up and are in metres. Angles go on from the last call's.
  void fit(const Pose<double>& tracked, std::span<const Vec3<double>> landmarks) {
    pose_ = tracked;
    for (OpenSimJoint& joint : joints_) joint.start(pose_.rotations[joint.part]);
    constexpr int iterations = 6;
    for (int iteration = 0; iteration < iterations; ++iteration) improve(tracked, landmarks);

    auto coordinate = coordinates_.begin();
    for (OpenSimJoint& joint : joints_) {
      const Eigen::Vector3d angles = joint.finish(pose_.rotations[joint.part]) / one_degree;
      for (int i = 0; i < std::ssize(joint.names); ++i) (coordinate++)->value = angles[i];
    }
    // The model's pelvis has its origin between the iliac spines, above and ahead of the hips.
    const double hips =
        2 * norm(skeleton_.sites[skeleton_.parts[skeleton_.find_part("LThigh")].pivot].position);
    const Vec3<double> origin =
        pose_.position + pose_.rotations[0] * (hips * Vec3<double>{0, 0.38, 0.32});
    for (const double value : {origin.x, origin.y, origin.z}) (coordinate++)->value = value;
  }

 private:
  void improve(const Pose<double>& tracked, std::span<const Vec3<double>> landmarks) {
    const PlacedPose<double> placed = kinematics_.place(skeleton_, pose_, Reach::landmarks);
    tree_.begin(placed);
    for (int k = 0; k < skeleton_.landmark_count(); ++k) {
      tree_(PointTerm<double>{skeleton_.landmarks[k].site, Sym3<double>::isotropic(weights_[k]),
                              weights_[k] * (placed.landmark(k) - landmarks[k])});
    }
    // What the landmarks leave open, such as the twist of a straight arm, stays as it was tracked.
    const double slack = square(0.1 * norm(placed.landmark(0) - pose_.position));
    tree_.set_position_prior({});
    for (const OpenSimJoint& joint : joints_) {
      const Vec3<double> offset = local(tracked.rotations[joint.part], pose_.rotations[joint.part]);
      tree_.set_joint_prior(joint.part,
                            {joint.stiffness() + Sym3<double>::isotropic(slack), slack * offset});
    }
    tree_.eliminate();
    pose_.position += tree_.substitute([&](int part, const Vec3<double>& turn) {
      std::ranges::find(joints_, part, &OpenSimJoint::part)->move(turn, pose_.rotations[part]);
    });
  }

  Skeleton<double> skeleton_;
  std::vector<OpenSimJoint> joints_;
  std::vector<Coordinate> coordinates_;
  std::vector<double> weights_;
  Pose<double> pose_;
  Kinematics<double> kinematics_;
  TreeSolver<double> tree_;
};

}  // namespace hypersample::io::detail
