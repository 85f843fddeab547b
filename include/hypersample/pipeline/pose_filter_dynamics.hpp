// Second-order linear dynamics, each output on its own.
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

  /// Whether features of this novelty are far outside the training data: at thrice the odds of
  /// `strange`. The experts' variances were scaled on held-out rows, and say nothing of these.
  [[nodiscard]] bool is_outside(S novelty) const {
    return novelty * (1 - strange) > 3 * strange * (1 - novelty);
  }

  /// An output that never varied in training is passed through.
  [[nodiscard]] bool varies(int p) const { return variance[p] > 0; }

  /// The last three are the variance of y_n, its covariance with y_(n-1), and the variance of that.
  static State state_of(S mean_now, S mean_last, S now, S cross, S last) {
    State state{{mean_now, mean_last}};
    state.covariance(0, 0) = now;
    state.covariance(0, 1) = state.covariance(1, 0) = cross;
    state.covariance(1, 1) = last;
    return state;
  }
  /// Of y_n.
  static LinearMeasurement<S, 1, 2> measurement(S value, S value_variance) {
    using One = Eigen::Matrix<S, 1, 1>;
    return {Eigen::RowVector2<S>(1, 0), One(value), One(value_variance)};
  }

  [[nodiscard]] State start(int p) const {
    return state_of(mean[p], mean[p], variance[p], lag_covariance[p], variance[p]);
  }
  [[nodiscard]] State predict(int p, const State& state) const {
    const S a = first[p];
    const S c = second[p];
    const auto& v = state.covariance;
    const S cross = a * v(0, 0) + c * v(1, 0);
    const S carried = std::max(a * cross + c * (a * v(0, 1) + c * v(1, 1)), S(0));
    return state_of(a * state.mean[0] + c * state.mean[1] + offset[p], state.mean[0],
                    carried + noise[p], cross, v(0, 0));
  }
};

}  // namespace hypersample
