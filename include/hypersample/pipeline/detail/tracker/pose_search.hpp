// Fits a pose and a shape to one frame, from no more than rough positions of some landmarks.
#pragma once

#include <numbers>

#include "hypersample/body/detail/alignment.hpp"
#include "hypersample/likelihood/joints.hpp"
#include "hypersample/pipeline/joint_method.hpp"
#include "hypersample/proposal/detail/damped_solve.hpp"

namespace hypersample {

/// The top of the `pair`-th left limb, or 0 if there are fewer.
template <class S>
int top_of_pair(const Skeleton<S>& skeleton, int pair) {
  for (int i = 1; i < skeleton.part_count(); ++i) {
    if (skeleton.parts[i].mirror > i && top_of_limb(skeleton, i) == i && pair-- == 0) return i;
  }
  return 0;
}

/// Restarts every sample from its own last pose.
/// If `focused`, from the best pose instead, all but the first with limbs exchanged or redrawn.
struct SearchTransition {
  bool focused = false;

  template <class Sample, class S>
  void operator()(const Skeleton<S>& skeleton, std::span<const Sample> previous,
                  std::span<Sample> next, std::span<int> ancestors, const Step& step) const {
    for (int k = 0; k < static_cast<int>(next.size()); ++k) {
      next[k] = previous[ancestors[k] = focused ? heaviest(previous) : k];
      Random random = step.random.fork(k);
      const int from_last = static_cast<int>(next.size()) - 1 - k;
      const auto rotation = [&](int part) -> Quat<S>& { return rotation_in(next[k], part); };
      const int top = focused && from_last < 2 ? top_of_pair(skeleton, from_last) : 0;
      if (top > 0) exchange_sides(skeleton, top, rotation);
      const bool redraws = focused && top == 0 && skeleton.part_count() > 1;
      for (int limb = 0; redraws && limb < std::min(k, 3); ++limb) {
        redraw(skeleton, random_limb_part(skeleton, random), random, rotation);
      }
      next[k].log_weight = 0;
    }
  }
};

/// `TheReach` is how much of the shape `fit_shape` may change.
template <class TheBody, Reach TheReach = Reach::landmarks>
class PoseSearch {
 public:
  using S = typename TheBody::Scalar;
  static constexpr BodySize size = TheBody::size;
  static constexpr int headings = 8;

  /// The size of the cloud relative to the body as it is now.
  std::optional<S> measure(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
    return relative_size(place_typical(skeleton), cloud);
  }

  /// Lays a typical pose on the cloud at every heading; false if the cloud is too small for that.
  bool begin(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
    const auto alignment = align(place_typical(skeleton), cloud);
    if (!alignment) return false;
    auto&& seed = seed_.take();
    seed.parts.resize(skeleton.part_count() - 1);
    for (int i = 1; i < skeleton.part_count(); ++i) seed.parts[i - 1].value = pose_.rotations[i];
    set_.reset(headings, seed);
    for (int k = 0; k < headings; ++k) {
      set_.samples()[k].root =
          alignment->root(2 * std::numbers::pi_v<S> * static_cast<S>(k) / headings);
    }
    keep_pose(0);
    return true;
  }

  /// Solves from every heading, then tries other limbs on the best. `widening` should make the
  /// scorer's deviation about as long as a limb.
  template <class Scorer>
  void find_pose(const Skeleton<S>& skeleton, const Scorer& scorer, float widening, Random random) {
    set_.transition().focused = false;
    solve(skeleton, scorer, {.iterations = 16, .widening = widening}, random);
    set_.transition().focused = true;
    for (int round = 0; round < 3; ++round) {
      solve(skeleton, scorer, {.iterations = 10, .widening = widening / 4}, random.fork(round));
    }
    // With a pair of limbs taken as swapped in one of two views, their rays can meet in the wrong
    // places. No solve leaves those, so the views are also taken at their word.
    if constexpr (requires { scorer.swap_cost; }) {
      auto&& best = seed_.take();
      best = set_.samples()[set_.best()];
      Scorer literal = scorer;
      literal.swap_cost = 1000;
      solve(skeleton, literal, {.iterations = 12, .widening = widening / 2}, random.fork(3));
      set_.samples()[(set_.best() + 1) % headings] = best;
      set_.transition().focused = false;
      solve(skeleton, scorer, {.iterations = 6, .widening = widening / 4}, random.fork(4));
      set_.transition().focused = true;
    }
  }

  /// Moves the pose found to the nearest optimum of another scorer, trying other limbs on the way.
  template <class Scorer>
  void refine(const Skeleton<S>& skeleton, const Scorer& scorer, Random random) {
    for (int round = 0; round < 2; ++round) {
      solve(skeleton, scorer, {.iterations = 8, .widening = 3}, random.fork(round));
    }
  }

  /// Fits the bones and landmarks anew, together with the pose found.
  template <class Scorer>
  void fit_shape(auto& subject, const Scorer& scorer, Random random) {
    for (int round = 0; round < 4; ++round) {
      set_.proposal().fit_shape(subject, scorer, set_.samples()[set_.best()], shape_fit_);
      solve(subject.body.skeleton(), scorer, {.iterations = 5, .widening = 2}, random.fork(round));
    }
  }

  [[nodiscard]] const Pose<S, size.parts>& pose() const { return pose_; }
  PlacedPose<S> place(const Skeleton<S>& skeleton) { return kinematics_.place(skeleton, pose_); }
  PlacedPose<S> place_typical(const Skeleton<S>& skeleton) {
    pose_.assign_typical(skeleton);
    return place(skeleton);
  }

 private:
  template <class Scorer>
  void solve(const Skeleton<S>& skeleton, const Scorer& scorer, const GaussNewtonOptions& options,
             Random random) {
    set_.proposal().options = options;
    set_.step(skeleton, scorer, Step{0, random});
    keep_pose(set_.best());
  }

  void keep_pose(int index) {
    const Sample& sample = set_.samples()[index];
    pose_.position = sample.root.position;
    for (int i = 0; i < pose_.rotations.size(); ++i) pose_.rotations[i] = rotation_in(sample, i);
  }

  using Sample = PointSample<S, size>;
  using Proposal = DampedSolve<NativeLanes<S>, size>;
  HyperSampleSet<Sample, SearchTransition, Proposal, BoundElsewhere, headings> set_{{}, {}, {}};
  Scratch<Sample> seed_;
  ShapeFit<NativeLanes<S>, size, TheReach> shape_fit_;
  Pose<S, size.parts> pose_;
  Kinematics<S, size> kinematics_;
};

/// The pose that puts the landmarks at `joints`, NaN where unknown. Fits the subject's bones too.
template <class TheBody, Reach TheReach, class S = typename TheBody::Scalar>
Result<Pose<S, TheBody::size.parts>> fit_to_joints(Subject<TheBody, TheReach>& subject,
                                                   std::span<const Eigen::Vector3<S>> joints) {
  if (std::ssize(joints) != subject.body.skeleton().landmark_count()) {
    return Error{"the initial pose lacks one position per landmark"};
  }
  const Error too_few{"the initial pose has too few joints of the body"};
  const LandmarkCloud<S> cloud{joints};
  PoseSearch<TheBody> search;
  const auto size = search.measure(subject.body.skeleton(), cloud);
  if (!size || std::ranges::count_if(joints, [](auto& p) { return p.allFinite(); }) < 3)
    return too_few;
  const S scale = *size * subject.body.skeleton().scale;
  if (!plausible_scale(scale)) return Error{"the initial pose is not the body's size in metres"};

  auto fitted = subject;
  fitted.rescale(scale);
  if (!search.begin(fitted.body.skeleton(), cloud)) return too_few;
  const auto scorer = JointLikelihood<S>{}.bind(joints);
  search.find_pose(fitted.body.skeleton(), scorer, 40, Random());
  search.fit_shape(fitted, scorer, Random());
  const Support<S> fit = scorer.support(search.place(fitted.body.skeleton()));
  if (fit.explained < S(0.7) * fit.observed) return Error{"the body cannot take the initial pose"};
  subject = fitted;
  return search.pose();
}

}  // namespace hypersample
