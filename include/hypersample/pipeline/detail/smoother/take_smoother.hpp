// Smooths the frames that a tracker has been through.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "hypersample/inference/any_executor.hpp"
#include "hypersample/pipeline/detail/smoother/readings.hpp"
#include "hypersample/pipeline/detail/smoother/relaxation.hpp"
#include "hypersample/pipeline/detail/tracker/recollection.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/pipeline/joint_method.hpp"

namespace hypersample {

/// Holds estimates and their evidence, and replaces the estimates with smoothed ones. Runs of
/// frames are smoothed apart where the subject was lost, or was found afresh somewhere else.
template <class S>
class TakeSmoother {
 public:
  using Emit = std::function<void(const Estimate<S>&)>;

  TakeSmoother(const SmoothingOptions& options, const Tuning& tuning)
      : options_(options), tuning_(tuning) {}

  /// `restarted` says that the pose does not follow from the last frame's. The first of
  /// `readings`, if there are any, is the estimate's.
  template <BodySize Size>
  void add(const Estimate<S, Size>& estimate, FrameEvidence<S> evidence, bool restarted,
           std::vector<Reading<S>> readings = {}) {
    Record& record = records_.emplace_back();
    record.estimate.assign(estimate);
    record.evidence = std::move(evidence);
    record.restarted = restarted;
    record.readings = std::move(readings);
  }

  [[nodiscard]] int size() const { return static_cast<int>(records_.size()); }
  const Estimate<S>& operator[](int frame) const { return records_[frame].estimate; }
  void drop_first() { records_.pop_front(); }

  /// The result does not depend on the executor.
  void smooth(const Skeleton<S>& skeleton, const Standards<S>& standards,
              const AnyExecutor& executor = {}) {
    smooth_up_to(size(), skeleton, standards, executor);
  }

  /// Smooths the frames that have not been emitted, emits them, and lets them go. Unless the take
  /// has `ended`, the last few wait for more to come. The first call measures the give for all.
  void release(const Skeleton<S>& skeleton, const Standards<S>& standards,
               const AnyExecutor& executor, bool ended, const Emit& emit) {
    const int last = ended ? size() : std::max(size() - 2 * margin, emitted_);
    smooth_up_to(last, skeleton, standards, executor);
    while (emitted_ < last) emit((*this)[emitted_++]);
    for (; emitted_ > margin; --emitted_) drop_first();
  }

  /// Emits the frames as they are, and lets them go.
  void release(const Emit& emit) {
    for (; size() > 0; drop_first()) emit((*this)[0]);
  }

  /// Smooths the frames from `first` on; earlier ones serve as context and stay as they are. It
  /// keeps its memory for the next call.
  void smooth(const Skeleton<S>& skeleton, const Standards<S>& standards, int first) {
    for (const Window& window : prepare(skeleton, first, size())) {
      smooth_window(skeleton, standards, window, {}, solver_);
    }
    conclude(standards, skeleton.scale, first, size());
  }

 private:
  static constexpr int longest_window = 300;  // frames, which bounds a solver's memory
  static constexpr int margin = 30;           // frames of context on either side

  struct Record {
    Estimate<S> estimate;
    FrameEvidence<S> evidence;
    std::vector<Reading<S>> readings;
    bool restarted = false;
  };

  /// What only a whole take tells.
  struct Survey {
    Give<S> give;
    std::optional<RootPose<S>> base;
  };

  /// The frames from `begin` up to `end`. It has copies of its margins, which other windows move.
  struct Window {
    int begin = 0, end = 0;
    std::vector<WindowFrame<S>> before, after;
  };

  void smooth_up_to(int last, const Skeleton<S>& skeleton, const Standards<S>& standards,
                    const AnyExecutor& executor) {
    const std::vector<Window> windows = prepare(skeleton, emitted_, last);
    if (emitted_ == 0) whole_ = survey(skeleton);
    std::vector<WindowSolver<S>> solvers(executor.workers());
    executor(static_cast<int>(windows.size()), [&](int k, int worker) {
      smooth_window(skeleton, standards, windows[k], whole_, solvers[worker]);
    });
    conclude(standards, skeleton.scale, emitted_, last);
  }

  void append(int begin, int end, std::vector<WindowFrame<S>>& frames) const {
    for (int t = begin; t < end; ++t) {
      frames.push_back({(*this)[t].time, (*this)[t].pose, &records_[t].evidence});
    }
  }

  /// Chooses the hypotheses, mends the restarts, and cuts each run of frames into windows of equal
  /// length.
  std::vector<Window> prepare(const Skeleton<S>& skeleton, int first, int last) {
    choose_readings(first);
    for (int t = size() - 1; t > first; --t) {
      if (records_[t].restarted) mend_before(skeleton, t, first);
    }
    std::vector<Window> windows;
    for (int begin = first, end = first + 1; begin < last; begin = end++) {
      if ((*this)[begin].status == Status::lost) continue;
      while (end < size() && follows(end)) ++end;
      int low = begin;
      while (low > std::max(begin - margin, 0) && follows(low)) --low;
      const int stop = std::min(end, last);
      for (int left = (stop - begin - 1) / longest_window + 1; left > 0; --left) {
        Window& window = windows.emplace_back();
        window.begin = begin;
        window.end = begin += (stop - begin) / left;
        append(std::max(window.begin - margin, low), window.begin, window.before);
        append(window.end, std::min(window.end + margin, end), window.after);
      }
    }
    return windows;
  }

  [[nodiscard]] bool follows(int t) const {
    return !records_[t].restarted && (*this)[t].status != Status::lost &&
           (*this)[t - 1].status != Status::lost;
  }

  /// Puts first in each frame the reading on the likeliest path. Frames before `first` keep theirs.
  void choose_readings(int first) {
    const auto linked = [&](int t) {
      return t > 0 && follows(t) && !records_[t].readings.empty() &&
             !records_[t - 1].readings.empty();
    };
    for (int t = first; t < size(); ++t) {
      auto& readings = records_[t].readings;
      for (Reading<S>& reading : readings) reading.score = reading.evidence;
      if (!linked(t)) continue;
      const std::span earlier = records_[t - 1].readings;
      extend_paths<S>(t == first ? earlier.first(1) : earlier, readings,
                      static_cast<S>((*this)[t].time - (*this)[t - 1].time));
    }
    for (int t = size() - 1; t >= first; --t) {
      auto& readings = records_[t].readings;
      const auto chosen = t + 1 < size() && linked(t + 1)
                              ? readings.begin() + records_[t + 1].readings[0].before
                              : std::ranges::max_element(readings, {}, &Reading<S>::score);
      if (chosen == readings.begin()) continue;
      std::swap(readings[0], *chosen);
      records_[t].estimate.pose = readings[0].pose;
    }
  }

  /// A tracker restarts some frames after it went wrong. This tracks back from the restart for as
  /// long as that fits better, and joins the two runs if they meet.
  void mend_before(const Skeleton<S>& skeleton, int t, int first) {
    for (; t > first && (*this)[t - 1].status != Status::lost; --t) {
      Record& record = records_[t - 1];
      Pose<S> old_pose = record.estimate.pose;
      Pose<S> new_pose = (*this)[t].pose;
      const S gain =
          refit(skeleton, record.evidence, new_pose) - refit(skeleton, record.evidence, old_pose);
      if (distance(skeleton, old_pose, new_pose) < S(0.05) * skeleton.scale) {
        records_[t].restarted = false;
        return;
      }
      if (!(gain > 0)) return;
      record.estimate.pose = new_pose;
      record.restarted = true;
      records_[t].restarted = false;
    }
  }

  /// Moves the pose to the nearest optimum of one frame, and returns its log evidence.
  S refit(const Skeleton<S>& skeleton, const FrameEvidence<S>& evidence, Pose<S>& pose) {
    JointSample<S> sample;
    write_pose(pose, S(0.05) * skeleton.scale, S(0.2), sample);
    GaussNewton<S> solver(
        {.iterations = tuning_.solver.iterations + 2, .widening = tuning_.solver.widening});
    solver.prepare(skeleton, 1, 1);
    solver(skeleton, evidence, std::span(&sample, 1), Task{});
    read_pose(sample, pose);
    return sample.log_weight;
  }

  /// The root mean square over the sites.
  static S distance(const Skeleton<S>& skeleton, const Pose<S>& a, const Pose<S>& b) {
    std::array<Kinematics<S>, 2> kinematics;
    const auto first = kinematics[0].place(skeleton, a).sites;
    const auto second = kinematics[1].place(skeleton, b).sites;
    S sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i)
      sum += dot(first[i] - second[i], first[i] - second[i]);
    return std::sqrt(sum / static_cast<S>(first.size()));
  }

  /// Measures the give, and where a fixed base is, in tracked frames from all over the take.
  [[nodiscard]] Survey survey(const Skeleton<S>& skeleton) {
    constexpr std::size_t enough = 100;
    std::vector<int> tracked;
    for (int t = 0; t < size(); ++t) {
      if ((*this)[t].status == Status::tracked) tracked.push_back(t);
    }
    GiveMeter<S> meter(skeleton);
    std::vector<WindowFrame<S>> frames;
    const std::size_t count = std::min(tracked.size(), enough);
    for (std::size_t i = 0; i < count; ++i) {
      const int t = tracked[i * tracked.size() / count];
      if (!options_.rigid) meter.add((*this)[t], records_[t].evidence);
      if (skeleton.motion.fixed_base) append(t, t + 1, frames);
    }
    if (frames.empty()) return {meter.result(), {}};
    solver_.solve(skeleton, frames, options_, meter.result());
    return {meter.result(), RootPose<S>{frames[0].pose.position, frames[0].pose.rotations[0]}};
  }

  void smooth_window(const Skeleton<S>& skeleton, const Standards<S>& standards,
                     const Window& window, const Survey& whole, WindowSolver<S>& solver) {
    std::vector<WindowFrame<S>> frames = window.before;
    frames.reserve(window.end - window.begin + 2 * margin);
    append(window.begin, window.end, frames);
    frames.insert(frames.end(), window.after.begin(), window.after.end());
    const int low = window.begin - static_cast<int>(window.before.size());
    const Give<S>& give = whole.give;
    if (options_.iterations > 1) calm<S>(frames);  // a lone step might not undo the blur
    solver.solve(skeleton, frames, options_, give, whole.base);
    const bool loose = give.any();
    Relaxation<S> relaxation;
    if (loose) relaxation.solve(skeleton, frames, give);
    Kinematics<S> kinematics;
    Kinematics<S> rival_kinematics;
    Judge<S> judge;
    for (int t = window.begin; t < window.end; ++t) {
      Estimate<S>& estimate = records_[t].estimate;
      estimate.pose = frames[t - low].pose;
      estimate.loose = loose;
      const PlacedPose<S> pose =
          loose ? relaxation.apply(skeleton, t - low, estimate.pose)
                : kinematics.place(skeleton, estimate.pose, records_[t].evidence.reach());
      for (int k = 0; k < skeleton.landmark_count(); ++k) {
        estimate.joints[k] = to_eigen(pose.landmark(k));
      }
      spread_rivals<S>(skeleton, records_[t].readings, rival_kinematics, estimate);
      if (loose) relaxation.widen(skeleton, give, t - low, estimate);
      records_[t].evidence.judge(judge, pose, standards, estimate);
    }
  }

  /// Lets each frame vouch for its neighbours, forwards and then backwards, and sets the statuses.
  void conclude(const Standards<S>& standards, S scale, int first, int last) {
    Recollection<S> neighbour;
    if (first > 0) neighbour.remember((*this)[first - 1]);
    const auto visit = [&](Estimate<S>& estimate) {
      neighbour.revise(estimate, scale);
      if (estimate.status == Status::lost) return;
      estimate.status = standards.vouch_for(estimate, scale) ? Status::tracked : Status::predicted;
    };
    for (int t = first; t < last; ++t) visit(records_[t].estimate);
    for (int t = last - 1; t >= first; --t) visit(records_[t].estimate);
  }

  SmoothingOptions options_;
  Tuning tuning_;
  std::deque<Record> records_;
  int emitted_ = 0;  // of the records, the first so many are only context
  Survey whole_;
  WindowSolver<S> solver_;
};

}  // namespace hypersample
