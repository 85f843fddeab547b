// Choices made on held-out blocks of frames. A single frame would not do: its neighbours give it
// away.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <iterator>
#include <span>
#include <vector>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/math/detail/quantile.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample {

inline constexpr int fold_count = 5;

/// Cuts the sequences into blocks of at most a tenth of all rows, and deals them to the folds.
inline std::array<std::vector<RowRange>, fold_count> deal_blocks(
    std::span<const RowRange> sequences) {
  std::array<std::vector<RowRange>, fold_count> folds;
  std::array<int, fold_count> sizes{};
  const std::int64_t longest = std::max(1, sequences.back().last / (2 * fold_count));
  for (const RowRange& sequence : sequences) {
    const std::int64_t pieces = (sequence.size() + longest - 1) / longest;
    const auto edge = [&](std::int64_t k) {
      return sequence.first + static_cast<int>(k * sequence.size() / pieces);
    };
    for (int k = 0; k < pieces; ++k) {
      const auto smallest = std::ranges::min_element(sizes) - sizes.begin();
      folds[smallest].push_back({edge(k), edge(k + 1)});
      sizes[smallest] += folds[smallest].back().size();
    }
  }
  return folds;
}

/// Predictions by mixtures that had not seen them, beside the true poses.
struct HeldOut {
  std::vector<GpPrediction<double>> predictions;
  std::vector<std::span<const double>> truths;
  std::vector<RowRange> blocks;  ///< of `predictions`

  void append(HeldOut other) {
    const int start = static_cast<int>(truths.size());
    for (const auto& [first, last] : other.blocks) blocks.push_back({start + first, start + last});
    std::ranges::move(other.predictions, std::back_inserter(predictions));
    truths.insert(truths.end(), other.truths.begin(), other.truths.end());
  }

  /// The mean log density of an output, with the experts' variances times `scale`. Up to about
  /// `most` frames are read.
  [[nodiscard]] double log_likelihood(double scale, std::size_t most = 400) const {
    double sum = 0;
    int count = 0;
    GpPrediction<double> scaled;
    for (std::size_t n = 0; n < truths.size();
         n += std::max<std::size_t>(1, truths.size() / most)) {
      scaled = predictions[n];
      scale_variances(scaled, scale);
      for (int p = 0; p < std::ssize(truths[n]); ++p) {
        if (scaled.experts[0].variance[p] == 0) continue;
        sum += scaled.log_density(p, truths[n][p]);
        ++count;
      }
    }
    return sum / count;
  }

  /// The factor on the experts' variances with the greatest likelihood, from 1/4 to 1000.
  [[nodiscard]] double best_scale() const {
    const auto loss = [this](double log_scale) {
      return -log_likelihood(std::exp(log_scale), 150);
    };
    constexpr int bits = 5;
    return std::exp(
        boost::math::tools::brent_find_minima(loss, std::log(0.25), std::log(1000.0), bits).first);
  }

  static void scale_variances(GpPrediction<double>& prediction, double scale) {
    for (auto& expert : prediction.experts) {
      for (double& variance : expert.variance) variance *= scale;
    }
  }

  /// The summed absolute error of one frame.
  [[nodiscard]] double error(int frame, const ExpertPose<double>& pose) const {
    double sum = 0;
    for (int p = 0; p < pose.mean.size(); ++p) sum += std::abs(pose.mean[p] - truths[frame][p]);
    return sum;
  }

  /// The factor on the variances of `poses` at which 95% intervals hold 95% of the truth.
  [[nodiscard]] double interval_scale(const PoseSequence& poses) const {
    std::vector<double> ratios;
    for (int n = 0; const auto& pose : poses) {
      for (int p = 0; p < pose.mean.size(); ++p) {
        if (pose.variance[p] > 0)
          ratios.push_back(square(pose.mean[p] - truths[n][p]) / pose.variance[p]);
      }
      ++n;
    }
    if (ratios.empty()) return 1;
    return std::max(quantile(ratios, 0.95) / square(1.96), 1e-3);
  }
};

/// Chooses the tempering and the smoothing with the least error, and returns that error.
/// The first candidates come to no filter at all, which suits rows that are unrelated.
inline double tune_filter(const HeldOut& held_out, Regressor& model,
                          const AnyExecutor& executor = {}) {
  std::vector<double> novelties;
  novelties.reserve(held_out.predictions.size());
  for (const auto& prediction : held_out.predictions) novelties.push_back(prediction.novelty);
  // The errors are largest on the more novel rows, so a filter that let go of those would leave
  // models to be compared much as they are without one.
  model.dynamics.familiar = quantile(novelties, 0.9);
  model.dynamics.strange = quantile(novelties, 0.99);
  constexpr std::array smoothings{1e-4, 0.05, 0.3, 1.0, 3.0, 12.0};
  constexpr std::array outputs_trusted{0.0, 0.5, 1.5, 4.5};
  const auto tempering = [&](std::size_t trust) {
    const auto varying =
        std::ranges::count_if(model.dynamics.variance, [](double v) { return v > 0; });
    return std::min(1.0, outputs_trusted[trust] / static_cast<double>(varying));
  };
  std::array<std::array<double, smoothings.size()>, outputs_trusted.size()> errors{};
  executor.for_each(errors.size(), [&](int trust) {
    auto dynamics = view_of(model.dynamics);
    dynamics.tempering = tempering(trust);
    PoseFilter<double> filter(dynamics);
    const auto ignore = [](const ExpertPose<double>& /*pose*/) {};
    for (const auto& [first, last] : held_out.blocks) {
      for (int n = first; n < last; ++n) filter.push(held_out.predictions[n], ignore);
      for (std::size_t k = 0; k < smoothings.size(); ++k) {
        int n = first;
        filter.preview(smoothings[k],
                       [&](const auto& pose) { errors[trust][k] += held_out.error(n++, pose); });
      }
      filter.finish(ignore);
    }
  });
  double least = HUGE_VAL;
  for (std::size_t trust = 0; trust < errors.size(); ++trust) {
    // Each rise in trust must gain a hundredth, for it is what costs on unfamiliar motion.
    const auto* best = std::ranges::min_element(errors[trust]);
    if (!(*best < 0.99 * least)) continue;
    least = *best;
    model.dynamics.tempering = tempering(trust);
    model.dynamics.smoothing = smoothings[best - errors[trust].data()];
  }
  return least;
}

/// Scales each filter's variances so that its intervals hold what they claim.
inline void calibrate_filters(const HeldOut& held_out, Regressor& model,
                              const AnyExecutor& executor = {}) {
  using enum FilterKind;
  constexpr std::array kinds{paper, smooth, lds, none};
  const std::array scales{&model.paper.variance_scale, &model.dynamics.variance_scale,
                          &model.lds.variance_scale, &model.variance_scale};
  const auto predict = [&](int n) -> const GpPrediction<double>& {
    return held_out.predictions[n];
  };
  std::array<double, kinds.size()> factors{};
  executor.for_each(kinds.size(), [&](int k) {
    factors[k] =
        held_out.interval_scale(filter_sequences(model, held_out.blocks, predict, {kinds[k]}));
  });
  for (std::size_t k = 0; k < kinds.size(); ++k) *scales[k] *= factors[k];
}

}  // namespace hypersample
