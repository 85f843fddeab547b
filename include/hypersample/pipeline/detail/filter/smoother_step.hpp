// One output at one frame of a Kalman smoother under `PoseDynamics`.
#pragma once

#include "hypersample/pipeline/pose_filter_dynamics.hpp"

namespace hypersample {

/// The backward pass gives the Rauch-Tung-Striebel result in Bryson and Frazier's form, which
/// inverts no covariance.
template <class S>
class SmootherStep {
 public:
  using State = typename PoseDynamics<S>::State;
  /// What later frames say about the next state: a gradient, and a symmetric information matrix.
  struct Adjoint {
    Vec2<S> pull;
    S xx = 0, xy = 0, yy = 0;

    [[nodiscard]] Vec2<S> inform(const Vec2<S>& v) const {
      return {xx * v.x + xy * v.y, xy * v.x + yy * v.y};
    }
  };

  /// Flattened, so that the unused evidence is not computed.
  [[gnu::flatten]] void forward(const State& predicted, S value, S variance) {
    precision_ = 1 / (predicted.covariance(0, 0) + variance);
    innovation_ = value - predicted.mean[0];
    gain_ = precision_ * first_column(predicted);
    filtered_ = predicted;
    filtered_.multiply(PoseDynamics<S>::measurement(value, variance));
  }
  [[nodiscard]] const State& filtered() const { return filtered_; }

  /// Sets the smoothed moments, and carries `adjoint` back by a frame. `first` and `second` are the
  /// dynamics' weights.
  void backward(S first, S second, Adjoint& adjoint, S& mean, S& variance) const {
    const auto advance = [&](const Vec2<S>& v) { return Vec2<S>{first * v.x + second * v.y, v.x}; };
    const Vec2<S> cross = advance(first_column(filtered_));
    mean = filtered_.mean[0] + dot(cross, adjoint.pull);
    variance = max(filtered_.covariance(0, 0) - dot(cross, adjoint.inform(cross)), S(0));
    // The columns of the map from this prediction's error to the next are `carry` and (second, 0).
    const Vec2<S> carry = advance({1 - gain_.x, -gain_.y});
    const Vec2<S> informed = adjoint.inform(carry);
    adjoint = {{dot(carry, adjoint.pull) + precision_ * innovation_, second * adjoint.pull.x},
               dot(carry, informed) + precision_,
               second * informed.x,
               second * second * adjoint.xx};
  }

 private:
  static Vec2<S> first_column(const State& state) {
    return {state.covariance(0, 0), state.covariance(1, 0)};
  }

  State filtered_;
  Vec2<S> gain_;
  S innovation_ = 0, precision_ = 0;
};

}  // namespace hypersample
