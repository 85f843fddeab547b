// Weak priors for ball, hinge, sliding and fixed joints, from no more than their limits. Angles are
// in radians from the rest pose.
#pragma once

#include <cmath>
#include <numbers>

#include "hypersample/body/prior.hpp"

namespace hypersample {

/// The angles that a joint may take about one axis.
struct JointRange {
  double lower = -std::numbers::pi, upper = std::numbers::pi;

  [[nodiscard]] double middle() const { return (lower + upper) / 2; }
  /// From the middle to either limit, in the chart of rotation.hpp.
  [[nodiscard]] double reach() const { return 4 * std::tan((upper - lower) / 8); }
  [[nodiscard]] double variance() const { return square(min(reach(), 1.0)); }
};

/// A joint that does not turn, but for half a degree of play.
inline JointPrior<double> fixed_joint() {
  return {.mean = {},
          .covariance = Sym3<double>::isotropic(1e-4),
          .step = Sym3<double>::isotropic(1e-6)};
}

/// `step` is the second moment of the turn in `MotionPrior::interval`.
inline JointPrior<double> hinge_joint(const Vec3<double>& axis, const JointRange& range = {},
                                      double step = 1e-3) {
  const Vec3<double> unit = normalised(axis);
  JointPrior<double> prior = fixed_joint();
  prior.mean = turn_about(unit, range.middle());
  prior.reversed = dot(unit, usual_sense) < 0;
  prior.covariance += Sym3<double>::outer(range.variance() * unit, unit);
  prior.step += Sym3<double>::outer(step * unit, unit);
  // Limits are a box, so they go on the coordinate that the hinge moves most.
  const double most = to_eigen(unit).cwiseAbs().maxCoeff();
  prior.upper = map(unit, [&](double c) { return abs(c) == most ? most * range.reach() : 4.0; });
  prior.lower = -prior.upper;
  return prior;
}

/// A joint that moves along `axis`, from `lower` to `upper` in the body's lengths.
struct SlidingJoint {
  Vec3<double> axis;
  double lower = 0, upper = 0;

  /// For `Part::slide`. The travel then spans about as much of the chart as a hinge's does.
  [[nodiscard]] double slide() const { return max(abs(lower), abs(upper)) / 1.5; }
  /// `step` is in that chart, as a hinge's is.
  [[nodiscard]] JointPrior<double> prior(double step = 1e-3) const {
    const auto angle = [&](double length) { return 4 * std::atan(length / (4 * slide())); };
    return hinge_joint(axis, {angle(lower), angle(upper)}, step);
  }
};

/// The ranges are about the part's own x, y and z, and are measured from their common middle.
inline JointPrior<double> ball_joint(const JointRange& x = {}, const JointRange& y = {},
                                     const JointRange& z = {}, double step = 1e-3) {
  const Vec3<double> middle{x.middle(), y.middle(), z.middle()};
  JointPrior<double> prior = fixed_joint();
  if (norm(middle) > 0) prior.mean = turn_about(normalised(middle), norm(middle));
  prior.covariance += Sym3<double>{.xx = x.variance(), .yy = y.variance(), .zz = z.variance()};
  prior.step += Sym3<double>::isotropic(step);
  prior.upper = {x.reach(), y.reach(), z.reach()};
  prior.lower = -prior.upper;
  return prior;
}

}  // namespace hypersample
