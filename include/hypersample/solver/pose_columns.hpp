// One frame's normal equations column by column, for solves that tie frames together. The unknowns
// come in groups of three: the root's move, then each part's turn about its own axes.
#pragma once

#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// Goes through the groups from the last to the first, for the terms that `terms` was given since
/// `begin(pose)`. For each it calls `tie(group, earlier group, block)` with the blocks above the
/// diagonal that are not zero, then `close(group, its own information and gradient)`. Each part's
/// sums are gathered into its ancestors, as in the composite rigid body algorithm.
template <class S>
void each_column(const PlacedPose<S>& pose, TreeSolver<S>& terms, auto tie, auto close) {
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
    for (int j = parts[i].parent; j >= 0; j = parts[j].parent) {
      const Vec3<S> arm = frame.pivot - pose.frames[j].pivot;
      tie(i + 1, j + 1,
          transposed(jacobian(j)) * (parts[j].slides() ? force : torque + cross(arm, force)));
    }
    tie(i + 1, 0, force);
    close(i + 1, Quadratic<S>{Sym3<S>::upper(transposed(own) * (slides ? force : torque)),
                              transposed(own) * terms.joint_first(i, terms.gradient(i)).turn});
    if (i == 0) break;
    const Vec3<S> arm = frame.pivot - pose.frames[parts[i].parent].pivot;
    terms.information(parts[i].parent).add_information(sum, arm);
    terms.gradient(parts[i].parent).add(terms.gradient(i), arm);
  }
  close(0, Quadratic<S>{terms.information(0).move, terms.gradient(0).move});
}

}  // namespace hypersample
