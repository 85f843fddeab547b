// The robust solve over a run of consecutive frames that smoothing is made of.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/math/detail/chain_solver.hpp"
#include "hypersample/pipeline/detail/smoother/give.hpp"
#include "hypersample/solver/dense_equations.hpp"
#include "hypersample/solver/pose_priors.hpp"

namespace hypersample {

/// Deviations are in units of the body's learned step. Both penalties are Student's t, so they
/// smooth hard where little happens and let go at a punch or a landing.
struct SmoothingOptions {
  int iterations = 3;
  float acceleration = 0.75F;  ///< the deviation of a second difference at 60 Hz
  float acceleration_freedom = 3;
  float velocity = 1.8F;  ///< the deviation of a first difference
  float velocity_freedom = 1;
  float prior_weight = 0.2F;  ///< of the joint priors
  /// Holds every landmark on the body, and so every bone's length, whatever a whole take shows.
  bool rigid = false;

  [[nodiscard]] Error validate() const {
    const bool good = iterations >= 1 && acceleration > 0 && acceleration_freedom > 0 &&
                      velocity > 0 && velocity_freedom > 0 && prior_weight > 0;
    return good ? Error{} : Error{"a smoothing option is not positive"};
  }
};

template <class S>
struct WindowFrame {
  double time = 0;
  Pose<S> pose;
  const FrameEvidence<S>* evidence = nullptr;
};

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
      chain_.reset(count, skeleton.part_count() + 1);
      for (int t = 0; t < count; ++t) {
        add_frame(skeleton, frames[t], give, chain_[t]);
        add_motion(skeleton, frames, t, options);
        if (fixed) bolt_root(t, base.has_value());
      }
      chain_.solve();
      for (int t = 0; t < count; ++t) move(frames[t].pose, chain_[t].step, !base);
    }
  }

 private:
  static constexpr double damping = 0.1;  // 1 / m^2 or 1 / rad^2, for what nothing else holds
  static constexpr S lever = S(0.1);      // metres: about half the way to the next joint

  void prepare(const Skeleton<S>& skeleton, const SmoothingOptions& options) {
    postures_.clear();
    stiffness_.assign(1, Sym3<S>::isotropic(1 / (skeleton.motion.step * square(skeleton.scale))));
    for (const Part<S>& part : skeleton.parts) {
      postures_.emplace_back(part.prior, static_cast<S>(options.prior_weight));
      stiffness_.push_back(Cholesky3<S>(part.prior.step).inverse());
    }
  }

  static void add(ChainSolver::Link& link, Eigen::Index group, const Sym3<S>& information,
                  const Vec3<S>& gradient) {
    link.information.block<3, 3>(3 * group, 3 * group) += to_eigen(cast<double>(information));
    link.gradient.segment<3>(3 * group) += to_eigen(cast<double>(gradient));
  }

  void add_frame(const Skeleton<S>& skeleton, const WindowFrame<S>& frame, const Give<S>& give,
                 ChainSolver::Link& link) {
    const PlacedPose<S> pose = kinematics_.place(skeleton, frame.pose);
    terms_.begin(pose);
    points_.assign(give.any() || give.trust() > 1 ? skeleton.sites.size() : 0, {});
    frame.evidence->linearise(pose, {1, false}, {&terms_, points_});
    for (int site = 0; site < std::ssize(points_); ++site) {
      const Quadratic<S> term = give.softened(site, points_[site]);
      terms_(PointTerm<S>{site, term.information, term.gradient});
    }
    add_dense(pose, terms_, link.information, link.gradient);
    // The sums were rounded to S, which must not leave a direction with less than nothing.
    link.information.diagonal() *= 1 + 32 * static_cast<double>(std::numeric_limits<S>::epsilon());
    link.information.diagonal().array() += damping;
    for (int i = 1; i < skeleton.part_count(); ++i) {
      const Quadratic<S> posture = postures_[i](frame.pose.rotations[i]).quadratic;
      // Gauss-Newton does not see that a chain under load, such as a spine that is too short for
      // the subject, is stiff as a taut string is. Without that, steps overshoot and grow.
      const S load = lever * skeleton.scale * norm(terms_.gradient(i).move);
      add(link, i + 1, posture.information + Sym3<S>::isotropic(load), posture.gradient);
    }
  }

  /// The penalties whose last frame is `t`.
  void add_motion(const Skeleton<S>& skeleton, std::span<const WindowFrame<S>> frames, int t,
                  const SmoothingOptions& options) {
    if (t == 0) return;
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
    for (int group = skeleton.motion.fixed_base ? 2 : 0; group <= skeleton.part_count(); ++group) {
      const auto from_middle = [&](int frame) {
        const Pose<S>& middle = frames[t - 1].pose;
        const Pose<S>& other = frames[frame].pose;
        return group == 0 ? other.position - middle.position
                          : local(middle.rotations[group - 1], other.rotations[group - 1]);
      };
      const Vec3<S> forward = from_middle(t);
      penalise(t, group, first * forward, {first, -first, 0}, options.velocity_freedom);
      if (t == 1) continue;
      penalise(t, group, later * forward + earlier * from_middle(t - 2),
               {later, -later - earlier, earlier}, options.acceleration_freedom);
    }
  }

  /// `slopes` are the residual's derivatives in the group at frames t, t - 1 and t - 2.
  void penalise(int t, int group, const Vec3<S>& residual, const std::array<S, 3>& slopes,
                float freedom) {
    const Quadratic<S> term =
        prediction_term(residual, stiffness_[group], {static_cast<S>(freedom)}).quadratic;
    // In double, so that the products cancel exactly along steady motion.
    const Sym3<double> information = cast<double>(term.information);
    const auto block = [&](int a, int b) {
      return (static_cast<double>(slopes[a]) * static_cast<double>(slopes[b])) * information;
    };
    for (int lag = 0; lag < 3 && slopes[lag] != 0; ++lag) {
      ChainSolver::Link& link = chain_[t - lag];
      link.information.block<3, 3>(3L * group, 3L * group) += to_eigen(block(lag, lag));
      add(link, group, {}, slopes[lag] * term.gradient);
      if (lag < 2) link.to_last[group] += block(lag, lag + 1);
    }
    chain_[t].to_second_last[group] += block(0, 2);
  }

  /// To where it is, or else to the last frame's.
  void bolt_root(int t, bool in_place) {
    constexpr auto bolt = Sym3<double>::isotropic(1e12);
    if (!in_place && t == 0) return;
    for (const Eigen::Index group : {0, 1}) {
      chain_[t].information.block<3, 3>(3 * group, 3 * group) += to_eigen(bolt);
      if (in_place) continue;
      chain_[t - 1].information.block<3, 3>(3 * group, 3 * group) += to_eigen(bolt);
      chain_[t].to_last[group] += -1.0 * bolt;
    }
  }

  static void move(Pose<S>& pose, const Eigen::VectorXd& step, bool with_root) {
    if (!step.allFinite()) return;
    const auto group = [&](Eigen::Index g) {
      const Vec3<S> v = cast<S>(Vec3<double>{step[3 * g], step[3 * g + 1], step[3 * g + 2]});
      constexpr S longest = S(0.5);  // metres or radians
      return (longest / max(norm(v), longest)) * v;
    };
    if (with_root) pose.position += group(0);
    for (int i = with_root ? 0 : 1; i < pose.rotations.size(); ++i) {
      pose.rotations[i] = retract(pose.rotations[i], group(i + 1));
    }
  }

  ChainSolver chain_;
  Kinematics<S> kinematics_;
  TreeSolver<S> terms_;
  std::vector<Quadratic<S>> points_;  // per site
  std::vector<PostureTerm<S>> postures_;
  std::vector<Sym3<S>> stiffness_;  // per group, the inverse of its step
};

}  // namespace hypersample
