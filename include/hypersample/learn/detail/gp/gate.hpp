// Multinomial logistic regression with L1 and L2 penalties, flat or in two levels.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/learn/detail/fit/kmeans.hpp"
#include "hypersample/learn/detail/gp/hyperparameters.hpp"

namespace hypersample {

/// The objective is the summed cross-entropy + l1 |W|_1 + l2 |W|^2 / 2. Intercepts are free.
struct GateOptions {
  double l1 = 1, l2 = 3;
  double tolerance = 1e-3;  ///< the relative gain over ten iterations at which to stop
  int iterations = 2000;
};

struct SoftmaxFit {
  Eigen::MatrixXd weights;  ///< classes x (inputs + 1), the intercepts last
  double objective = 0;
};

namespace detail {

/// Returns the cross-entropy of `scores`, which has a row per point, and sets its gradient.
inline double cross_entropy(const Eigen::MatrixXd& scores, std::span<const int> labels,
                            Eigen::MatrixXd& gradient) {
  Eigen::ArrayXd top = scores.col(0);
  for (const auto& column : scores.colwise()) top = top.max(column.array());
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(scores.rows());
  gradient.resizeLike(scores);
  for (Eigen::Index k = 0; k < scores.cols(); ++k) {
    gradient.col(k) = (scores.col(k).array() - top).max(-50.0).exp();
    total += gradient.col(k).array();
  }
  double value = (top + total.log()).sum();
  total = total.inverse();
  gradient.array().colwise() *= total;
  for (int i = 0; i < scores.rows(); ++i) {
    value -= scores(i, labels[i]);
    gradient(i, labels[i]) -= 1;
  }
  return value;
}

}  // namespace detail

/// FISTA with restarts and a step that adapts both ways. `inputs` has one centred column per point.
inline SoftmaxFit fit_softmax(const Eigen::MatrixXd& inputs, std::span<const int> labels,
                              int classes, const GateOptions& options = {}) {
  const Eigen::Index size = inputs.rows();
  Eigen::MatrixXd w = Eigen::MatrixXd::Zero(size + 1, classes);
  if (classes == 1) return {w.transpose(), 0};
  // The intercept's input is as large as a strong feature, so that one step size suits both.
  const double one =
      std::max(1.0, inputs.norm() / std::sqrt(8.0 * static_cast<double>(inputs.cols())));
  Eigen::MatrixXd x = Eigen::MatrixXd::Constant(inputs.cols(), size + 1, one);
  x.leftCols(size) = inputs.transpose();

  Eigen::MatrixXd ahead = w;
  Eigen::MatrixXd scores = Eigen::MatrixXd::Zero(x.rows(), classes);
  Eigen::MatrixXd scores_ahead = scores;
  Eigen::MatrixXd next;
  Eigen::MatrixXd next_scores;
  Eigen::MatrixXd residuals;
  Eigen::MatrixXd gradient;
  double step = 20 / x.squaredNorm();
  double momentum = 1;
  double objective = 0;
  double earlier = HUGE_VAL;
  for (int iteration = 1; iteration <= options.iterations; ++iteration) {
    const double loss = detail::cross_entropy(scores_ahead, labels, residuals);
    gradient.noalias() = x.transpose() * residuals;
    for (step *= 1.15;; step /= 2) {
      next = ahead - step * gradient;
      auto penalised = next.topRows(size).array();
      const double threshold = step * options.l1;
      penalised = (penalised - penalised.max(-threshold).min(threshold)) / (1 + step * options.l2);
      next_scores.noalias() = x * next;
      objective = detail::cross_entropy(next_scores, labels, residuals);
      const double bound = loss + gradient.cwiseProduct(next - ahead).sum() +
                           (next - ahead).squaredNorm() / (2 * step);
      if (!(objective > bound + 1e-10 * (1 + loss))) break;
    }
    objective += options.l1 * next.topRows(size).cwiseAbs().sum() +
                 options.l2 * next.topRows(size).squaredNorm() / 2;
    if ((ahead - next).cwiseProduct(next - w).sum() > 0) momentum = 1;
    const double next_momentum = (1 + std::sqrt(1 + 4 * momentum * momentum)) / 2;
    const double push = (momentum - 1) / next_momentum;
    ahead = next + push * (next - w);
    scores_ahead = next_scores + push * (next_scores - scores);
    w.swap(next);
    scores.swap(next_scores);
    momentum = next_momentum;
    if (iteration % 10 != 0) continue;
    if (std::abs(earlier - objective) <= options.tolerance * objective) break;
    earlier = objective;
  }
  w.row(size) *= one;
  return {w.transpose(), objective};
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
    Eigen::MatrixXd means = Eigen::MatrixXd::Zero(inputs.rows(), classes);
    std::vector<int> sizes(classes);
    for (int i = 0; const int label : labels) {
      means.col(label) += (inputs.col(i++) - means.col(label)) / ++sizes[label];
    }
    gate.group = kmeans(means, static_cast<int>(std::sqrt(classes))).labels;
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
    Eigen::MatrixXd own = select_columns(inputs, points);
    const Eigen::VectorXd mean = own.rowwise().mean();
    own.colwise() -= mean;
    const int count = group < 0 ? groups : static_cast<int>(classes_of[group].size());
    const Eigen::MatrixXd weights = fit_softmax(own, targets, count, options).weights;
    for (int k = 0; k < count; ++k) {
      auto row = gate.weights.row(group < 0 ? classes + k : classes_of[group][k]);
      row = weights.row(k);
      row[mean.size()] -= row.head(mean.size()).dot(mean);
    }
  });
  return gate;
}

}  // namespace hypersample
