// Trains a mixture of Gaussian process experts (Fergie and Galata, section 4).
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hypersample/learn/detail/gp/assignment.hpp"
#include "hypersample/learn/detail/gp/gate.hpp"
#include "hypersample/learn/detail/gp/held_out.hpp"
#include "hypersample/learn/detail/gp/packing.hpp"

namespace hypersample {

enum class GpTraining : std::uint8_t {
  best,    ///< `train_regressor` tries the next two; to a `MixtureTrainer` it means `shared`
  shared,  ///< one metric for the gate and all experts, each of which fits a width and a noise
  paper,   ///< every expert fits every length scale
  single,  ///< one process over all rows, with the shared metric
};

struct MixtureOptions {
  GpTraining training = GpTraining::best;
  GpKernel kernel = GpKernel::matern32;
  int expert_size = 100;      ///< rows per expert at the start; twice as many is the cap
  bool random_start = false;  ///< instead of k-means on the poses
  int sweeps = 40;            ///< of Gibbs sampling, at most
  GateOptions gate;
  std::uint64_t seed = 0;

  static constexpr int largest_expert = 4000;

  [[nodiscard]] Error validate() const {
    if (expert_size < least_expert_size || 2 * std::int64_t{expert_size} > largest_expert) {
      return {"the expert size is not from 10 to 2000"};
    }
    if (sweeps < 0) return {"the number of sweeps is negative"};
    return gate.l1 >= 0 && gate.l2 >= 0 ? Error{} : Error{"a penalty of the gate is negative"};
  }
};

/// `features` and `poses` have a column per frame, and must outlive the trainer.
class MixtureTrainer {
 public:
  using Model = GpExpertModel<double, OwnedArray>;

  MixtureTrainer(const Eigen::MatrixXd& features, const Eigen::MatrixXd& poses,
                 const MixtureOptions& options, AnyExecutor executor = AnyExecutor())
      : features_(&features),
        options_(options),
        executor_(std::move(executor)),
        metric_(learn_metric(features, poses, options.kernel, options.training != GpTraining::paper,
                             executor_)),
        data_{metric_.centred(features), poses, options.kernel, dense::row_variances(poses)} {
    // The gate sees the metric's inputs at one overall size, whatever their number and unit.
    constexpr double total_variance = 100;
    gate_scales_ = metric_.parameters.scales;
    const Eigen::MatrixXd scaled = dense::scale_rows(data_.inputs, gate_scales_);
    gate_scales_ *=
        std::sqrt(total_variance * static_cast<double>(scaled.cols()) / dense::dot(scaled, scaled));

    const int rows = static_cast<int>(poses.cols());
    const bool single = options.training == GpTraining::single;
    const int count =
        single ? 1 : std::max(1, (rows + options.expert_size / 2) / options.expert_size);
    cap_ = single ? rows : 2 * options.expert_size;
    for (auto& group :
         initial_groups(poses, count, cap_, options.random_start, Random(options.seed))) {
      supports_.push_back({std::move(group), metric_.parameters});
    }
    const auto is_small = [](const auto& own) { return std::ssize(own.rows) < least_expert_size; };
    if (std::ranges::any_of(supports_, is_small)) sweep(0);
    fit_experts();
  }

  /// Alternates Gibbs sweeps with refitting. Stops when hardly a row moves or the likelihood of
  /// `blocks`, held out, has not risen for some sweeps, and keeps the likeliest state.
  void improve(std::span<const RowRange> blocks, const std::function<void()>& swept = {}) {
    if (supports_.size() == 1 || options_.sweeps == 0) return;
    const auto score = [&] {
      const HeldOut held_out = hold_out(blocks);
      return held_out.log_likelihood(held_out.best_scale());
    };
    constexpr int patience = 4;
    std::vector<ExpertSupport> best = supports_;
    double greatest = score();
    for (int index = 1, stale = 0; index <= options_.sweeps && stale < patience; ++index) {
      const int moved = sweep(index);
      fit_experts();
      const double value = score();
      stale = value > greatest + 0.005 ? 0 : stale + 1;
      if (value > greatest) {
        greatest = value;
        best = supports_;
      }
      if (swept) swept();
      if (moved <= data_.inputs.cols() / 50) break;
    }
    supports_ = best;
  }

  [[nodiscard]] Model model() const { return assemble(supports_); }

  /// The predictions for `blocks` of the gate and experts solved without them.
  [[nodiscard]] HeldOut hold_out(std::span<const RowRange> blocks) const {
    std::vector<bool> hidden(data_.inputs.cols());
    for (const auto& [first, last] : blocks)
      std::fill(hidden.begin() + first, hidden.begin() + last, true);
    std::vector<ExpertSupport> rest = supports_;
    for (auto& support : rest) std::erase_if(support.rows, [&](int row) { return hidden[row]; });
    const std::size_t largest =
        std::ranges::max(rest, {}, [](const auto& s) { return s.rows.size(); }).rows.size();
    std::erase_if(rest, [&](const auto& support) {
      return support.rows.size() < std::min<std::size_t>(largest, least_expert_size / 2);
    });
    const Model reduced = assemble(rest);
    GpPredictor<double> predictor(view_of(reduced));
    HeldOut held_out;
    for (const auto& [first, last] : blocks) {
      const int start = static_cast<int>(held_out.truths.size());
      held_out.blocks.push_back({start, start + last - first});
      for (int row = first; row < last; ++row) {
        require(!predictor.predict(features(row), held_out.predictions.emplace_back()),
                "a feature is unusable");
        held_out.truths.emplace_back(data_.outputs.col(row).data(), data_.outputs.rows());
      }
    }
    return held_out;
  }

 private:
  [[nodiscard]] std::span<const double> features(int row) const {
    return {features_->col(row).data(), static_cast<std::size_t>(features_->rows())};
  }

  void fit_experts() {
    executor_.for_each(supports_.size(), [&](int k) {
      auto& [rows, parameters] = supports_[k];
      GpLikelihood likelihood(dense::select_columns(data_.inputs, rows),
                              dense::select_columns(data_.outputs, rows), data_.kernel);
      fit_hyperparameters({&likelihood, 1}, metric_.parameters.scales,
                          options_.training == GpTraining::paper, parameters);
    });
  }

  int sweep(int index) {
    const Model current = model();
    GpPredictor<double> predictor(view_of(current));
    const auto log_gate = [&](int row) {
      require(!predictor.gate(features(row)), "a feature is unusable");
      return predictor.log_gate();
    };
    return GibbsSweep(data_, supports_, cap_, log_gate, executor_)
        .run(Random(options_.seed).fork(index));
  }

  [[nodiscard]] Model assemble(std::span<const ExpertSupport> supports) const {
    std::vector<int> rows;
    std::vector<int> labels;
    for (int k = 0; const auto& support : supports) {
      rows.insert(rows.end(), support.rows.begin(), support.rows.end());
      labels.resize(rows.size(), k++);
    }
    Gate gate = fit_gate(dense::scale_rows(dense::select_columns(data_.inputs, rows), gate_scales_),
                         labels, static_cast<int>(supports.size()), options_.gate, executor_);
    for (Eigen::Index d = 0; d < gate_scales_.size(); ++d) {
      for (Eigen::Index k = 0; k < gate.weights.rows(); ++k) gate.weights(k, d) *= gate_scales_[d];
    }
    return pack_mixture(data_, metric_, supports, gate, executor_);
  }

  const Eigen::MatrixXd* features_;
  MixtureOptions options_;
  AnyExecutor executor_;
  FeatureMetric metric_;
  GpData data_;
  Eigen::VectorXd gate_scales_;
  std::vector<ExpertSupport> supports_;
  int cap_ = 0;
};

}  // namespace hypersample
