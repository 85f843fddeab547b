// The online fit of a body's shape: a Gaussian belief that each frame's equations add to.
#pragma once

#include "hypersample/proposal/gauss_newton.hpp"
#include "hypersample/proposal/shape_equations.hpp"

namespace hypersample {

/// A body, and how firmly its shape is known.
template <class TheBody>
class Subject {
 public:
  using S = typename TheBody::Scalar;
  static constexpr int capacity = TheBody::size.shape;

  explicit Subject(TheBody shaped) : body(std::move(shaped)), keeps_bones(body.fitted()) {
    forget_shape();
  }

  /// Keeps the shape, as the centre of the body's prior.
  void forget_shape() {
    const auto shape = body.skeleton().shape;
    count_ = static_cast<int>(shape.size());
    evidence_.assign(count_ * (count_ + 1) / 2, 0);
    centre_.resize(count_);
    next_.resize(count_);
    for (int k = 0; k < count_; ++k) centre_[k] = shape[k].value;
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

  /// Adds `weight` times the equations, after fading the evidence on their parameters to the share
  /// `kept`. With none kept, repeated calls are Gauss-Newton iterations on one frame.
  template <class Equations>
  void learn(Equations& equations, S weight, S kept) {
    const auto shape = body.skeleton().shape;
    const std::span<const int> free = equations.parameters();
    auto information = equations.information();
    auto gradient = equations.gradient();
    if (free.empty() || !std::isfinite(gradient.sum() + information.trace())) return;
    for (int j = 0; j < gradient.size(); ++j) {
      for (int i = j; i < gradient.size(); ++i) {
        S& entry = evidence(free[i], free[j]);
        information(i, j) = entry = kept * entry + weight * information(i, j);
      }
      const S precision = 1 / square(shape[free[j]].deviation);
      information(j, j) += precision;
      gradient[j] =
          weight * gradient[j] + (1 - kept) * precision * (shape[free[j]].value - centre_[free[j]]);
    }
    if (!solve_in_place(information, gradient)) return;
    for (int k = 0; k < count_; ++k) next_[k] = shape[k].value;
    for (int j = 0; j < gradient.size(); ++j) {
      const int k = free[j];
      const S reach = furthest * shape[k].deviation;
      next_[k] = clamp(next_[k] - gradient[j], centre_[k] - reach, centre_[k] + reach);
    }
    body.reshape([&](int k) { return next_[k]; });
  }

  TheBody body;
  /// The body came fitted, so only its surface may change.
  bool keeps_bones;
  /// True once joints or keypoints have set the scale, which masks then leave alone.
  bool bones_fitted = false;

 private:
  static constexpr S furthest = 4;  // prior deviations; bad frames cannot make a monster

  S& evidence(int a, int b) {
    return evidence_[std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b)];
  }

  /// Cholesky by columns on the lower triangle. Eigen's blocked one may allocate, and at this size
  /// is slower.
  static bool solve_in_place(auto& a, auto& b) {
    const Eigen::Index n = b.size();
    for (Eigen::Index j = 0; j < n; ++j) {
      auto column = a.col(j).tail(n - j);
      column.noalias() -= a.block(j, 0, n - j, j) * a.row(j).head(j).transpose();
      if (!(column[0] > 0)) return false;
      column *= 1 / std::sqrt(column[0]);
      b[j] /= column[0];
      b.tail(n - j - 1) -= b[j] * column.tail(n - j - 1);
    }
    for (Eigen::Index j = n - 1; j >= 0; --j) {
      b[j] = (b[j] - a.col(j).tail(n - j - 1).dot(b.tail(n - j - 1))) / a(j, j);
    }
    return true;
  }

  int count_ = 0;
  Storage<S, capacity == dynamic ? dynamic : capacity*(capacity + 1) / 2> evidence_;  // packed
  Storage<S, capacity> centre_, next_;
};

/// Refines a subject's shape from one sample of a `GaussNewton` proposal's last step.
template <class L, BodySize Size>
class ShapeFit {
 public:
  using S = ScalarOf<L>;

  struct Update {
    S weight = 1, kept = 1;  ///< see `Subject::learn`
    bool fits_bones = true;  ///< see `Tuning`
  };

  void reserve(const Skeleton<S>& skeleton) { equations_.reset(skeleton); }

  template <class TheBody, class Proposal, class Scorer>
  void operator()(Subject<TheBody>& subject, Proposal& proposal, const Scorer& scorer, int sample,
                  const Update& update) {
    const Skeleton<S> skeleton = subject.body.skeleton();
    auto& batch = proposal.batch_of(sample);
    equations_.begin(skeleton, batch.solver, sample % lane_count<L>, [&](int k) {
      return (update.fits_bones && !subject.keeps_bones) ||
             (k == 0 ? !subject.bones_fitted : !skeleton.shape[k].skeletal);
    });
    proposal.linearise(batch, skeleton, scorer, Stage<S>{1, false}, equations_);
    equations_.reduce(batch.kinematics.placed(skeleton));
    subject.learn(equations_, update.weight, update.kept);
    subject.bones_fitted = subject.bones_fitted || update.fits_bones;
    subject.body.set_fitted(subject.bones_fitted);
  }

 private:
  ShapeEquations<L, Size> equations_;
};

}  // namespace hypersample
