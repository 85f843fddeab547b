// A body, and a Gaussian belief about its shape that each frame's equations add to.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hypersample/body/kinematics.hpp"

namespace hypersample {

/// How many shape parameters a likelihood of this reach can fit.
constexpr int shape_capacity(BodySize size, Reach reach) {
  return reach == Reach::surface ? size.shape : size.bones;
}

template <class TheBody, Reach TheReach = Reach::surface>
class Subject {
 public:
  using S = typename TheBody::Scalar;

  // NOLINTNEXTLINE(modernize-pass-by-value): a copy on the stack is more than small targets have
  explicit Subject(const TheBody& shaped) : body(shaped), keeps_bones(body.fitted()) {
    forget_shape();
  }

  /// Keeps the shape, as the centre of the body's prior.
  void forget_shape() {
    const auto shape = body.skeleton().shape;
    const int count = static_cast<int>(shape.size());
    evidence_.assign(triangle(capacity == dynamic ? count : std::min(count, capacity)), 0);
    parameters_.resize(count);
    for (int k = 0; k < count; ++k) parameters_[k] = {.centre = shape[k].value};
    rows_ = 0;
    bones_fitted = keeps_bones;
    body.set_fitted(keeps_bones);
  }

  /// Starts the fit again from the present proportions at another overall scale.
  void rescale(S scale) {
    if (keeps_bones) return;
    const auto shape = body.skeleton().shape;
    body.reshape([&](int k) { return k == 0 ? std::log(scale) : shape[k].value; });
    forget_shape();
  }

  /// Adds `weight` times `system`, a `SymmetricSystem` on the parameters `free` whose right-hand
  /// side is a gradient, after fading all evidence to the share `kept`. With none kept,
  /// repeated calls are Gauss-Newton iterations on one frame.
  template <class System>
  [[gnu::noinline]] void learn(std::span<const int> free, System& system, S weight, S kept) {
    const auto shape = body.skeleton().shape;
    S sum = 0;
    for (int j = 0; j < system.size(); ++j) sum += system.row(j)[j] + system.right()[j];
    if (!std::isfinite(sum)) return;
    for (const int k : free) {
      if (parameters_[k].row < 0) parameters_[k].row = rows_++;
    }
    require(triangle(rows_) <= evidence_.size(), "the body's size has too few `bones`");
    // Fading only the parameters in hand would leave a matrix that is not positive.
    for (int i = 0; i < triangle(rows_); ++i) evidence_[i] *= kept;
    for (int j = 0; j < system.size(); ++j) {
      const Parameter& own = parameters_[free[j]];
      S* row = system.row(j);
      for (int i = j; i < system.size(); ++i) {
        const int other = parameters_[free[i]].row;
        S& entry = evidence_[triangle(std::max(own.row, other)) + std::min(own.row, other)];
        row[i] = entry += weight * row[i];
      }
      const S precision = 1 / square(shape[free[j]].deviation);
      row[j] += precision;
      S& gradient = system.right()[j];
      gradient = weight * gradient + (1 - kept) * precision * (shape[free[j]].value - own.centre);
    }
    const std::span<const S> step = system.solve();
    if (step.empty()) return;
    body.reshape([&](int k) {
      const auto j = std::ranges::find(free, k) - free.begin();
      if (j == std::ssize(free)) return shape[k].value;
      const S centre = parameters_[k].centre;
      const S range = furthest * shape[k].deviation;
      return clamp(shape[k].value - step[j], centre - range, centre + range);
    });
  }

  TheBody body;
  /// The body came fitted, so only its surface may change.
  bool keeps_bones;
  /// True once joints or keypoints have set the scale, which masks then leave alone.
  bool bones_fitted = false;

 private:
  static constexpr int capacity = shape_capacity(TheBody::size, TheReach);
  static constexpr S furthest = 4;  // prior deviations; bad frames cannot make a monster
  static constexpr int triangle(int rows) { return rows * (rows + 1) / 2; }

  struct Parameter {
    S centre = 0;
    int row = -1;  // of the evidence, once there is any
  };

  Storage<Parameter, TheBody::size.shape> parameters_;
  Storage<S, capacity == dynamic ? dynamic : triangle(capacity)> evidence_;  // a packed triangle
  int rows_ = 0;
};

}  // namespace hypersample
