// Robust Gauss-Newton steps on the whole tree, root included, with one pose per lane.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "hypersample/solver/pose_priors.hpp"

namespace hypersample {

struct GaussNewtonOptions {
  int iterations = 4;
  float widening = 1;            ///< of the first iteration; it shrinks to 1 by the last
  float prior_weight = 0.5;      ///< of the body's joint priors
  float prediction_freedom = 4;  ///< of Student's t around the predicted pose
  /// All samples but the first start this many deviations from their prediction, at random.
  float jitter = 0;
  int stride = 1;  ///< see `Stage`

  [[nodiscard]] Error validate() const {
    const bool good = iterations >= 1 && widening >= 1 && prior_weight >= 0 &&
                      prediction_freedom > 0 && jitter >= 0 && stride >= 1;
    return good ? Error{} : Error{"a Gauss-Newton option is out of range"};
  }
};

/// Poses, and the predictions that they are held to.
template <class L, BodySize Size>
struct PoseProblem {
  Pose<L, Size.parts> pose, predicted;
  Storage<Sym3<L>, Size.parts> information;  ///< of the predicted rotations
  Sym3<L> position_information;

  void resize(int parts) {
    pose.rotations.resize(parts);
    predicted.rotations.resize(parts);
    information.resize(parts);
  }
};

/// A problem's placed poses and normal equations.
template <class L, BodySize Size>
struct PoseEquations {
  Kinematics<L, Size> kinematics;
  TreeSolver<L, Size> tree;
  /// Per part, from the predicted rotation and from the typical one.
  Storage<std::array<Vec3<L>, 2>, Size.parts> offsets;

  void reserve(const Skeleton<ScalarOf<L>>& skeleton) {
    kinematics.reserve(skeleton);
    tree.reserve(skeleton);
    offsets.resize(skeleton.part_count());
  }
};

/// `L` is the lane type, or the scalar for the same code without SIMD.
template <class L, BodySize Size = BodySize{}>
class PoseSolver {
 public:
  using S = ScalarOf<L>;
  using Problem = PoseProblem<L, Size>;
  using Equations = PoseEquations<L, Size>;

  explicit PoseSolver(const GaussNewtonOptions& settings = {}) : options(settings) {}

  /// Call it before a solve whenever the options or the body's priors have changed.
  [[gnu::noinline]] void attach(const Skeleton<S>& skeleton) {
    postures_.resize(skeleton.part_count());
    for (int i = 1; i < skeleton.part_count(); ++i) {
      postures_[i] = PostureTerm<S>(skeleton.parts[i].prior, static_cast<S>(options.prior_weight));
    }
  }

  /// Moves the poses, and returns minus the logarithm of their evidence by Laplace's approximation,
  /// but for the prediction's normaliser. `equations` is left as it was before the last move.
  template <ResidualScorer<L> Scorer>
  [[gnu::noinline]] L solve(const Skeleton<S>& skeleton, const Scorer& scorer, Problem& problem,
                            Equations& equations) const {
    [[maybe_unused]] auto associated = no_association<Scorer>();
    L cost = 0;
    for (int done = 0; done < options.iterations; ++done) {
      const int left = options.iterations - 1 - done;
      const auto share = static_cast<S>(left) / static_cast<S>(std::max(options.iterations - 1, 1));
      const Stage<S> stage{std::pow(static_cast<S>(options.widening), share), left == 0,
                           options.stride};
      const PlacedPose<L> pose = place(skeleton, problem, reach_of<Scorer>(), equations);
      if constexpr (KeepsAssociation<Scorer, L>) {
        if (done % 2 == 0) associated = scorer.associate(pose, stage);
        cost = observe(associated, pose, stage, equations.tree);
      } else {
        cost = observe(scorer, pose, stage, equations.tree);
      }
      cost += add_priors_and_eliminate(problem, equations, stage.needs_cost);
      move(problem, equations.tree);
    }
    return cost + laplace_correction(equations.tree);
  }

  /// Rebuilds and factors the normal equations at the current poses, and returns the cost. `sink`
  /// must pass every term on to `equations.tree`.
  template <class Scorer, class Sink>
  L linearise(const Skeleton<S>& skeleton, const Scorer& scorer, const Stage<S>& stage,
              const Problem& problem, Equations& equations, Sink& sink) const {
    const PlacedPose<L> pose = place(skeleton, problem, reach_of<Scorer>(), equations);
    const L cost = observe(scorer, pose, stage, sink);
    return cost + add_priors_and_eliminate(problem, equations, stage.needs_cost);
  }

  GaussNewtonOptions options;

 private:
  using Tree = TreeSolver<L, Size>;

  template <class Scorer>
  static auto no_association() {
    if constexpr (KeepsAssociation<Scorer, L>) {
      return typename Scorer::Associated{};
    } else {
      return nullptr;
    }
  }

  // Each stage is flattened on its own, so that those free of the scorer compile once.

  [[gnu::flatten, gnu::noinline]] static PlacedPose<L> place(const Skeleton<S>& skeleton,
                                                             const Problem& problem, Reach reach,
                                                             Equations& equations) {
    const PlacedPose<L> pose = equations.kinematics.place(skeleton, problem.pose, reach);
    equations.tree.begin(pose);
    return pose;
  }

  template <class Scorer, class Sink>
  [[gnu::flatten, gnu::noinline]] static L observe(const Scorer& scorer, const PlacedPose<L>& pose,
                                                   const Stage<S>& stage, Sink& sink) {
    return scorer.linearise(pose, stage, sink);
  }

  [[gnu::flatten, gnu::noinline]] L add_priors_and_eliminate(const Problem& problem,
                                                             Equations& equations,
                                                             bool needs_cost) const {
    const StudentLoss<S, 3> loss{static_cast<S>(options.prediction_freedom)};
    Tree& tree = equations.tree;
    // In a loop of their own, the charts' divisions overlap.
    equations.offsets.resize(postures_.size());
    for (int i = 0; i < postures_.size(); ++i) {
      const Quat<L>& rotation = problem.pose.rotations[i];
      equations.offsets[i] = {local(problem.predicted.rotations[i], rotation),
                              postures_[i].offset(rotation)};
    }
    LogSum<L> surprise;
    const auto predict = [&](const Vec3<L>& offset, const Sym3<L>& information) {
      const PredictionTerm<L> term = prediction_term(offset, information, loss);
      if (needs_cost) surprise.add(loss.base(term.squared));
      return term.quadratic;
    };
    tree.set_position_prior(
        predict(problem.pose.position - problem.predicted.position, problem.position_information));
    L cost = 0;
    for (int i = 0; i < postures_.size(); ++i) {
      Quadratic<L> prior = predict(equations.offsets[i][0], problem.information[i]);
      if (i > 0) {
        const PriorTerm<L> posture = postures_[i].at_offset(equations.offsets[i][1]);
        prior.information += posture.quadratic.information;
        prior.gradient += posture.quadratic.gradient;
        cost += posture.cost;
      }
      tree.set_joint_prior(i, prior);
    }
    tree.eliminate();
    return cost + loss.gain() * surprise.total();
  }

  [[gnu::flatten, gnu::noinline]] static void move(Problem& problem, Tree& tree) {
    constexpr S longest_turn = S(0.8);  // rad; the linear model means nothing further out
    problem.pose.position += tree.substitute([&](int part, Vec3<L> turn) {
      if (any(dot(turn, turn) > L(square(longest_turn)))) {
        turn = longest_turn / max(norm(turn), L(longest_turn)) * turn;
      }
      problem.pose.rotations[part] = retract(problem.pose.rotations[part], turn);
    });
  }

  [[gnu::flatten, gnu::noinline]] static L laplace_correction(const Tree& tree) {
    return S(0.5) * tree.log_determinant() - tree.decrease();
  }

  Storage<PostureTerm<S>, Size.parts> postures_;
};

}  // namespace hypersample
