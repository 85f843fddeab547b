// One frame's normal equations as a dense matrix, for solves that tie frames together. The unknowns
// come in groups of three: the root's move, then each part's turn about its own axes.
#pragma once

#include <Eigen/Core>

#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// Adds the terms that `terms` was given since `begin(pose)`. Each part's sums are gathered into
/// its ancestors, as in the composite rigid body algorithm.
template <class S>
void add_dense(const PlacedPose<S>& pose, TreeSolver<S>& terms, Eigen::MatrixXd& information,
               Eigen::VectorXd& gradient) {
  const auto add = [&](Eigen::Index row, Eigen::Index column, const Mat3<S>& block) {
    const Eigen::Matrix3d value = to_eigen(cast<double>(block));
    information.block<3, 3>(3 * row, 3 * column) += value;
    if (row != column) information.block<3, 3>(3 * column, 3 * row) += value.transpose();
  };
  const auto& parts = pose.skeleton->parts;
  const auto jacobian = [&](int i) {
    return parts[i].slides() ? pose.slide_jacobian(i) : pose.frames[i].axes;
  };
  for (int i = pose.skeleton->part_count() - 1; i >= 0; --i) {
    const TwistMatrix<S>& sum = terms.information(i);
    const Frame<S>& frame = pose.frames[i];
    const bool slides = parts[i].slides();
    const Mat3<S> own = jacobian(i);
    const Mat3<S> torque = (slides ? sum.coupling : sum.turn.full()) * own;
    const Mat3<S> force = (slides ? sum.move.full() : transposed(sum.coupling)) * own;
    for (int j = i; j >= 0; j = parts[j].parent) {
      const Vec3<S> arm = frame.pivot - pose.frames[j].pivot;
      add(j + 1, i + 1,
          transposed(jacobian(j)) * (parts[j].slides() ? force : torque + cross(arm, force)));
    }
    add(0, i + 1, force);
    gradient.segment<3>(3 * (i + 1L)) +=
        to_eigen(cast<double>(transposed(own) * terms.joint_first(i, terms.gradient(i)).turn));
    if (i == 0) break;
    const Vec3<S> arm = frame.pivot - pose.frames[parts[i].parent].pivot;
    terms.information(parts[i].parent).add_information(sum, arm);
    terms.gradient(parts[i].parent).add(terms.gradient(i), arm);
  }
  add(0, 0, terms.information(0).move.full());
  gradient.head<3>() += to_eigen(cast<double>(terms.gradient(0).move));
}

}  // namespace hypersample
