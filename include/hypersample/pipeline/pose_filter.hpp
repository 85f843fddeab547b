// Filters the experts' predictions over time, offline or at a fixed lag.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "hypersample/pipeline/detail/filter/policies.hpp"
#include "hypersample/pipeline/detail/filter/smoother_step.hpp"

namespace hypersample {

/// The lag of a filter that reports nothing until the sequence is finished.
inline constexpr int whole_sequence = INT_MAX;

/// Forwards, the dynamics weigh each frame's experts. Backwards, those weights are smoothed, each
/// frame is collapsed under them, and the collapsed poses are Kalman smoothed.
///
/// Poses go to `emit(const ExpertPose&)` in order, `lag` frames late. `Window`, the capacity in
/// frames, must exceed the lag. The dynamics' arrays must outlive the filter.
template <class S, int Outputs = dynamic, int Window = dynamic>
class PoseFilter {
 public:
  using Prediction = GpPrediction<S, Outputs>;
  using Pose = ExpertPose<S, Outputs>;

  explicit PoseFilter(const PoseDynamics<S>& dynamics,
                      int lag = Window == dynamic ? whole_sequence : Window - 1)
      : dynamics_(dynamics), lag_(lag) {
    require(!dynamics.validate(), "the pose dynamics are not valid");
    require(lag >= 0 && (Window == dynamic || lag < Window), "the lag does not fit the window");
    start_.parts.resize(dynamics.outputs());
    restart();
  }

  template <class Emit>
  void push(const Prediction& prediction, Emit emit) {
    const int count = prediction.experts.size();
    require(count > 0 && prediction.experts[0].mean.size() == dynamics_.outputs(),
            "the prediction and the dynamics have different outputs");
    if (remembered_ == 0) set_.reset(count, start_);
    remembered_ = std::min(remembered_ + 1, novelty_memory);
    novelty_ += (prediction.novelty - novelty_) / static_cast<S>(remembered_);
    require(count == set_.size(), "every frame needs the same number of experts");
    set_.step(
        ExpertSwitching<S, Outputs>{&dynamics_, &prediction, dynamics_.tempering_at(novelty_)},
        set_.bind(prediction), Step{});

    if (held_ == frames_.size()) frames_.resize(held_ + 1);
    Frame& frame = at(held_++);
    frame.prediction = prediction;
    for (int i = 0; i < count; ++i) {
      frame.ancestors[i] = set_.ancestors()[i];
      for (int j = 0; j < count; ++j)
        frame.shares[i][j] = std::exp(set_.transition().log_shares(i)[j]);
    }
    if (held_ <= lag_) return;
    smooth();
    emit(std::as_const(at(0).smoothed));
    start_.parts = after_oldest_;
    oldest_ = (oldest_ + 1) % frames_.size();
    --held_;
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
  [[nodiscard]] const ExpertSet<S, Outputs>& set() const { return set_; }

 private:
  static constexpr int novelty_memory = 30;
  using Weights = std::array<S, leading_experts>;
  struct Frame {
    Prediction prediction;
    std::array<Weights, leading_experts> shares{};  // [i][j]: expert i came from the last frame's j
    std::array<int, leading_experts> ancestors{};
    Pose smoothed;
  };

  Frame& at(int n) {
    return frames_[oldest_ + n - (oldest_ + n < frames_.size() ? 0 : frames_.size())];
  }

  void restart() {
    for (int p = 0; p < dynamics_.outputs(); ++p) start_.parts[p] = dynamics_.start(p);
    oldest_ = held_ = remembered_ = 0;
    novelty_ = 0;
  }

  void collapse_frames() {
    const int count = set_.size();
    Weights weights{};
    for (int i = 0; i < count; ++i) weights[i] = std::exp(set_.samples()[i].log_weight);
    int path = set_.best();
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
    after_oldest_ = start_.parts;
    for (int p = 0; p < dynamics_.outputs(); ++p) {
      if (!dynamics_.varies(p)) continue;
      for (int n = 0; n < held_; ++n) {
        const Pose& pose = at(n).smoothed;
        steps_[n].forward(dynamics_.predict(p, n == 0 ? start_.parts[p] : steps_[n - 1].filtered()),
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
  ExpertSet<S, Outputs> set_{{}, Conjugate{0}, {}};
  ExpertSample<S, Outputs> start_;  // the smoother's state before the oldest frame
  decltype(start_.parts) after_oldest_;
  Storage<Frame, Window> frames_;  // a ring
  Storage<SmootherStep<S>, Window> steps_;
  int oldest_ = 0, held_ = 0;
  S novelty_ = 0;  // a running mean, over `remembered_` frames
  int remembered_ = 0;
};

}  // namespace hypersample
