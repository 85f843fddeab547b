// Trains a regressor: the mixture of experts, and the filters over it.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/learn/detail/gp/held_out.hpp"
#include "hypersample/learn/detail/gp/pose_dynamics.hpp"
#include "hypersample/learn/gp_mixture.hpp"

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
    const Eigen::VectorXd variances = dense::row_variances(values);
    return dense::dot(variances, variances) > 1e-200;
  };
  if (!varies(features)) return {"every row has the same features"};
  if (!varies(poses)) return {"every row has the same pose"};
  return options.validate();
}

namespace detail {

/// A mixture that was trained in one way, and how well it does on rows that it has not seen.
struct RegressorTrial {
  MixtureTrainer trainer;
  Regressor model;  ///< without its mixture
  HeldOut held_out{};
  double scale = 1;  ///< on the experts' variances
  double error = 0;  ///< per value, after filtering

  void assess(std::span<const std::vector<RowRange>> folds, const AnyExecutor& executor) {
    constexpr int enough_rows = 2000;
    std::size_t used = 0;
    for (int rows = 0; used < folds.size() && !folds[used].empty() && rows < enough_rows; ++used) {
      for (const RowRange& block : folds[used]) rows += block.size();
    }
    std::vector<HeldOut> each(used);
    executor.for_each(used, [&](int fold) { each[fold] = trainer.hold_out(folds[fold]); });
    for (HeldOut& fold : each) held_out.append(std::move(fold));
    scale = held_out.best_scale();
    for (auto& prediction : held_out.predictions) HeldOut::scale_variances(prediction, scale);
    error = tune_filter(held_out, model, executor) /
            static_cast<double>(held_out.truths.size() * held_out.truths[0].size());
  }
};

}  // namespace detail

/// `features` and `poses` have a column per frame; `sequence_starts` is as in `sequences_from`.
/// `progress` is told what has just been done, by one thread at a time. The result does not depend
/// on the executor.
inline Result<Regressor> train_regressor(
    const Eigen::MatrixXd& features, const Eigen::MatrixXd& poses,
    std::span<const int> sequence_starts = {}, const MixtureOptions& options = {},
    const AnyExecutor& executor = AnyExecutor(),
    const std::function<void(std::string_view)>& progress = {}) {
  if (const Error error = check_training_set(features, poses, options)) return error;
  const auto sequences = sequences_from(sequence_starts, static_cast<int>(poses.cols()));
  if (!sequences) return sequences.error();
  std::mutex reporting;
  const auto done = [&](const std::string& what) {
    const std::scoped_lock lock(reporting);
    if (progress) progress(what);
  };
  Regressor motion;
  fit_pose_dynamics(poses, *sequences, motion.dynamics, motion.paper);

  // Length scales per expert win on clean features, and overfit cluttered ones, where the shared
  // metric then leads clearly.
  std::vector<GpTraining> trainings{options.training};
  if (options.training == GpTraining::best) trainings = {GpTraining::paper, GpTraining::shared};
  const auto folds = deal_blocks(*sequences);
  std::vector<std::optional<detail::RegressorTrial>> trials(trainings.size());
  LinearSystem lds;
  executor.for_each(trials.size() + 1, [&](std::size_t k) {
    if (k == trials.size()) {
      lds = fit_linear_system(poses, *sequences);
      return done("fitted the dynamics");
    }
    MixtureOptions chosen = options;
    chosen.training = trainings[k];
    const std::string name =
        chosen.training == GpTraining::paper ? "metric per expert: " : "one metric: ";
    auto& trial =
        trials[k].emplace(detail::RegressorTrial{{features, poses, chosen, executor}, motion});
    done(name + "fitted the experts");
    int sweeps = 0;
    trial.trainer.improve(folds[0],
                          [&] { done(name + "Gibbs sweep " + std::to_string(++sweeps)); });
    trial.assess(folds, executor);
    done(name + "held-out error per value " + std::to_string(trial.error));
  });

  detail::RegressorTrial* best = nullptr;
  for (auto& trial : trials) {
    if (trial && trial->error < 0.97 * (best != nullptr ? best->error : HUGE_VAL)) best = &*trial;
  }
  constexpr Error failure{"no model predicts the held-out rows"};
  if (best == nullptr) return failure;
  Regressor& model = best->model;
  model.lds = std::move(lds);
  MixtureTrainer::Model mixture;
  executor.for_each(2, [&](int task) {
    if (task == 0) mixture = best->trainer.model();
    if (task == 1) calibrate_filters(best->held_out, model, executor);
  });
  for (double& amplitude : mixture.amplitudes) amplitude *= best->scale;
  model.mixture = std::move(mixture);
  if (model.validate()) return failure;
  return std::move(model);
}

}  // namespace hypersample
