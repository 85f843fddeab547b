// Trains a regressor: the mixture of experts, and the filters over it.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/learn/gp_mixture.hpp"
#include "hypersample/learn/held_out.hpp"
#include "hypersample/learn/pose_dynamics.hpp"

namespace hypersample {

/// An error's index is the frame at fault.
inline Error check_training_set(const Eigen::MatrixXd& features, const Eigen::MatrixXd& poses,
                                const MixtureOptions& options) {
  if (features.cols() != poses.cols()) return {"features and poses have different numbers of rows"};
  if (features.cols() < least_expert_size) return {"training needs at least 10 rows"};
  if (options.training == GpTraining::single && features.cols() > MixtureOptions::largest_expert) {
    return {"a single Gaussian process takes at most 4000 rows"};
  }
  if (const int frame = first_unusable_column(features); frame >= 0) {
    return {"a feature is missing, or beyond 1e15", frame};
  }
  if (const int frame = first_unusable_column(poses); frame >= 0) {
    return {"a pose value is missing, or beyond 1e15", frame};
  }
  const auto varies = [](const Eigen::MatrixXd& values) {
    return values.size() > 0 && row_variances(values).maxCoeff() > 1e-100;
  };
  if (!varies(features)) return {"every row has the same features"};
  if (!varies(poses)) return {"every row has the same pose"};
  return options.validate();
}

/// `features` and `poses` have a column per frame; `sequence_starts` is as in `sequences_from`.
/// `progress` is told what has just been done. The result does not depend on the executor.
inline Result<Regressor> train_regressor(
    const Eigen::MatrixXd& features, const Eigen::MatrixXd& poses,
    std::span<const int> sequence_starts = {}, const MixtureOptions& options = {},
    const AnyExecutor& executor = AnyExecutor(),
    const std::function<void(std::string_view)>& progress = {}) {
  if (const Error error = check_training_set(features, poses, options)) return error;
  const auto sequences = sequences_from(sequence_starts, static_cast<int>(poses.cols()));
  if (!sequences) return sequences.error();
  const auto done = [&](const std::string& what) {
    if (progress) progress(what);
  };
  Regressor motion;
  fit_pose_dynamics(poses, *sequences, motion.dynamics, motion.paper);
  motion.lds = fit_linear_system(poses, *sequences);
  done("fitted the dynamics");

  // Length scales per expert win on clean features, and overfit cluttered ones, where the shared
  // metric then leads clearly.
  std::vector<GpTraining> trainings{options.training};
  if (options.training == GpTraining::best) trainings = {GpTraining::paper, GpTraining::shared};
  const auto folds = deal_blocks(*sequences);
  Regressor best;
  double least = HUGE_VAL;
  for (const GpTraining training : trainings) {
    const std::string name = training == GpTraining::paper ? "metric per expert: " : "one metric: ";
    MixtureOptions chosen = options;
    chosen.training = training;
    MixtureTrainer trainer(features, poses, chosen, executor);
    done(name + "fitted the experts");
    int sweeps = 0;
    trainer.improve(folds[0], [&] { done(name + "Gibbs sweep " + std::to_string(++sweeps)); });

    constexpr std::size_t enough_rows = 2000;
    HeldOut held_out;
    for (const auto& blocks : folds) {
      if (!blocks.empty() && held_out.truths.size() < enough_rows)
        trainer.hold_out(blocks, held_out);
    }
    const double scale = held_out.best_scale();
    for (auto& prediction : held_out.predictions) HeldOut::scale_variances(prediction, scale);
    Regressor model = motion;
    const double error =
        tune_filter(held_out, model) / static_cast<double>(held_out.truths.size() * poses.rows());
    done(name + "held-out error per value " + std::to_string(error));
    if (!(error < 0.97 * least)) continue;
    least = error;
    calibrate_filters(held_out, model);
    model.mixture = trainer.model();
    for (double& amplitude : model.mixture.amplitudes) amplitude *= scale;
    best = std::move(model);
  }
  if (best.validate()) return Error{"no model predicts the held-out rows"};
  return best;
}

}  // namespace hypersample
