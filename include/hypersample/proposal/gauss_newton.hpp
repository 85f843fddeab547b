// The default proposal: `PoseSolver` on one hyper-sample per lane.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/proposal/detail/component_poses.hpp"
#include "hypersample/proposal/detail/gaussian_batch.hpp"

namespace hypersample {

/// `L` is the lane type, or the scalar for the same code without SIMD. `Samples` is the set's
/// capacity, or 0 for one worker and no `batch_of`. A sample's weight gains the Laplace
/// approximation of its evidence.
///
/// Of mixtures, component k of every part makes up one pose, and each of those is solved and
/// weighed; the root ends at the best one's. A point mass only says where its solve starts. Any
/// other density is solved through its moments.
template <class L, BodySize Size = BodySize{}, int Samples = dynamic>
class GaussNewton : public PoseSolver<L, Size> {
  using Solver = PoseSolver<L, Size>;

 public:
  using S = ScalarOf<L>;
  static constexpr int batch_size = lane_count<L>;

  /// What is kept of `batch_size` samples until the next step. The landmarks are from before the
  /// last iteration's move.
  struct Batch : PoseProblem<L, Size> {
    Storage<Vec3<L>, Samples == 0 ? 0 : Size.landmarks> landmarks;
  };

  explicit GaussNewton(const GaussNewtonOptions& settings = {}) : Solver(settings) {}

  void prepare(const Skeleton<S>& skeleton, int batches, int workers) {
    this->attach(skeleton);
    batch_count_ = batches;
    batches_.resize(capacity == dynamic ? batches : std::min(batches, capacity));
    equations_.resize(std::min(batches, workers));
    gaussians_.resize(equations_.size());
    for (auto& room : equations_) room.reserve([&](auto& kept) { kept.reserve(skeleton); });
  }

  template <ResidualScorer<L> Scorer, HasFreeRoot Sample>
  void operator()(const Skeleton<S>& skeleton, const Scorer& scorer, std::span<Sample> samples,
                  const Task& task) {
    if constexpr (HasGaussianJoints<Sample>) {
      solve_gaussians(skeleton, scorer, samples, task);
    } else {
      auto&& room = own(gaussians_, task).take();
      const std::span<Gaussians> gaussians(room.data(), samples.size());
      if constexpr (MixtureOfGaussians<typename Sample::Density>) {
        solve_mixtures(skeleton, scorer, samples, gaussians, task);
      } else {
        for (std::size_t i = 0; i < samples.size(); ++i) hold(skeleton, samples[i], gaussians[i]);
        solve_gaussians(skeleton, scorer, gaussians, task);
        for (std::size_t i = 0; i < samples.size(); ++i) convert_sample(gaussians[i], samples[i]);
      }
    }
  }

  /// The problem that a solve of this sample would start from, in place of the first batch.
  template <HasFreeRoot Sample>
  [[gnu::noinline]] const Batch& problem_of(const Skeleton<S>& skeleton, const Sample& sample) {
    auto&& room = gaussians_[0].take();
    hold(skeleton, sample, room[0]);
    load_batch(batches_[0], skeleton.part_count(), std::span<Gaussians>(room.data(), 1), S(0),
               Task{});
    return batches_[0];
  }

  [[nodiscard]] const Batch& batch_of(int sample) const { return batches_[sample / batch_size]; }
  /// Room for linearising a batch again between steps.
  Scratch<PoseEquations<L, Size>>& spare_equations() { return equations_[0]; }

 private:
  using Gaussians = JointSample<S, Size>;

  /// The batch's own, if every batch has one; else its worker's.
  template <class Items>
  auto& own(Items& items, const Task& task) const {
    return items[items.size() < batch_count_ ? task.worker : task.batch];
  }

  template <class Scorer, class Sample>
  [[gnu::noinline]] void solve_gaussians(const Skeleton<S>& skeleton, const Scorer& scorer,
                                         std::span<Sample> samples, const Task& task) {
    Batch& batch = own(batches_, task);
    auto&& equations = own(equations_, task).take();
    const L normaliser = load_batch(batch, skeleton.part_count(), samples,
                                    static_cast<S>(this->options.jitter), task);
    const L cost = normaliser + this->solve(skeleton, scorer, batch, equations);
    store_batch(batch, equations.tree, cost, samples);
    if (Samples == 0) return;
    const PlacedPose<L> pose = equations.kinematics.placed(skeleton);
    batch.landmarks.resize(skeleton.landmark_count());
    for (int k = 0; k < skeleton.landmark_count(); ++k) batch.landmarks[k] = pose.landmark(k);
  }

  /// A point is held only within a radian and a body's size, which damps the steps.
  template <class Sample>
  static void hold(const Skeleton<S>& skeleton, const Sample& sample, Gaussians& gaussians) {
    convert_sample(sample, gaussians);
    if constexpr (PointMass<typename Sample::Density>) {
      assign(gaussians.root.position.covariance, Sym3<S>::isotropic(square(skeleton.scale)));
      for (int i = 0; i < skeleton.part_count(); ++i) {
        assign(rotation_of(gaussians, i).covariance, Sym3<S>::isotropic(1));
      }
    }
  }

  template <class Scorer, class Sample>
  void solve_mixtures(const Skeleton<S>& skeleton, const Scorer& scorer, std::span<Sample> samples,
                      std::span<Gaussians> gaussians, const Task& task) {
    std::array<ComponentPoses<Sample>, batch_size> poses;
    int count = 0;
    for (std::size_t i = 0; i < samples.size(); ++i)
      count = std::max(count, poses[i].begin(samples[i]));
    Batch& batch = own(batches_, task);
    Batch best;
    for (int k = 0; k < count; ++k) {
      for (std::size_t i = 0; i < samples.size(); ++i) poses[i].read(k, gaussians[i]);
      solve_gaussians(skeleton, scorer, gaussians, task);
      if (k == 0) best = batch;
      for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
        if (poses[lane].write(k, gaussians[lane])) copy_lane(batch, lane, best);
      }
    }
    for (std::size_t i = 0; i < samples.size(); ++i) poses[i].finish();
    batch = best;
  }

  static void copy_lane(const Batch& from, int lane, Batch& to) {
    const auto copy = [&](auto member) { insert(member(to), lane, extract(member(from), lane)); };
    copy([](auto& batch) -> auto& { return batch.pose.position; });
    copy([](auto& batch) -> auto& { return batch.predicted.position; });
    copy([](auto& batch) -> auto& { return batch.position_information; });
    for (int i = 0; i < from.information.size(); ++i) {
      copy([i](auto& batch) -> auto& { return batch.pose.rotations[i]; });
      copy([i](auto& batch) -> auto& { return batch.predicted.rotations[i]; });
      copy([i](auto& batch) -> auto& { return batch.information[i]; });
    }
    for (int k = 0; k < from.landmarks.size(); ++k) {
      copy([k](auto& batch) -> auto& { return batch.landmarks[k]; });
    }
  }

  static constexpr int capacity = Samples == 0 ? 1 : groups_for(Samples, batch_size);

  Storage<Batch, capacity> batches_;
  Storage<Scratch<PoseEquations<L, Size>>, capacity> equations_;             // one per worker
  Storage<Scratch<std::array<Gaussians, batch_size>>, capacity> gaussians_;  // likewise
  int batch_count_ = 0;
};

}  // namespace hypersample
