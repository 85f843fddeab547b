// Second-order linear dynamics, each output on its own, and Kalman smoothing under them.
#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/density/gp_expert_mixture_model.hpp"

namespace hypersample {

/// y_n = first y_(n-1) + second y_(n-2) + offset + N(0, noise), with an entry per output.
template <class S, template <class> class Array = ViewedArray>
struct PoseDynamics {
  using State = Gaussian<EuclideanSpace<S, 2>>;  ///< of (y_n, y_(n-1))

  Array<S> first, second, offset, noise;
  Array<S> mean, variance, lag_covariance;  ///< of the training poses: where a sequence starts
  S tempering = 0;       ///< the exponent on the dynamics' evidence for an expert
  S smoothing = 1;       ///< scales a frame's variance in the smoother: errors of frames correlate
  S variance_scale = 1;  ///< on the variances that the filter reports
  /// The novelties between which the tempering fades to zero. On strange input the experts are
  /// wrong consistently, so the dynamics would settle on one where the gate hedges.
  S familiar = 1, strange = 1;

  template <class Visit, class... Models>
  static constexpr void for_each_field(Visit visit, Models&... models) {
    visit("first", models.first...);
    visit("second", models.second...);
    visit("offset", models.offset...);
    visit("noise", models.noise...);
    visit("mean", models.mean...);
    visit("variance", models.variance...);
    visit("lag_covariance", models.lag_covariance...);
    visit("tempering", models.tempering...);
    visit("smoothing", models.smoothing...);
    visit("variance_scale", models.variance_scale...);
    visit("familiar", models.familiar...);
    visit("strange", models.strange...);
  }

  [[nodiscard]] constexpr int outputs() const { return static_cast<int>(mean.size()); }
  [[nodiscard]] constexpr Error validate() const {
    for (const auto* array : {&first, &second, &offset, &noise, &variance, &lag_covariance}) {
      if (array->size() != mean.size()) return {"the dynamics' arrays differ in length"};
    }
    const bool good = tempering >= 0 && smoothing > 0 && variance_scale > 0;
    return good ? Error{} : Error{"a factor of the dynamics is out of range"};
  }

  [[nodiscard]] S tempering_at(S novelty) const {
    if (novelty <= familiar) return tempering;
    return novelty < strange ? tempering * (strange - novelty) / (strange - familiar) : 0;
  }

  /// An output that never varied in training is passed through.
  [[nodiscard]] bool varies(int p) const { return variance[p] > 0; }

  [[nodiscard]] Eigen::Matrix2<S> transition(int p) const {
    Eigen::Matrix2<S> matrix;
    matrix << first[p], second[p], 1, 0;
    return matrix;
  }
  [[nodiscard]] State start(int p) const {
    State state{{mean[p], mean[p]}};
    state.covariance << variance[p], lag_covariance[p], lag_covariance[p], variance[p];
    return state;
  }
  [[nodiscard]] State predict(int p, const State& state) const {
    const S a = first[p];
    const S c = second[p];
    const auto& v = state.covariance;
    const S cross = a * v(0, 0) + c * v(1, 0);
    const S carried = std::max(a * cross + c * (a * v(0, 1) + c * v(1, 1)), S(0));
    State next{{a * state.mean[0] + c * state.mean[1] + offset[p], state.mean[0]}};
    next.covariance << carried + noise[p], cross, cross, v(0, 0);
    return next;
  }
};

/// One output at one frame of a Kalman smoother. The backward pass gives the Rauch-Tung-Striebel
/// result in Bryson and Frazier's form, which inverts no covariance.
template <class S>
class SmootherStep {
 public:
  using State = typename PoseDynamics<S>::State;
  /// What later frames say about the next state.
  struct Adjoint {
    Eigen::Vector2<S> pull = Eigen::Vector2<S>::Zero();
    Eigen::Matrix2<S> information = Eigen::Matrix2<S>::Zero();
  };

  void forward(const State& predicted, S value, S variance) {
    const Eigen::Vector2<S> cross = predicted.covariance.col(0);
    precision_ = 1 / (cross[0] + variance);
    innovation_ = value - predicted.mean[0];
    gain_ = precision_ * cross;
    filtered_.mean = predicted.mean + innovation_ * gain_;
    filtered_.covariance << variance * gain_[0], variance * gain_[1], variance * gain_[1],
        predicted.covariance(1, 1) - gain_[1] * cross[1];
  }
  [[nodiscard]] const State& filtered() const { return filtered_; }

  /// Sets the smoothed moments, and carries `adjoint` back by a frame.
  void backward(const Eigen::Matrix2<S>& transition, Adjoint& adjoint, S& mean, S& variance) const {
    const Eigen::Vector2<S> cross = transition * filtered_.covariance.col(0);
    mean = filtered_.mean[0] + cross.dot(adjoint.pull);
    variance = std::max(filtered_.covariance(0, 0) - cross.dot(adjoint.information * cross), S(0));
    Eigen::Matrix2<S> carry = transition;
    carry.col(0) -= transition * gain_;
    adjoint.pull = carry.transpose() * adjoint.pull;
    adjoint.pull[0] += precision_ * innovation_;
    adjoint.information = carry.transpose() * adjoint.information * carry;
    adjoint.information(0, 0) += precision_;
  }

 private:
  State filtered_;
  Eigen::Vector2<S> gain_ = Eigen::Vector2<S>::Zero();
  S innovation_ = 0, precision_ = 0;
};

}  // namespace hypersample
