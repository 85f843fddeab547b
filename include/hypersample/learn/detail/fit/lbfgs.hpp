// Unconstrained minimisation by limited-memory BFGS.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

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
    Eigen::VectorXd step = -gradient;
    for (Change& change : history) {
      change.share = change.step.dot(step) / change.curvature;
      step -= change.share * change.slope;
    }
    if (!history.empty()) step *= history[0].curvature / history[0].slope.squaredNorm();
    for (const Change& change : std::views::reverse(history)) {
      step += (change.share - change.slope.dot(step) / change.curvature) * change.step;
    }
    step /= std::max(1.0, step.cwiseAbs().maxCoeff());

    double next = objective(x + step, next_gradient);
    for (int tries = 0; !(next <= value + 1e-4 * gradient.dot(step)); ++tries) {
      if (tries == 10) return value;
      step /= 3;
      next = objective(x + step, next_gradient);
    }
    x += step;
    const double gain = value - next;
    value = next;
    if (gain < least_gain && iteration > 1) break;
    const Eigen::VectorXd slope = next_gradient - gradient;
    if (const double curvature = slope.dot(step); curvature > 1e-12) {
      history.insert(history.begin(), {step, slope, curvature});
      history.resize(std::min(history.size(), memory));
    }
    gradient = next_gradient;
  }
  return value;
}

}  // namespace hypersample
