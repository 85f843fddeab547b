// Multinomial logistic regression with L1 and L2 penalties, flat or in two levels.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/learn/detail/fit/kmeans.hpp"

namespace hypersample {

/// The objective is the summed cross-entropy + l1 |W|_1 + l2 |W|^2 / 2. Intercepts are free.
struct GateOptions {
  double l1 = 1, l2 = 3;
  double tolerance = 1e-3;  ///< the relative gain over ten iterations at which to stop
  int iterations = 2000;
};

namespace detail {

/// Returns the cross-entropy of `scores`, which has a row per point, and sets its gradient.
inline double cross_entropy(const Eigen::MatrixXd& scores, std::span<const int> labels,
                            Eigen::MatrixXd& gradient) {
  gradient = scores;
  const Eigen::VectorXd log_totals = dense::softmax_rows(gradient);
  double value = 0;
  for (int i = 0; i < scores.rows(); ++i) {
    value += log_totals[i] - scores(i, labels[i]);
    gradient(i, labels[i]) -= 1;
  }
  return value;
}

/// The penalties' proximal step on all but the last row. Returns what they then come to.
inline double shrink(Eigen::MatrixXd& weights, double step, const GateOptions& options) {
  const double threshold = step * options.l1;
  const double kept = 1 / (1 + step * options.l2);
  double penalty = 0;
  for (Eigen::Index k = 0; k < weights.cols(); ++k) {
    for (Eigen::Index d = 0; d + 1 < weights.rows(); ++d) {
      double& w = weights(d, k);
      w = kept * (w - clamp(w, -threshold, threshold));
      penalty += options.l1 * abs(w) + options.l2 * w * w / 2;
    }
  }
  return penalty;
}

}  // namespace detail

/// FISTA with restarts and a step that adapts both ways. `inputs` has one centred column per point.
/// The weights are classes x (inputs + 1), the intercepts last.
inline Eigen::MatrixXd fit_softmax(const Eigen::MatrixXd& inputs, std::span<const int> labels,
                                   int classes, const GateOptions& options = {}) {
  const Eigen::Index size = inputs.rows();
  Eigen::MatrixXd w = dense::zeros(size + 1, classes);
  if (classes == 1) return dense::transposed(w);
  // The intercept's input is as large as a strong feature, so that one step size suits both.
  const double one =
      std::max(1.0, sqrt(dense::dot(inputs, inputs) / (8.0 * static_cast<double>(inputs.cols()))));
  Eigen::MatrixXd points = Eigen::MatrixXd::Constant(size + 1, inputs.cols(), one);
  for (Eigen::Index i = 0; i < inputs.cols(); ++i)
    std::copy_n(inputs.col(i).data(), size, points.col(i).data());
  const Eigen::MatrixXd x = dense::transposed(points);

  Eigen::MatrixXd ahead = w;
  Eigen::MatrixXd scores = dense::zeros(x.rows(), classes);
  Eigen::MatrixXd scores_ahead = scores;
  Eigen::MatrixXd next;
  Eigen::MatrixXd next_scores;
  Eigen::MatrixXd residuals;
  double step = 20 / dense::dot(x, x);
  double momentum = 1;
  double objective = 0;
  double earlier = HUGE_VAL;
  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    const double loss = detail::cross_entropy(scores_ahead, labels, residuals);
    const Eigen::MatrixXd gradient = dense::product(points, residuals);
    for (step *= 1.15;; step /= 2) {
      next = ahead;
      dense::add_scaled(next, -step, gradient);
      const double penalty = detail::shrink(next, step, options);
      next_scores = dense::product(x, next);
      const double next_loss = detail::cross_entropy(next_scores, labels, residuals);
      objective = next_loss + penalty;
      const Eigen::MatrixXd move = next - ahead;
      const double bound = loss + dense::dot(gradient, move) + dense::dot(move, move) / (2 * step);
      if (!(next_loss > bound + 1e-10 * (1 + loss))) break;
    }
    if (dense::dot(Eigen::MatrixXd(ahead - next), Eigen::MatrixXd(next - w)) > 0) momentum = 1;
    const double next_momentum = (1 + std::sqrt(1 + 4 * momentum * momentum)) / 2;
    const auto pushed = [push = (momentum - 1) / next_momentum](auto, auto now, auto last) {
      return now + push * (now - last);
    };
    update_each(ahead, pushed, next, w);
    update_each(scores_ahead, pushed, next_scores, scores);
    w.swap(next);
    scores.swap(next_scores);
    momentum = next_momentum;
    if (iteration % 10 != 0) continue;
    if (std::abs(earlier - objective) <= options.tolerance * objective) break;
    earlier = objective;
  }
  for (int k = 0; k < classes; ++k) w(size, k) *= one;
  return dense::transposed(w);
}

struct Gate {
  Eigen::MatrixXd weights;  ///< a row per class, then one per group
  std::vector<int> group;   ///< of each class
};

/// Beyond 32 classes, those with similar inputs are grouped, and a softmax picks the group and
/// another the class in it: the cost per point then grows as the root of their number. Every class
/// must have a point.
inline Gate fit_gate(const Eigen::MatrixXd& inputs, std::span<const int> labels, int classes,
                     const GateOptions& options = {}, const AnyExecutor& executor = AnyExecutor()) {
  Gate gate{{}, std::vector<int>(classes)};
  if (classes > 32) {
    gate.group = kmeans(cluster_means(inputs, labels, dense::zeros(inputs.rows(), classes)),
                        static_cast<int>(std::sqrt(classes)))
                     .labels;
  }
  const int groups = std::ranges::max(gate.group) + 1;
  std::vector<std::vector<int>> classes_of(groups);
  std::vector<int> place(classes);
  for (int k = 0; k < classes; ++k) {
    place[k] = static_cast<int>(classes_of[gate.group[k]].size());
    classes_of[gate.group[k]].push_back(k);
  }

  gate.weights.resize(classes + groups, inputs.rows() + 1);
  executor.for_each(groups + 1, [&](int task) {
    const int group = task - 1;  // the first task is the choice between groups
    if (group >= 0 && classes_of[group].empty()) return;
    std::vector<int> points;
    std::vector<int> targets;
    for (int i = 0; i < inputs.cols(); ++i) {
      if (group >= 0 && gate.group[labels[i]] != group) continue;
      points.push_back(i);
      targets.push_back(group < 0 ? gate.group[labels[i]] : place[labels[i]]);
    }
    Eigen::MatrixXd own = dense::select_columns(inputs, points);
    const Eigen::VectorXd mean = dense::centre_columns(own);
    const int count = group < 0 ? groups : static_cast<int>(classes_of[group].size());
    Eigen::MatrixXd weights = fit_softmax(own, targets, count, options);
    dense::add_product(weights.col(mean.size()), -1, weights.block(0, 0, count, mean.size()), mean);
    for (int k = 0; k < count; ++k) {
      const int row = group < 0 ? classes + k : classes_of[group][k];
      for (Eigen::Index d = 0; d < weights.cols(); ++d) gate.weights(row, d) = weights(k, d);
    }
  });
  return gate;
}

}  // namespace hypersample
