// The default proposal: robust Gauss-Newton steps on the whole tree, root included, with one
// hyper-sample per lane.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/density/hyper_sample.hpp"
#include "hypersample/math/log_weights.hpp"
#include "hypersample/proposal/pose_priors.hpp"
#include "hypersample/proposal/proposal.hpp"

namespace hypersample {

/// A root that the proposal may move, and so has a covariance of its own.
template <class S>
struct GaussianRoot {
  Gaussian<EuclideanSpace<S, 3>> position;
  Gaussian<RotationSpace<S>> rotation;
};

/// Parts are rotations relative to their parents.
template <class S, BodySize Size = BodySize{}>
using JointSample = HyperSample<GaussianRoot<S>, Gaussian<RotationSpace<S>>, Size.joints()>;

template <class Sample>
concept HasGaussianJoints =
    std::same_as<typename Sample::Root, GaussianRoot<typename Sample::Scalar>> &&
    std::same_as<typename Sample::Density, Gaussian<RotationSpace<typename Sample::Scalar>>>;

/// The density of a part's rotation; part 0 is the root.
template <class Sample>
auto& rotation_of(Sample& sample, int part) {
  return part == 0 ? sample.root.rotation : sample.parts[part - 1];
}

template <class S>
Sym3<S> to_sym(const Eigen::Matrix3<S>& m) {
  return Sym3<S>::upper(from_eigen(m));
}

struct GaussNewtonOptions {
  int iterations = 4;
  float widening = 1;            ///< of the first iteration; it shrinks to 1 by the last
  float prior_weight = 0.5;      ///< of the body's joint priors
  float prediction_freedom = 4;  ///< of Student's t around the predicted pose
  /// All samples but the first start this many deviations from their prediction, at random.
  float jitter = 0;

  [[nodiscard]] Error validate() const {
    const bool good = iterations >= 1 && widening >= 1 && prior_weight >= 0 &&
                      prediction_freedom > 0 && jitter >= 0;
    return good ? Error{} : Error{"a Gauss-Newton option is out of range"};
  }
};

/// `L` is the lane type, or the scalar for the same code without SIMD. `Samples` is the set's
/// capacity. A sample's weight gains the Laplace approximation of its evidence.
template <class L, BodySize Size = BodySize{}, int Samples = dynamic>
class GaussNewton {
 public:
  using S = ScalarOf<L>;
  static constexpr int batch_size = lane_count<L>;

  /// The state of `batch_size` samples, kept until the next step.
  struct Batch {
    Pose<L, Size.parts> pose, predicted;
    Storage<Sym3<L>, Size.parts> information;  // of the predicted rotations
    Sym3<L> position_information;
    Kinematics<L, Size> kinematics;
    TreeSolver<L, Size> solver;
  };

  explicit GaussNewton(const GaussNewtonOptions& settings = {}) : options(settings) {}

  void prepare(const Skeleton<S>& skeleton, int batches, int /*workers*/) {
    batches_.resize(batches);
    postures_.resize(skeleton.part_count());
    for (int i = 1; i < skeleton.part_count(); ++i) {
      postures_[i] = PostureTerm<S>(skeleton.parts[i].prior, static_cast<S>(options.prior_weight));
    }
  }

  template <ResidualScorer<L> Scorer, HasGaussianJoints Sample>
  void operator()(const Skeleton<S>& skeleton, const Scorer& scorer, std::span<Sample> samples,
                  const Task& task) {
    Batch& batch = batches_[task.batch];
    L cost = load(batch, skeleton.part_count(), samples, task);
    for (int left = options.iterations - 1; left >= 0; --left) {
      const auto share = static_cast<S>(left) / static_cast<S>(std::max(options.iterations - 1, 1));
      const Stage<S> stage{std::pow(static_cast<S>(options.widening), share), left == 0};
      const L fit = linearise(batch, skeleton, scorer, stage, batch.solver);
      if (stage.needs_cost) cost += fit - batch.solver.decrease();
      move(batch);
    }
    store(batch, cost + S(0.5) * batch.solver.log_determinant(), samples);
  }

  /// Where a sample of the last step had a landmark before its last iteration.
  [[nodiscard]] Vec3<S> landmark(const Skeleton<S>& skeleton, int sample, int index) const {
    return extract(batches_[sample / batch_size].kinematics.placed(skeleton).landmark(index),
                   sample % batch_size);
  }

  /// The covariance of a site in a sample of the last step.
  [[nodiscard]] Sym3<S> site_covariance(const Skeleton<S>& skeleton, int sample, int site) const {
    const Batch& batch = batches_[sample / batch_size];
    const PlacedPose<L> pose = batch.kinematics.placed(skeleton);
    const int part = skeleton.sites[site].part;
    return extract(batch.solver.site_covariance(part, pose.sites[site] - pose.frames[part].pivot),
                   sample % batch_size);
  }

  /// Rebuilds and factors the normal equations of the batch at its current poses, and returns the
  /// cost. `sink` must pass every term on to `batch.solver`.
  template <class Scorer, class Sink>
  L linearise(Batch& batch, const Skeleton<S>& skeleton, const Scorer& scorer,
              const Stage<S>& stage, Sink& sink) const {
    const PlacedPose<L> pose = place(batch, skeleton);
    const L cost = observe(scorer, pose, stage, sink);
    return cost + add_priors_and_eliminate(batch, stage.needs_cost);
  }

  Batch& batch_of(int sample) { return batches_[sample / batch_size]; }

  GaussNewtonOptions options;

 private:
  // Each stage is flattened on its own, so that those free of the scorer compile once.

  [[gnu::flatten, gnu::noinline]] static PlacedPose<L> place(Batch& batch,
                                                             const Skeleton<S>& skeleton) {
    const PlacedPose<L> pose = batch.kinematics.place(skeleton, batch.pose);
    batch.solver.begin(pose);
    return pose;
  }

  template <class Scorer, class Sink>
  [[gnu::flatten, gnu::noinline]] static L observe(const Scorer& scorer, const PlacedPose<L>& pose,
                                                   const Stage<S>& stage, Sink& sink) {
    return scorer.linearise(pose, stage, sink);
  }

  [[gnu::flatten, gnu::noinline]] L add_priors_and_eliminate(Batch& batch, bool needs_cost) const {
    const StudentLoss<S, 3> loss{static_cast<S>(options.prediction_freedom)};
    const PriorTerm<L> position = prediction_term(batch.pose.position - batch.predicted.position,
                                                  batch.position_information, loss, needs_cost);
    batch.solver.set_position_prior(position.quadratic);
    L cost = position.cost;
    for (int i = 0; i < postures_.size(); ++i) {
      const Quat<L>& rotation = batch.pose.rotations[i];
      PriorTerm<L> term = prediction_term(local(batch.predicted.rotations[i], rotation),
                                          batch.information[i], loss, needs_cost);
      if (i > 0) {
        const PriorTerm<L> posture = postures_[i](rotation);
        term.quadratic.information += posture.quadratic.information;
        term.quadratic.gradient += posture.quadratic.gradient;
        term.cost += posture.cost;
      }
      batch.solver.set_joint_prior(i, term.quadratic);
      cost += term.cost;
    }
    batch.solver.eliminate();
    return cost;
  }

  [[gnu::flatten, gnu::noinline]] static void move(Batch& batch) {
    constexpr S longest_turn = S(0.8);  // rad; the linear model means nothing further out
    batch.pose.position += batch.solver.substitute([&](int part, const Vec3<L>& turn) {
      const L scale = longest_turn / max(norm(turn), L(longest_turn));
      batch.pose.rotations[part] = retract(batch.pose.rotations[part], scale * turn);
    });
  }

  /// Returns half the log determinant of the predicted covariance. Spare lanes repeat a sample.
  template <class Sample>
  [[gnu::flatten, gnu::noinline]] L load(Batch& batch, int parts, std::span<Sample> samples,
                                         const Task& task) const {
    batch.pose.rotations.resize(parts);
    batch.predicted.rotations.resize(parts);
    batch.information.resize(parts);
    std::array<Random, batch_size> randoms;
    for (int lane = 0; lane < batch_size; ++lane) {
      const Sample& sample = samples[std::min<std::size_t>(lane, samples.size() - 1)];
      randoms[lane] = task.random.fork(task.batch * batch_size + lane);
      insert(batch.predicted.position, lane, from_eigen(sample.root.position.mean));
      insert(batch.position_information, lane, to_sym(sample.root.position.covariance));
      for (int i = 0; i < parts; ++i) {
        insert(batch.predicted.rotations[i], lane, rotation_of(sample, i).mean);
        insert(batch.information[i], lane, to_sym(rotation_of(sample, i).covariance));
      }
    }
    const L jitter = make_lanes<L>(
        [&](int lane) { return task.batch + lane == 0 ? S(0) : static_cast<S>(options.jitter); });
    L log_determinant = 0;
    const auto invert_and_draw = [&](Sym3<L>& matrix) {
      const Cholesky3<L> factor(matrix);
      matrix = factor.inverse();
      log_determinant += factor.log_determinant();
      Vec3<L> draw;
      if (options.jitter > 0) {
        for (int lane = 0; lane < batch_size; ++lane) {
          insert(draw, lane, randoms[lane].template in_cube<S>());
        }
      }
      return jitter * factor.colour(draw);
    };
    batch.pose.position = batch.predicted.position + invert_and_draw(batch.position_information);
    for (int i = 0; i < parts; ++i) {
      batch.pose.rotations[i] =
          retract(batch.predicted.rotations[i], invert_and_draw(batch.information[i]));
    }
    return S(0.5) * log_determinant;
  }

  /// A sample whose solve did not stay finite keeps its prediction, with no weight.
  template <class Sample>
  [[gnu::flatten, gnu::noinline]] static void store(Batch& batch, const L& cost,
                                                    std::span<Sample> samples) {
    const auto each_finite = [&](auto write) {
      for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
        if (std::isfinite(get_lane(cost, lane))) write(samples[lane], lane);
      }
    };
    const Sym3<L> position = batch.solver.spread([&](int part, const Sym3<L>& covariance) {
      each_finite([&](Sample& sample, int lane) {
        rotation_of(sample, part).mean = extract(batch.pose.rotations[part], lane);
        rotation_of(sample, part).covariance = to_eigen(extract(covariance, lane));
      });
    });
    each_finite([&](Sample& sample, int lane) {
      sample.root.position.mean = to_eigen(extract(batch.pose.position, lane));
      sample.root.position.covariance = to_eigen(extract(position, lane));
    });
    for (int lane = 0; lane < static_cast<int>(samples.size()); ++lane) {
      const S lane_cost = get_lane(cost, lane);
      samples[lane].log_weight += std::isfinite(lane_cost) ? -lane_cost : log_zero<S>;
    }
  }

  Storage<Batch, Samples == dynamic ? dynamic : (Samples + batch_size - 1) / batch_size> batches_;
  Storage<PostureTerm<S>, Size.parts> postures_;
};

}  // namespace hypersample
