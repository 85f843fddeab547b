// Unconstrained minimisation by limited-memory BFGS.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <vector>

#include "hypersample/math/detail/dense.hpp"

namespace hypersample {

/// Returns the value at its first argument, and sets the second to the gradient there.
using SmoothObjective = std::function<double(const Eigen::VectorXd&, Eigen::VectorXd&)>;

/// Moves `x` downhill, no coordinate by more than one per step, until a step gains less than
/// `least_gain`. Returns the final value.
inline double minimise(const SmoothObjective& objective, Eigen::VectorXd& x, int iterations,
                       double least_gain) {
  constexpr std::size_t memory = 8;
  struct Change {
    Eigen::VectorXd step, slope;
    double curvature = 0, share = 0;
  };
  std::vector<Change> history;  // the newest first
  Eigen::VectorXd gradient(x.size());
  Eigen::VectorXd next_gradient(x.size());
  double value = objective(x, gradient);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Eigen::VectorXd step = Eigen::VectorXd::Zero(x.size());
    dense::add_scaled(step, -1, gradient);
    for (Change& change : history) {
      change.share = dense::dot(change.step, step) / change.curvature;
      dense::add_scaled(step, -change.share, change.slope);
    }
    if (!history.empty())
      step *= history[0].curvature / dense::dot(history[0].slope, history[0].slope);
    for (std::size_t k = history.size(); k-- > 0;) {
      const Change& change = history[k];
      dense::add_scaled(step, change.share - dense::dot(change.slope, step) / change.curvature,
                        change.step);
    }
    double longest = 1;
    for (const double entry : step) longest = std::max(longest, abs(entry));
    step *= 1 / longest;

    double next = objective(x + step, next_gradient);
    for (int tries = 0; !(next <= value + 1e-4 * dense::dot(gradient, step)); ++tries) {
      if (tries == 10) return value;
      step *= 1.0 / 3;
      next = objective(x + step, next_gradient);
    }
    dense::add_scaled(x, 1, step);
    const double gain = value - next;
    value = next;
    if (gain < least_gain && iteration > 1) break;
    Eigen::VectorXd slope = next_gradient;
    dense::add_scaled(slope, -1, gradient);
    if (const double curvature = dense::dot(slope, step); curvature > 1e-12) {
      history.insert(history.begin(), {step, slope, curvature});
      history.resize(std::min(history.size(), memory));
    }
    gradient = next_gradient;
  }
  return value;
}

}  // namespace hypersample
