// The oracle of the tree solve: dense normal equations, with Jacobians from finite differences.
// The unknowns are the root's move, each part's turn, then each shape parameter.
#pragma once

#include "hypersample/solver/tree_solver.hpp"
#include "random_body.hpp"
#include "test.hpp"

namespace dense {

template <class Ours, class Theirs>
double relative_error(const Ours& ours, const Theirs& theirs) {
  return (ours.template cast<double>() - theirs).norm() / theirs.norm();
}

/// Central differences of a function from and to vectors, at zero.
template <class Function>
Eigen::MatrixXd differentiate(Eigen::Index inputs, Function function, double step = 1e-5) {
  Eigen::MatrixXd result(function(Eigen::VectorXd::Zero(inputs)).size(), inputs);
  for (Eigen::Index i = 0; i < inputs; ++i) {
    const Eigen::VectorXd change = step * Eigen::VectorXd::Unit(inputs, i);
    result.col(i) = (function(change) - function(-change)) / (2 * step);
  }
  return result;
}

inline hs::Vec3<double> triple(const Eigen::VectorXd& x, Eigen::Index block = 0) {
  return {x[3 * block], x[3 * block + 1], x[3 * block + 2]};
}

inline hs::Pose<double> moved(hs::Pose<double> pose, const Eigen::VectorXd& x) {
  pose.position += triple(x);
  for (int i = 0; i < pose.rotations.size(); ++i) {
    pose.rotations[i] = retract(pose.rotations[i], triple(x, i + 1));
  }
  return pose;
}

/// A sink for terms.
class Equations {
 public:
  Equations(const hs::Body<double>& body, const hs::Pose<double>& pose)
      : pose_size(3 + 3 * pose.rotations.size()), skeleton_(body.skeleton()) {
    const auto size = pose_size + std::ssize(skeleton_.shape);
    information.setZero(size, size);
    gradient.setZero(size);
    hs::Kinematics<double> at_pose;
    const auto frames = at_pose.place(skeleton_, pose).frames;
    jacobian_ = differentiate(size, [&](const Eigen::VectorXd& x) {
      hs::Body<double> changed = body;
      changed.reshape([&](int k) { return skeleton_.shape[k].value + x[pose_size + k]; });
      const hs::Skeleton<double> skeleton = changed.skeleton();
      hs::Kinematics<double> kinematics;
      const auto placed = kinematics.place(skeleton, moved(pose, x));
      Eigen::VectorXd sites(4 * skeleton.site_count() + 3 * skeleton.part_count());
      for (int i = 0; i < skeleton.site_count(); ++i) {
        sites.segment<3>(4 * i) = to_eigen(placed.sites[i]);
        sites[4 * i + 3] = skeleton.sites[i].radius;
      }
      for (int i = 0; i < skeleton.part_count(); ++i) {
        const hs::Mat3<double> turn = placed.frames[i].axes * transposed(frames[i].axes);
        sites.segment<3>(turn_row(i)) << turn.y.z, turn.z.x, turn.x.y;
      }
      return sites;
    });
  }

  [[nodiscard]] Eigen::MatrixXd site_jacobian(int site) const {
    return jacobian_.middleRows(4 * site, 3);
  }

  void operator()(const hs::PointTerm<double>& term) {
    add(site_jacobian(term.site), to_eigen(term.information), to_eigen(term.gradient));
  }
  void operator()(const hs::SurfaceTerm<double>& term) {
    const hs::Capsule& capsule = skeleton_.capsules[term.capsule];
    const Eigen::MatrixXd outward =
        Eigen::RowVector4d(term.normal.x, term.normal.y, term.normal.z, 1);
    const Eigen::MatrixXd sphere = (1 - term.along) * jacobian_.middleRows(4 * capsule.start, 4) +
                                   term.along * jacobian_.middleRows(4 * capsule.end, 4);
    add(outward.lazyProduct(sphere), Eigen::MatrixXd::Constant(1, 1, term.weight),
        Eigen::VectorXd::Constant(1, -term.weight * term.gap));
  }
  void operator()(const hs::TurnTerm<double>& term) {
    add(jacobian_.middleRows(turn_row(term.part), 3), to_eigen(term.information),
        to_eigen(term.gradient));
  }

  int pose_size;
  Eigen::MatrixXd information;
  Eigen::VectorXd gradient;

 private:
  /// Each part's turn in the world follows the sites' places and radii.
  [[nodiscard]] int turn_row(int part) const { return 4 * skeleton_.site_count() + 3 * part; }

  void add(const Eigen::MatrixXd& rows, const Eigen::MatrixXd& weight,
           const Eigen::VectorXd& pull) {
    information += rows.transpose() * weight * rows;
    gradient += rows.transpose() * pull;
  }

  hs::Skeleton<double> skeleton_;
  Eigen::MatrixXd jacobian_;
};

}  // namespace dense
