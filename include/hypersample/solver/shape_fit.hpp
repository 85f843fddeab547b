// The online fit of a body's shape.
#pragma once

#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/solver/pose_solver.hpp"
#include "hypersample/solver/shape_equations.hpp"

namespace hypersample {

/// Refines a subject's shape from one lane of a solved problem.
template <class L, BodySize Size, Reach TheReach = Reach::surface>
class ShapeFit {
 public:
  using S = ScalarOf<L>;

  struct Update {
    int lane = 0;
    S weight = 1, kept = 1;  ///< see `Subject::learn`
    bool fits_bones = true;  ///< see `Tuning`
  };

  void reserve(const Skeleton<S>& skeleton) {
    shape_.reserve([&](auto& kept) { kept.reserve(skeleton); });
  }

  template <class TheSubject, class Scorer>
  [[gnu::noinline]] void operator()(TheSubject& subject, const PoseSolver<L, Size>& solver,
                                    const Scorer& scorer, const PoseProblem<L, Size>& problem,
                                    PoseEquations<L, Size>& pose, const Update& update) {
    const Skeleton<S> skeleton = subject.body.skeleton();
    auto&& shape = shape_.take();
    shape.begin(skeleton, pose.tree, update.lane, [&](int k) {
      return (update.fits_bones && !subject.keeps_bones) ||
             (k == 0 ? !subject.bones_fitted : !skeleton.shape[k].skeletal);
    });
    solver.linearise(skeleton, scorer, Stage<S>{1, false}, problem, pose, shape);
    shape.reduce(pose.kinematics.placed(skeleton));
    subject.learn(shape.parameters(), shape.system, update.weight, update.kept);
    subject.bones_fitted = subject.bones_fitted || update.fits_bones;
    subject.body.set_fitted(subject.bones_fitted);
  }

 private:
  Scratch<ShapeEquations<L, Size, TheReach>> shape_;
};

}  // namespace hypersample
