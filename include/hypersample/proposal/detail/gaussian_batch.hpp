// Between samples with Gaussian joints and the lanes of a `PoseSolver`.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "hypersample/math/detail/log_weights.hpp"
#include "hypersample/proposal/joint_sample.hpp"
#include "hypersample/proposal/proposal.hpp"
#include "hypersample/solver/pose_solver.hpp"

namespace hypersample {

/// Returns half the log determinant of the predicted covariance. Spare lanes repeat a sample.
/// `spread` is `GaussNewtonOptions::jitter`. A sample may have an optional pose `start`, from which
/// the solve sets out in place of its prediction.
template <class L, BodySize Size, class Sample, class S = ScalarOf<L>>
[[gnu::flatten, gnu::noinline]] L load_batch(PoseProblem<L, Size>& batch, int parts,
                                             std::span<Sample> samples, S spread,
                                             const Task& task) {
  constexpr int batch_size = lane_count<L>;
  batch.resize(parts);
  std::array<Random, batch_size> randoms;
  std::array<const Sample*, batch_size> sources;
  for (int lane = 0; lane < batch_size; ++lane) {
    sources[lane] = &samples[std::min<std::size_t>(lane, samples.size() - 1)];
    randoms[lane] = task.random.fork(task.batch * batch_size + lane);
    const auto& position = sources[lane]->root.position;
    insert(batch.predicted.position, lane, from_eigen(position.mean));
    insert(batch.position_information, lane, to_sym(position.covariance));
  }
  for (int i = 0; i < parts; ++i) {
    for (int lane = 0; lane < batch_size; ++lane) {
      insert(batch.predicted.rotations[i], lane, rotation_of(*sources[lane], i).mean);
      insert(batch.information[i], lane, to_sym(rotation_of(*sources[lane], i).covariance));
    }
  }
  const L jitter = make_lanes<L>([&](int lane) { return task.batch + lane == 0 ? 0 : spread; });
  const auto draw = [&](const Sym3<L>& covariance) {
    Vec3<L> cube;
    for (int lane = 0; lane < batch_size; ++lane) {
      insert(cube, lane, randoms[lane].template in_cube<S>());
    }
    return jitter * Cholesky3<L>(covariance).colour(cube);
  };
  batch.pose = batch.predicted;
  if (spread > 0) batch.pose.position += draw(batch.position_information);
  for (int i = 0; spread > 0 && i < parts; ++i) {
    batch.pose.rotations[i] = retract(batch.pose.rotations[i], draw(batch.information[i]));
  }
  if constexpr (requires { samples[0].start; }) {
    for (int lane = 0; lane < batch_size; ++lane) {
      const auto& start = sources[lane]->start;
      if (!start) continue;
      insert(batch.pose.position, lane, start->position);
      for (int i = 0; i < parts; ++i) insert(batch.pose.rotations[i], lane, start->rotations[i]);
    }
  }
  L log_determinant = 0;
  for (int i = -1; i < parts; ++i) {
    Sym3<L>& matrix = i < 0 ? batch.position_information : batch.information[i];
    const Ldl3<L> factor(matrix);
    matrix = factor.inverse();
    log_determinant += factor.log_determinant();
  }
  return S(0.5) * log_determinant;
}

/// A sample whose solve did not stay finite keeps its prediction, with no weight.
template <class L, BodySize Size, class Sample, class S = ScalarOf<L>>
[[gnu::flatten, gnu::noinline]] void store_batch(const PoseProblem<L, Size>& batch,
                                                 TreeSolver<L, Size>& tree, const L& cost,
                                                 std::span<Sample> samples) {
  const auto each_finite = [&](auto write) {
    for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
      if (std::isfinite(get_lane(cost, lane))) write(samples[lane], lane);
    }
  };
  const Sym3<L> position = tree.spread([&](int part, const Sym3<L>& covariance) {
    each_finite([&](Sample& sample, int lane) {
      rotation_of(sample, part).mean = extract(batch.pose.rotations[part], lane);
      assign(rotation_of(sample, part).covariance, extract(covariance, lane));
    });
  });
  each_finite([&](Sample& sample, int lane) {
    sample.root.position.mean = to_eigen(extract(batch.pose.position, lane));
    assign(sample.root.position.covariance, extract(position, lane));
  });
  for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
    const S lane_cost = get_lane(cost, lane);
    samples[lane].log_weight += std::isfinite(lane_cost) ? -lane_cost : log_zero<S>;
  }
}

}  // namespace hypersample
