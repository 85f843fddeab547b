// The proposal of a search: `PoseSolver` on samples that are plain poses.
#pragma once

#include <algorithm>
#include <span>

#include "hypersample/density/dirac.hpp"
#include "hypersample/density/hyper_sample.hpp"
#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/proposal/proposal.hpp"
#include "hypersample/solver/pose_solver.hpp"

namespace hypersample {

/// Parts are rotations relative to their parents.
template <class S, BodySize Size = BodySize{}>
using PointSample = HyperSample<RootPose<S>, Dirac<RotationSpace<S>>, Size.joints()>;

/// Part 0 is the root.
template <class Sample>
auto& rotation_in(Sample& sample, int part) {
  return part == 0 ? sample.root.rotation : sample.parts[part - 1].value;
}

/// Moves each sample to the nearest optimum, and adds the log evidence there to its weight. It is
/// held to its start only within a radian and a body's size, which damps the steps. Serial only.
template <class L, BodySize Size>
class DampedSolve : public PoseSolver<L, Size> {
 public:
  using S = ScalarOf<L>;
  using Sample = PointSample<S, Size>;
  static constexpr int batch_size = lane_count<L>;

  void prepare(const Skeleton<S>& skeleton, int /*batches*/, int workers) {
    require(workers == 1, "a damped solve runs on one thread");
    this->attach(skeleton);
  }

  /// A sample whose solve did not stay finite stays where it was, with no weight.
  template <ResidualScorer<L> Scorer>
  [[gnu::noinline]] void operator()(const Skeleton<S>& skeleton, const Scorer& scorer,
                                    std::span<Sample> samples, const Task& /*task*/) {
    auto&& work = work_.take();
    load(skeleton, samples, work.problem);
    const L cost = this->solve(skeleton, scorer, work.problem, work.equations);
    for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
      Sample& sample = samples[lane];
      const bool solved = std::isfinite(get_lane(cost, lane));
      sample.log_weight += solved ? -get_lane(cost, lane) : log_zero<S>;
      if (!solved) continue;
      sample.root.position = extract(work.problem.pose.position, lane);
      for (int i = 0; i < skeleton.part_count(); ++i) {
        rotation_in(sample, i) = extract(work.problem.pose.rotations[i], lane);
      }
    }
  }

  /// One Gauss-Newton step of `fit`, a `ShapeFit`, at a sample's pose.
  template <class Scorer>
  [[gnu::noinline]] void fit_shape(auto& subject, const Scorer& scorer, const Sample& sample,
                                   auto& fit) {
    auto&& work = work_.take();
    load(subject.body.skeleton(), {&sample, 1}, work.problem);
    fit(subject, *this, scorer, work.problem, work.equations, {.weight = 1, .kept = 0});
  }

 private:
  struct Work {
    PoseProblem<L, Size> problem;
    PoseEquations<L, Size> equations;
  };

  /// Spare lanes repeat a sample.
  [[gnu::noinline]] static void load(const Skeleton<S>& skeleton, std::span<const Sample> samples,
                                     PoseProblem<L, Size>& problem) {
    problem.resize(skeleton.part_count());
    for (int lane = 0; lane < batch_size; ++lane) {
      const Sample& sample = samples[std::min<std::size_t>(lane, samples.size() - 1)];
      insert(problem.pose.position, lane, sample.root.position);
      for (int i = 0; i < skeleton.part_count(); ++i) {
        insert(problem.pose.rotations[i], lane, rotation_in(sample, i));
      }
    }
    problem.predicted = problem.pose;
    problem.position_information = Sym3<L>::isotropic(1 / square(skeleton.scale));
    problem.information.assign(skeleton.part_count(), Sym3<L>::isotropic(1));
  }

  Scratch<Work> work_;
};

}  // namespace hypersample
