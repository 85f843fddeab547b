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
      return (update.fits_bones && (!subject.keeps_bones || shapes_spine(skeleton, k))) ||
             (k == 0 ? !subject.bones_fitted : !skeleton.shape[k].skeletal);
    });
    solver.linearise(skeleton, scorer, Stage<S>{1, false}, problem, pose, shape);
    shape.reduce(pose.kinematics.placed(skeleton));
    subject.learn(shape.parameters(), shape.system, update.weight, update.kept);
    subject.bones_fitted = subject.bones_fitted || update.fits_bones;
    subject.body.set_fitted(subject.bones_fitted);
  }

 private:
  /// Whether a parameter moves an end of a spine: a part that has no landmark and turns every way.
  /// It stands for something that bends all along, and where it does so best depends on the motion,
  /// so a fitted body does not keep that from one take to the next.
  static bool shapes_spine(const Skeleton<S>& skeleton, int parameter) {
    constexpr S locked = 5000;  // 1 / rad^2, about a hinge's other axes
    const auto is_spine = [&](int part) {
      const auto on_it = [&](const Landmark& mark) {
        return skeleton.sites[mark.site].part == part || mark.site == skeleton.parts[part].pivot;
      };
      return part > 0 && std::ranges::none_of(skeleton.landmarks, on_it) &&
             trace(Ldl3<S>(skeleton.parts[part].prior.covariance).inverse()) < locked;
    };
    return std::ranges::any_of(skeleton.modes, [&](const ShapeMode<S>& mode) {
      const Site<S>& site = skeleton.sites[mode.site];
      return mode.parameter == parameter && site.child > 0 &&
             (is_spine(site.part) || is_spine(site.child));
    });
  }

  Scratch<ShapeEquations<L, Size, TheReach>> shape_;
};

}  // namespace hypersample
