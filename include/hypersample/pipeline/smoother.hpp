// Trackers that use later frames too: over a whole take, or at a fixed lag. Both allocate.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "hypersample/pipeline/detail/smoother/take_smoother.hpp"
#include "hypersample/pipeline/tracker.hpp"

namespace hypersample {

/// Tracks as `Tracker` does and keeps each frame's evidence, in memory linear in the take's length.
/// The likelihood must give residuals and be `Keepable`.
template <class Tracker>
class Smoother {
  static constexpr bool solves = requires(const Tracker& tracker) { tracker.engine().tuning(); };
  static_assert(solves,
                "a smoother cannot follow a sampling method: make its tracker with the default "
                "hs::JointMethod, on a likelihood that has residuals");

 public:
  using Scalar = typename Tracker::Scalar;
  using Emit = typename TakeSmoother<Scalar>::Emit;

  explicit Smoother(Tracker tracker, const SmoothingOptions& options = {})
      : tracker_(std::move(tracker)), take_(options, tuning()), stretch_(options.stretch) {
    require(!options.validate(), "a smoothing option is not positive");
  }

  template <class Start>
  decltype(auto) start(const Start& start) {
    return tracker_.start(start);
  }

  void assume_alone() { tracker_.assume_alone(); }
  Error move_cameras(const auto& cameras) { return tracker_.move_cameras(cameras); }

  /// Returns the online estimate. A frame that is refused is not kept.
  template <class Observation>
  const typename Tracker::Output& update(double time, const Observation& observation) {
    FrameEvidence<Scalar> evidence;
    bool restarted = false;
    const auto& estimate = tracker_.update(
        time, observation, [&]<class Scorer>(const Scorer& scorer, const Step& step) -> void {
          static_assert(Keepable<Scorer> || !solves,
                        "a smoother must keep each frame: give the scorer, or every term of a sum, "
                        "`kept(keeper)`; one that owns its data returns `*this`");
          if constexpr (Keepable<Scorer> && solves) {
            if (keeps_evidence_) evidence = FrameEvidence<Scalar>(scorer);
          }
          restarted = step.interval == 0;
        });
    if (estimate.error) return estimate;
    take_.add(estimate, std::move(evidence), restarted, readings(estimate.status));
    if (settled_ || estimate.status != Status::lost) ++waiting_;
    return estimate;
  }

  /// One estimate per frame so far, all of the body as it is now fitted, so that bone lengths are
  /// constant unless the take clearly shows that they are not. Time is linear in the take's length.
  const TakeSmoother<Scalar>& smooth(const AnyExecutor& executor = {}) {
    if (keeps_evidence_) take_.smooth(skeleton(), tracker_.standards(), executor);
    return take_;
  }

  /// In place of `smooth`, for a take of any length in bounded memory: call this after each update
  /// and `flush` after the last. Together they `emit` every frame once, in order, a
  /// `SmoothingOptions::stretch` at a time. All are of the body as the first stretch fitted it.
  void drain(const Emit& emit, const AnyExecutor& executor = {}) {
    if (!keeps_evidence_ || waiting_ >= stretch_) release(emit, executor, false);
  }
  void flush(const Emit& emit, const AnyExecutor& executor = {}) { release(emit, executor, true); }

  /// From now on frames keep their online estimates, and no evidence: for a program that decides at
  /// run time, and would not compile its tracker twice.
  void stay_online() { keeps_evidence_ = false; }

  [[nodiscard]] Skeleton<Scalar> skeleton() const { return body().skeleton(); }
  [[nodiscard]] const auto& body() const { return settled_ ? *settled_ : tracker_.body(); }
  [[nodiscard]] const Tracker& tracker() const { return tracker_; }
  TakeSmoother<Scalar>& take() { return take_; }

 private:
  void release(const Emit& emit, const AnyExecutor& executor, bool ended) {
    waiting_ = 0;
    if (!keeps_evidence_) return take_.release(emit);
    if (!settled_) settled_ = tracker_.body();
    take_.release(skeleton(), tracker_.standards(), executor, ended, emit);
  }

  [[nodiscard]] Tuning tuning() const {
    if constexpr (solves) return tracker_.engine().tuning();
    return {};
  }

  /// The hypotheses that the tracker carries into the next frame, the best first.
  [[nodiscard]] std::vector<Reading<Scalar>> readings(Status status) const {
    std::vector<Reading<Scalar>> found;
    if constexpr (solves) {
      if (!keeps_evidence_ || status == Status::lost) return found;
      const auto& set = tracker_.engine().set;
      std::vector<int> samples(set.size());
      samples.resize(set.transition().survivors(set.samples(), samples));
      for (const int k : samples) {
        found.push_back({{}, tracker_.engine().evidence(k)});
        read_pose(set.samples()[k], found.back().pose);
      }
    }
    return found;
  }

  Tracker tracker_;
  TakeSmoother<Scalar> take_;
  std::optional<std::remove_cvref_t<decltype(tracker_.body())>> settled_;
  int stretch_, waiting_ = 0;
  bool keeps_evidence_ = true;
};

/// For live use: each frame gives the smoothed estimate of `lag` frames before, in bounded memory.
template <class Tracker>
class FixedLagSmoother {
 public:
  using Scalar = typename Tracker::Scalar;

  /// Every frame is solved `lag + 1` times, so one iteration each is enough.
  FixedLagSmoother(Tracker tracker, int lag, const SmoothingOptions& options = {.iterations = 1})
      : smoother_(std::move(tracker), options), lag_(lag) {
    require(lag >= 0, "the lag is negative");
  }

  template <class Start>
  decltype(auto) start(const Start& start) {
    return smoother_.start(start);
  }

  void assume_alone() { smoother_.assume_alone(); }
  Error move_cameras(const auto& cameras) { return smoother_.move_cameras(cameras); }

  /// Calls `emit(estimate)` once, except in the first `lag` frames and for a frame that is refused.
  template <class Observation, class Emit>
  Error update(double time, const Observation& observation, Emit emit) {
    if (const Error error = smoother_.update(time, observation).error) return error;
    TakeSmoother<Scalar>& take = smoother_.take();
    take.smooth(smoother_.skeleton(), smoother_.tracker().standards(), emitted_);
    if (take.size() - emitted_ > lag_) emit(std::as_const(take)[emitted_++]);
    for (; emitted_ > context; --emitted_) take.drop_first();
    return {};
  }

  /// Emits the frames that are still waiting.
  template <class Emit>
  void flush(Emit emit) {
    while (emitted_ < smoother_.take().size()) emit(std::as_const(smoother_.take())[emitted_++]);
  }

  [[nodiscard]] Skeleton<Scalar> skeleton() const { return smoother_.skeleton(); }

 private:
  static constexpr int context = 8;  // frames kept after they are emitted

  Smoother<Tracker> smoother_;
  int lag_, emitted_ = 0;
};

}  // namespace hypersample
