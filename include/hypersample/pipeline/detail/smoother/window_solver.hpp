// The robust solve over a run of consecutive frames that smoothing is made of.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/math/detail/band_solver.hpp"
#include "hypersample/pipeline/detail/smoother/give.hpp"
#include "hypersample/solver/pose_columns.hpp"
#include "hypersample/solver/pose_priors.hpp"

namespace hypersample {

/// Deviations are in units of the body's learned step. Both penalties are Student's t, so they
/// smooth hard where little happens and let go at a punch or a landing.
struct SmoothingOptions {
  int iterations = 3;          ///< at most
  float acceleration = 0.75F;  ///< the deviation of a second difference at 60 Hz
  float acceleration_freedom = 3;
  float velocity = 1.8F;  ///< the deviation of a first difference
  float velocity_freedom = 1;
  float prior_weight = 0.2F;  ///< of the joint priors
  /// Holds every landmark on the body, and so every bone's length, whatever a whole take shows.
  bool rigid = false;
  int stretch = 18000;  ///< frames that `Smoother::drain` lets gather

  [[nodiscard]] Error validate() const {
    const bool good = iterations >= 1 && acceleration > 0 && acceleration_freedom > 0 &&
                      velocity > 0 && velocity_freedom > 0 && prior_weight > 0 && stretch > 0;
    return good ? Error{} : Error{"a smoothing option is not positive"};
  }
};

template <class S>
struct WindowFrame {
  double time = 0;
  Pose<S> pose;
  const FrameEvidence<S>* evidence = nullptr;
};

/// A pose's unknowns come in groups of three: the root's move, then each part's turn.
template <class S>
Vec3<S> move_of(int group, const Pose<S>& from, const Pose<S>& to) {
  return group == 0 ? to.position - from.position
                    : local(from.rotations[group - 1], to.rotations[group - 1]);
}
template <class S>
void move_by(int group, const Vec3<S>& move, Pose<S>& pose) {
  if (group == 0) {
    pose.position += move;
  } else {
    pose.rotations[group - 1] = retract(pose.rotations[group - 1], move);
  }
}

/// Moves the root, and keeps the parts that hang from it turned as they were in the world.
template <class S>
void set_root(const Skeleton<S>& skeleton, const RootPose<S>& root, Pose<S>& pose) {
  const Quat<S> back = inverse(root.rotation) * pose.rotations[0];
  for (int i = 1; i < skeleton.part_count(); ++i) {
    const Part<S>& part = skeleton.parts[i];
    if (part.parent == 0 && !part.slides())
      pose.rotations[i] = normalised(back * pose.rotations[i]);
  }
  pose.position = root.position;
  pose.rotations[0] = root.rotation;
}

/// Blurs the poses over 30 ms at most. A tracker's jitter would be taken for sudden motion, which
/// the penalties let go, and a whole step would be spent on finding that out.
template <class S>
[[gnu::flatten]] void calm(std::span<WindowFrame<S>> frames) {
  constexpr int passes = 3;
  constexpr double variance = square(0.03) / passes;  // s^2
  for (int pass = 0; pass < passes; ++pass) {
    for (int group = 0; group <= frames[0].pose.rotations.size(); ++group) {
      Vec3<S> arrival;
      for (std::size_t t = 0; t + 1 < frames.size(); ++t) {
        Pose<S>& own = frames[t].pose;
        const Vec3<S> move = move_of(group, own, frames[t + 1].pose);
        const Vec3<S> last = std::exchange(arrival, move);
        if (t == 0) continue;
        const double before = frames[t].time - frames[t - 1].time;
        const double after = frames[t + 1].time - frames[t].time;
        const double share = min(variance / (before * after), 0.5) / (before + after);
        move_by(group, static_cast<S>(share * before) * move - static_cast<S>(share * after) * last,
                own);
      }
    }
  }
}

/// Minimises the frames' own costs, the joint priors, and penalties on every joint's velocity and
/// acceleration, with one body for all frames.
template <class S>
class WindowSolver {
 public:
  /// Moves the frames' poses. Their times must rise. A fixed base is put at `base`, or without that
  /// at the one pose that suits these frames best.
  void solve(const Skeleton<S>& skeleton, std::span<WindowFrame<S>> frames,
             const SmoothingOptions& options, const Give<S>& give,
             const std::optional<RootPose<S>>& base = {}) {
    prepare(skeleton, options);
    const Pose<S>& last = frames.back().pose;
    const RootPose<S> root = base.value_or(RootPose<S>{last.position, last.rotations[0]});
    const int count = static_cast<int>(frames.size());
    const bool fixed = skeleton.motion.fixed_base;
    for (int t = 0; fixed && t < count; ++t) set_root(skeleton, root, frames[t].pose);
    for (int iteration = 0; iteration < options.iterations; ++iteration) {
      band_.reset(count * groups_, 2 * groups_);
      // A frame's columns are whole once the penalties that end two frames later are in.
      for (int t = 0; t < count + 2; ++t) {
        std::fill_n(&penalties(t, 0), groups_, Penalties{});
        if (t > 0 && t < count) add_motion(skeleton, frames, t, options);
        if (fixed && t < count) bolt_root(t, base.has_value());
        if (t >= 2) eliminate(skeleton, frames[t - 2], give, &penalties(t - 2, 0));
      }
      const std::span<const S> steps = band_.substitute();
      const std::size_t size = 3UL * groups_;
      for (int t = 0; t < count; ++t) move(frames[t].pose, steps.subspan(t * size, size), !base);
      if (band_.squared_step() < square(settled) * 3 * count * groups_) return;
    }
  }

 private:
  static constexpr double damping = 0.1;  // 1 / m^2 or 1 / rad^2, for what nothing else holds
  static constexpr double settled =
      0.75;                           // deviations per unknown; the next step is about a quarter
  static constexpr S lever = S(0.1);  // metres: about half the way to the next joint

  /// The penalties on one group in one frame.
  struct Penalties {
    /// Times the group's stiffness, its ties to itself in this frame and in the next two. In
    /// double, so that they cancel exactly along steady motion.
    std::array<double, 3> ties{};
    Vec3<double> gradient;
    Vec3<S> arrival;  // the move from the frame before
  };

  Penalties& penalties(int frame, int group) { return penalties_[frame % 3 * groups_ + group]; }

  void prepare(const Skeleton<S>& skeleton, const SmoothingOptions& options) {
    groups_ = skeleton.part_count() + 1;
    penalties_.resize(3UL * groups_);
    postures_.clear();
    stiffness_.assign(1, Sym3<S>::isotropic(1 / (skeleton.motion.step * square(skeleton.scale))));
    for (const Part<S>& part : skeleton.parts) {
      postures_.emplace_back(part.prior, static_cast<S>(options.prior_weight));
      stiffness_.push_back(Cholesky3<S>(part.prior.step).inverse());
    }
    if (skeleton.motion.fixed_base) stiffness_[0] = stiffness_[1] = Sym3<S>::isotropic(S(1e12));
  }

  /// The band has a frame's groups from the last to the first.
  [[gnu::flatten, gnu::noinline]] void eliminate(const Skeleton<S>& skeleton,
                                                 const WindowFrame<S>& frame, const Give<S>& give,
                                                 const Penalties* motions) {
    const PlacedPose<S> pose = kinematics_.place(skeleton, frame.pose, frame.evidence->reach());
    terms_.begin(pose);
    points_.assign(give.any() || give.trust() > 1 ? skeleton.sites.size() : 0, {});
    frame.evidence->linearise(pose, {1, false}, {&terms_, points_});
    for (int site = 0; site < std::ssize(points_); ++site) {
      if (trace(points_[site].information) == 0) continue;
      const Quadratic<S> term = give.softened(site, points_[site]);
      terms_(PointTerm<S>{site, term.information, term.gradient});
    }
    const auto tie = [&](int group, int other, const Mat3<S>& block) {
      band_.add(group - other, cast<double>(block));
    };
    each_column(pose, terms_, tie, [&](int group, Quadratic<S> own) {
      if (const int i = group - 1; i > 0) {
        const Quadratic<S> posture = postures_[i](frame.pose.rotations[i]).quadratic;
        // Gauss-Newton does not see that a chain under load, such as a spine that is too short for
        // the subject, is stiff as a taut string is. Without that, steps overshoot and grow.
        const S load = lever * skeleton.scale * norm(terms_.gradient(i).move);
        own.information += posture.information + Sym3<S>::isotropic(load);
        own.gradient += posture.gradient;
      }
      close(own, cast<double>(stiffness_[group]), motions[group]);
    });
  }

  [[gnu::flatten, gnu::noinline]] void close(const Quadratic<S>& own, const Sym3<double>& stiffness,
                                             const Penalties& motion) {
    // The sums were rounded to S, which must not leave a direction with less than nothing.
    constexpr double slack = 1 + 32 * static_cast<double>(std::numeric_limits<S>::epsilon());
    Sym3<double> block = cast<double>(own.information);
    for (double* entry : {&block.xx, &block.yy, &block.zz}) *entry = slack * *entry + damping;
    band_.add(0, (block + motion.ties[0] * stiffness).full());
    band_.add(groups_, (motion.ties[1] * stiffness).full());
    band_.add(2 * groups_, (motion.ties[2] * stiffness).full());
    band_.eliminate(cast<double>(own.gradient) + motion.gradient);
  }

  /// The penalties whose last frame is `t`.
  [[gnu::flatten, gnu::noinline]] void add_motion(const Skeleton<S>& skeleton,
                                                  std::span<const WindowFrame<S>> frames, int t,
                                                  const SmoothingOptions& options) {
    const auto after = static_cast<S>(frames[t].time - frames[t - 1].time);
    const S before = t > 1 ? static_cast<S>(frames[t - 1].time - frames[t - 2].time) : after;
    const S interval = (before + after) / 2;
    const S first =
        1 / (static_cast<S>(options.velocity) * std::sqrt(skeleton.motion.growth(after)));
    // Second differences grow about as the interval to the power 1.5.
    const S second = std::pow(MotionPrior<S>::interval / interval, S(1.5)) /
                     static_cast<S>(options.acceleration);
    const S later = second * interval / after;
    const S earlier = second * interval / before;
    for (int group = skeleton.motion.fixed_base ? 2 : 0; group < groups_; ++group) {
      const Vec3<S> move = move_of(group, frames[t - 1].pose, frames[t].pose);
      penalties(t, group).arrival = move;
      penalise<2>(t, group, first * move, {-first, first}, options.velocity_freedom);
      if (t == 1) continue;
      penalise<3>(t, group, later * move - earlier * penalties(t - 1, group).arrival,
                  {earlier, -later - earlier, later}, options.acceleration_freedom);
    }
  }

  /// `slopes` are the residual's derivatives in the group, in the frames up to `t`.
  template <int Frames>
  void penalise(int t, int group, const Vec3<S>& residual, const std::array<double, Frames>& slopes,
                float freedom) {
    const Vec3<S> pull = stiffness_[group] * residual;
    const double weight = StudentLoss<S, 3>{static_cast<S>(freedom)}.weight(dot(residual, pull));
    for (int a = 0; a < Frames; ++a) {
      Penalties& own = penalties(t + 1 - Frames + a, group);
      own.gradient += (weight * slopes[a]) * cast<double>(pull);
      for (int b = a; b < Frames; ++b) own.ties[b - a] += weight * slopes[a] * slopes[b];
    }
  }

  /// To where it is, or else to the last frame's.
  void bolt_root(int t, bool in_place) {
    if (!in_place && t == 0) return;
    for (const int group : {0, 1}) {
      penalties(t, group).ties[0] += 1;
      if (in_place) continue;
      penalties(t - 1, group).ties[0] += 1;
      penalties(t - 1, group).ties[1] -= 1;
    }
  }

  [[gnu::flatten]] static void move(Pose<S>& pose, std::span<const S> step, bool with_root) {
    if (!std::ranges::all_of(step, [](S value) { return std::isfinite(value); })) return;
    for (int group = with_root ? 0 : 2; group <= pose.rotations.size(); ++group) {
      const S* own = &step[step.size() - 3UL * (group + 1)];
      const Vec3<S> v{own[0], own[1], own[2]};
      constexpr S longest = S(0.5);  // metres or radians
      move_by(group, dot(v, v) > square(longest) ? longest * normalised(v) : v, pose);
    }
  }

  int groups_ = 0;  // per frame
  BandSolver<S> band_;
  Kinematics<S> kinematics_;
  TreeSolver<S> terms_;
  std::vector<Quadratic<S>> points_;  // per site
  std::vector<PostureTerm<S>> postures_;
  std::vector<Sym3<S>> stiffness_;    // per group, the inverse of its step
  std::vector<Penalties> penalties_;  // of the last three frames
};

}  // namespace hypersample
