// Filters the experts' predictions over time, offline or at a fixed lag.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "hypersample/pipeline/detail/filter/forward.hpp"
#include "hypersample/pipeline/detail/filter/smoother_step.hpp"

namespace hypersample {

/// The lag of a filter that reports nothing until the sequence is finished.
inline constexpr int whole_sequence = INT_MAX;

/// Forwards, the dynamics weigh each frame's experts. Backwards, those weights are smoothed, each
/// frame is collapsed under them, and the collapsed poses are Kalman smoothed.
///
/// Poses go to `emit(const ExpertPose&)` in order, `lag` frames late. `Window`, the capacity in
/// frames, must exceed the lag. The dynamics' arrays must outlive the filter. `Likelihood` is
/// added to the experts': its scorer takes an output's index and a value of it.
template <class S, int Outputs = dynamic, int Window = dynamic,
          Method TheMethod = MethodOf<Conjugate, Gaussian>, class Likelihood = void>
class PoseFilter {
 public:
  using Prediction = GpPrediction<S, Outputs>;
  using Pose = ExpertPose<S, Outputs>;

  static constexpr int longest_lag = Window == dynamic ? whole_sequence : Window - 1;

  template <std::same_as<Likelihood>... Added>
  explicit PoseFilter(const PoseDynamics<S>& dynamics, int lag = longest_lag,
                      const TheMethod& method = TheMethod(), Added... likelihood)
      : dynamics_(dynamics), lag_(lag), forward_(method, std::move(likelihood)...) {
    require(!validate(method) && !validate(forward_.set.proposal()),
            "a setting of the method is out of range");
    require(!dynamics.validate(), "the pose dynamics are not valid");
    require(lag >= 0 && (Window == dynamic || lag < Window), "the lag does not fit the window");
    start_.resize(dynamics.outputs());
    restart();
  }

  template <class Emit>
    requires std::is_void_v<Likelihood>
  void push(const Prediction& prediction, Emit emit) {
    add(prediction, emit);
  }
  /// With a likelihood, which is given the observation.
  template <class Observation, class Emit>
    requires(!std::is_void_v<Likelihood>)
  void push(const Prediction& prediction, const Observation& observation, Emit emit) {
    add(prediction, emit, observation);
  }

  /// Emits the frames still held, and starts a new sequence.
  template <class Emit>
  void finish(Emit emit) {
    preview(dynamics_.smoothing, emit);
    restart();
  }

  /// Emits the frames still held as they would be under `smoothing`, and goes on holding them.
  template <class Emit>
  void preview(S smoothing, Emit emit) {
    std::swap(dynamics_.smoothing, smoothing);
    if (held_ > 0) smooth();
    dynamics_.smoothing = smoothing;
    for (int n = 0; n < held_; ++n) emit(std::as_const(at(n).smoothed));
  }

  /// The forward pass's samples for the newest frame.
  [[nodiscard]] const auto& set() const { return forward_.set; }

 private:
  static constexpr int novelty_memory = 30;
  using Weights = std::array<S, leading_experts>;
  struct Frame {
    Prediction prediction;
    std::array<Weights, leading_experts> shares{};  // [i][j]: expert i came from the last frame's j
    std::array<int, leading_experts> ancestors{};
    Pose smoothed;
  };

  template <class Emit, class... Observation>
  void add(const Prediction& prediction, Emit& emit, const Observation&... observation) {
    const int count = prediction.experts.size();
    require(count > 0 && prediction.experts[0].mean.size() == dynamics_.outputs(),
            "the prediction and the dynamics have different outputs");
    if (remembered_ == 0) forward_.reset(dynamics_, count);
    remembered_ = std::min(remembered_ + 1, novelty_memory);
    novelty_ += (prediction.novelty - novelty_) / static_cast<S>(remembered_);
    require(count == set().size(), "every frame needs the same number of experts");

    if (held_ == frames_.size()) frames_.resize(held_ + 1);
    Frame& frame = at(held_++);
    forward_.step(dynamics_, prediction, dynamics_.tempering_at(novelty_), frame.prediction,
                  observation...);
    for (int i = 0; i < count; ++i) {
      frame.ancestors[i] = set().ancestors()[i];
      for (int j = 0; j < count; ++j)
        frame.shares[i][j] = std::exp(set().transition().log_shares(i)[j]);
    }
    if (held_ <= lag_) return;
    smooth();
    emit(std::as_const(at(0).smoothed));
    start_ = after_oldest_;
    oldest_ = (oldest_ + 1) % frames_.size();
    --held_;
  }

  Frame& at(int n) {
    return frames_[oldest_ + n - (oldest_ + n < frames_.size() ? 0 : frames_.size())];
  }

  void restart() {
    for (int p = 0; p < dynamics_.outputs(); ++p) start_[p] = dynamics_.start(p);
    oldest_ = held_ = remembered_ = 0;
    novelty_ = 0;
  }

  void collapse_frames() {
    const int count = set().size();
    Weights weights{};
    for (int i = 0; i < count; ++i) weights[i] = std::exp(set().samples()[i].log_weight);
    int path = set().best();
    for (int n = held_ - 1; n >= 0; --n) {
      Frame& frame = at(n);
      frame.prediction.collapse(std::span(weights).first(count), frame.smoothed);
      frame.smoothed.expert = frame.prediction.experts[path].expert;
      frame.smoothed.log_weight = std::log(weights[path]);
      path = frame.ancestors[path];
      const Weights later = std::exchange(weights, {});
      for (int i = 0; i < count; ++i) {
        for (int j = 0; j < count; ++j) weights[j] += later[i] * frame.shares[i][j];
      }
    }
  }

  void smooth() {
    collapse_frames();
    steps_.resize(held_);
    after_oldest_ = start_;
    for (int p = 0; p < dynamics_.outputs(); ++p) {
      if (!dynamics_.varies(p)) continue;
      for (int n = 0; n < held_; ++n) {
        const Pose& pose = at(n).smoothed;
        steps_[n].forward(dynamics_.predict(p, n == 0 ? start_[p] : steps_[n - 1].filtered()),
                          pose.mean[p], dynamics_.smoothing * pose.variance[p]);
      }
      after_oldest_[p] = steps_[0].filtered();
      typename SmootherStep<S>::Adjoint adjoint;
      for (int n = held_ - 1; n >= 0; --n) {
        Pose& pose = at(n).smoothed;
        steps_[n].backward(dynamics_.first[p], dynamics_.second[p], adjoint, pose.mean[p],
                           pose.variance[p]);
        pose.variance[p] *= dynamics_.variance_scale;
      }
    }
  }

  PoseDynamics<S> dynamics_;
  int lag_;
  ForwardFilter<S, Outputs, TheMethod, Likelihood> forward_;
  Storage<typename PoseDynamics<S>::State, Outputs>
      start_;  // the smoother's state before the oldest frame
  decltype(start_) after_oldest_;
  Storage<Frame, Window> frames_;  // a ring
  Storage<SmootherStep<S>, Window> steps_;
  int oldest_ = 0, held_ = 0;
  S novelty_ = 0;  // a running mean, over `remembered_` frames
  int remembered_ = 0;
};

/// `Outputs` and `Window` fix its capacities.
template <int Outputs = dynamic, int Window = dynamic, class S,
          Method TheMethod = MethodOf<Conjugate, Gaussian>>
auto make_pose_filter(const PoseDynamics<S>& dynamics, const TheMethod& method = TheMethod(),
                      int lag = PoseFilter<S, Outputs, Window>::longest_lag) {
  return PoseFilter<S, Outputs, Window, TheMethod>(dynamics, lag, method);
}

/// Adds a likelihood to the experts'.
template <int Outputs = dynamic, int Window = dynamic, class S, class Likelihood,
          Method TheMethod = SamplingMethod<Stochastic, Gaussian>>
  requires(!Method<Likelihood>)
auto make_pose_filter(const PoseDynamics<S>& dynamics, Likelihood likelihood,
                      const TheMethod& method = paper_settings,
                      int lag = PoseFilter<S, Outputs, Window>::longest_lag) {
  return PoseFilter<S, Outputs, Window, TheMethod, Likelihood>(dynamics, lag, method,
                                                               std::move(likelihood));
}

}  // namespace hypersample
