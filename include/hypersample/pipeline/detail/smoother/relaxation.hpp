// Lets the landmarks that give leave the smoothed, rigid body, and turns the parts to follow them.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "hypersample/pipeline/detail/smoother/window_solver.hpp"

namespace hypersample {

/// The small turn in the world that best lays a part on its loose landmarks, the one at its pivot
/// included. It is none about an axis that they leave open.
template <class S>
Vec3<S> turn_to_landmarks(const LoosePose<S>& loose, int part) {
  const PlacedPose<S> pose = loose.placed();
  const Skeleton<S>& skeleton = *pose.skeleton;
  const auto each = [&](auto visit) {
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      const int site = skeleton.landmarks[k].site;
      if (skeleton.sites[site].part != part && !skeleton.parts[part].turns_about(site)) continue;
      visit(pose.landmark(k) - loose.offset(k) - pose.frames[part].pivot, loose.offset(k));
    }
  };
  Vec3<S> sum;
  S count = 0;
  each([&](const Vec3<S>& point, const Vec3<S>& /*offset*/) {
    sum += point;
    ++count;
  });
  Sym3<S> inertia = Sym3<S>::isotropic(square(S(0.02) * skeleton.scale));
  Vec3<S> torque;
  each([&](const Vec3<S>& point, const Vec3<S>& offset) {
    const Vec3<S> arm = point - (1 / count) * sum;
    inertia += Sym3<S>::isotropic(dot(arm, arm)) - Sym3<S>::outer(arm, arm);
    torque += cross(arm, offset);
  });
  return Ldl3<S>(inertia).inverse() * torque;
}

/// Turns each part of `pose`, which `loose` was placed from, to its own landmarks.
template <class S>
void follow_landmarks(const LoosePose<S>& loose, Pose<S>& pose) {
  const PlacedPose<S> placed = loose.placed();
  std::vector<Quat<S>> turns;  // about each part's own axes
  for (int i = 0; i < pose.rotations.size(); ++i) {
    const Part<S>& part = placed.skeleton->parts[i];
    const Quat<S> above = i > 0 ? turns[part.parent] : Quat<S>{};
    turns.push_back(above);
    if (part.slides() || (i == 0 && placed.skeleton->motion.fixed_base)) continue;
    turns[i] = from_chart(transposed(placed.frames[i].axes) * turn_to_landmarks(loose, i));
    pose.rotations[i] = normalised(inverse(above) * pose.rotations[i] * turns[i]);
  }
}

/// Each offset is a Gauss-Markov process with the landmark's give as its variance, so it fades
/// where the landmark is not seen.
template <class S>
class Relaxation {
 public:
  void solve(const Skeleton<S>& skeleton, std::span<const WindowFrame<S>> frames,
             const Give<S>& give) {
    landmarks_ = skeleton.landmark_count();
    states_.assign(frames.size() * landmarks_, {});
    // The noise shrinks to the measured one, so that a wide offset is reached before it is doubted.
    const S last = std::sqrt(give.noise);
    for (const S widening : {max(last, S(1)), max(last, std::sqrt(last)), last}) {
      for (int t = 0; t < std::ssize(frames); ++t) {
        place(skeleton, frames[t].pose, t);
        pose_.linearise(*frames[t].evidence, widening);
        for (int k = 0; k < landmarks_; ++k) {
          State& own = state(t, k);
          own.information = cast<double>(pose_.term(k).information);
          own.pull = own.information * own.offset - cast<double>(pose_.term(k).gradient);
        }
      }
      for (int k = 0; k < landmarks_; ++k) {
        const S variance = give.variances[skeleton.landmarks[k].site];
        if (variance > 0) solve_chain(frames, k, variance);
      }
    }
  }

  /// Turns a frame's `pose` to follow its landmarks. The result holds until the next call.
  PlacedPose<S> apply(const Skeleton<S>& skeleton, int frame, Pose<S>& pose) {
    place(skeleton, pose, frame);
    follow_landmarks(pose_, pose);
    return pose_.placed();
  }

  /// Adds what the frame alone leaves open of each offset.
  void widen(const Skeleton<S>& skeleton, const Give<S>& give, int frame, Estimate<S>& estimate) {
    for (int k = 0; k < landmarks_; ++k) {
      const double variance = give.variances[skeleton.landmarks[k].site];
      if (variance == 0) continue;
      const Sym3<double> prior = Sym3<double>::isotropic(1 / variance);
      estimate.widen(k, cast<S>(Ldl3<double>(state(frame, k).information + prior).inverse()));
    }
  }

 private:
  static constexpr double memory = 0.2;  // seconds

  struct State {
    Sym3<double> information, inverse;
    Vec3<double> pull, offset;
    double tie = 0;  // minus the prior's precision between this frame and the next
  };

  State& state(int frame, int k) { return states_[frame * landmarks_ + k]; }

  void place(const Skeleton<S>& skeleton, const Pose<S>& pose, int frame) {
    pose_.place(skeleton, pose);
    for (int k = 0; k < landmarks_; ++k) pose_.set_offset(k, cast<S>(state(frame, k).offset));
  }

  /// A block tridiagonal solve.
  void solve_chain(std::span<const WindowFrame<S>> frames, int k, double variance) {
    const int count = static_cast<int>(frames.size());
    double behind = 1 / variance;
    for (int t = 0; t < count; ++t) {
      State& own = state(t, k);
      const double kept =
          t + 1 < count ? std::exp((frames[t].time - frames[t + 1].time) / memory) : 0;
      const double ahead = 1 / (variance * max(1 - square(kept), 1e-6));
      Sym3<double> block = own.information + Sym3<double>::isotropic(behind + square(kept) * ahead);
      if (t > 0) {
        const State& last = state(t - 1, k);
        block += -square(last.tie) * last.inverse;
        own.pull += last.tie * (last.inverse * last.pull);
      }
      own.inverse = Ldl3<double>(block).inverse();
      own.tie = kept * ahead;
      behind = ahead;
    }
    Vec3<double> next;
    for (int t = count - 1; t >= 0; --t) {
      State& own = state(t, k);
      next = own.inverse * (own.pull + own.tie * next);
      if (!std::isfinite(dot(next, next))) next = {};
      own.offset = next;
    }
  }

  int landmarks_ = 0;
  std::vector<State> states_;
  LoosePose<S> pose_;
};

}  // namespace hypersample
