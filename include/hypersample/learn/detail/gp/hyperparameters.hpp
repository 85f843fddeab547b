// Fitting length scales and noise, to one expert or as a metric for a whole data set.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/learn/detail/fit/lbfgs.hpp"
#include "hypersample/learn/detail/gp/likelihood.hpp"

namespace hypersample {

/// Maximises the product of `likelihoods` from `parameters`, and returns minus the log posterior.
/// The log scales are those of `reference` plus a shared shift, and with `per_input` a deviation
/// each, whose prior has unit variance. The noise stays from 1e-4 to 10.
inline double fit_hyperparameters(std::span<GpLikelihood> likelihoods,
                                  const Eigen::VectorXd& reference, bool per_input,
                                  GpHyperparameters& parameters,
                                  const AnyExecutor& executor = AnyExecutor()) {
  const double lowest = std::log(1e-4);
  const double range = std::log(10.0) - lowest;
  constexpr double shift_precision = 0.25;
  const Eigen::Index inputs = reference.size();
  const Eigen::Index free = per_input ? inputs : 0;
  const auto logistic = [](double t) { return 1 / (1 + std::exp(-t)); };
  const auto decode = [&](const Eigen::VectorXd& x) {  // the deviations, the shift, the noise
    for (Eigen::Index d = 0; d < inputs; ++d) {
      parameters.scales[d] = reference[d] * std::exp(x[free] + (per_input ? x[d] : 0));
    }
    parameters.noise = std::exp(lowest + range * logistic(x[free + 1]));
  };

  const auto log_ratio = [&](Eigen::Index d) {
    return std::log(parameters.scales[d] / reference[d]);
  };
  const double share = std::clamp((std::log(parameters.noise) - lowest) / range, 0.02, 0.98);
  Eigen::VectorXd start = Eigen::VectorXd::Zero(free + 2);
  for (Eigen::Index d = 0; d < inputs; ++d)
    start[free] += log_ratio(d) / static_cast<double>(inputs);
  for (Eigen::Index d = 0; d < free; ++d) start[d] = log_ratio(d) - start[free];
  start[free + 1] = std::log(share / (1 - share));

  std::vector<double> values(likelihoods.size());
  const auto objective = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    decode(x);
    executor.for_each(values.size(), [&](int i) { values[i] = likelihoods[i](parameters); });
    double value = shift_precision * square(x[free]) / 2;
    Eigen::VectorXd sum = Eigen::VectorXd::Zero(inputs + 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      value += values[i];
      dense::add_scaled(sum, 1, likelihoods[i].gradient());
    }
    for (Eigen::Index d = 0; d < free; ++d) {
      value += square(x[d]) / 2;
      gradient[d] = sum[d] + x[d];
    }
    gradient[free] = std::accumulate(sum.data(), sum.data() + inputs, shift_precision * x[free]);
    gradient[free + 1] = sum[inputs] * range * logistic(x[free + 1]) * logistic(-x[free + 1]);
    return value;
  };
  const double value = minimise(objective, start, 40, 0.05 * static_cast<double>(values.size()));
  decode(start);
  return value;
}

/// How features are compared.
struct FeatureMetric {
  bool square_root = false;
  Eigen::VectorXd centre;
  GpHyperparameters parameters;

  /// What the experts and the gate see, before the scales.
  [[nodiscard]] Eigen::MatrixXd centred(Eigen::MatrixXd features) const {
    if (square_root) update_each(features, [](auto x) { return sqrt(x); });
    if (centre.size() > 0) dense::subtract_from_columns(features, centre);
    return features;
  }
};

/// Fits subsets of about a hundred frames that are far apart in time: between neighbouring frames,
/// slow clutter would predict the pose better than the signal does. The likelihood chooses between
/// one scale for all features, one for the roots of features that are never negative (as suits
/// histograms) and standardised features. `per_input` then frees each feature's scale.
inline FeatureMetric learn_metric(const Eigen::MatrixXd& features, const Eigen::MatrixXd& poses,
                                  GpKernel kernel, bool per_input,
                                  const AnyExecutor& executor = AnyExecutor()) {
  const int rows = static_cast<int>(features.cols());
  const int stride = std::max(1, (rows + 50) / 100);
  const auto subsets = [&](const FeatureMetric& metric, int most) {
    std::vector<GpLikelihood> likelihoods;
    const int count = std::min(stride, most);
    for (int k = 0; k < count; ++k) {
      std::vector<int> members;
      for (int row = k * stride / count; row < rows; row += stride) members.push_back(row);
      likelihoods.emplace_back(metric.centred(dense::select_columns(features, members)),
                               dense::select_columns(poses, members), kernel);
    }
    return likelihoods;
  };

  FeatureMetric best;
  double least = 0;
  for (const auto& [square_root, standardise] :
       {std::pair{false, false}, {true, false}, {false, true}}) {
    if (square_root && *std::min_element(features.data(), features.data() + features.size()) < 0)
      continue;
    FeatureMetric metric{square_root, {}, {}};
    Eigen::MatrixXd inputs = metric.centred(features);
    metric.centre = dense::centre_columns(inputs);
    Eigen::VectorXd reference = dense::mean_row_products(inputs, inputs);  // variances, then scales
    const double total = dense::dot(inputs, inputs) / rows;
    for (Eigen::Index d = 0; d < reference.size(); ++d) {
      const double own = reference[d] * static_cast<double>(reference.size());
      reference[d] = 1 / std::sqrt(standardise && own > 0 ? own : total);
    }
    metric.parameters.scales = reference;
    auto likelihoods = subsets(metric, 6);
    const double value =
        fit_hyperparameters(likelihoods, reference, false, metric.parameters, executor);
    if (best.centre.size() == 0 || value < least) {
      best = metric;
      least = value;
    }
  }
  if (per_input) {
    auto likelihoods = subsets(best, 20);
    const Eigen::VectorXd reference = best.parameters.scales;
    fit_hyperparameters(likelihoods, reference, true, best.parameters, executor);
  }
  return best;
}

}  // namespace hypersample
