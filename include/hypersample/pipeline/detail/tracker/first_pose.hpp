// A starter's rounds of the search, which fit a pose and a shape to one frame from no more than
// rough positions of some landmarks.
#pragma once

#include <array>
#include <numbers>
#include <numeric>

#include "hypersample/likelihood/joints.hpp"
#include "hypersample/pipeline/detail/search/joint_priors.hpp"
#include "hypersample/pipeline/detail/search/pose_search.hpp"
#include "hypersample/pipeline/detail/tracker/pace.hpp"
#include "hypersample/pipeline/joint_method.hpp"

namespace hypersample {

/// `TheReach` is how much of the shape `fit_shape` may change. A `Gradual` search solves one trial
/// at a time, each as a step of its `pace` that costs its iterations.
template <class TheBody, Reach TheReach = Reach::landmarks, bool Gradual = false>
class FirstPose {
 public:
  using S = typename TheBody::Scalar;
  static constexpr BodySize size = TheBody::size;

  /// The size of the cloud relative to the body as it is now.
  std::optional<S> measure(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
    return relative_size(place_typical(skeleton), cloud);
  }

  /// Lays a typical pose on the cloud; false if the cloud is too small for that.
  bool begin(const Skeleton<S>& skeleton, const LandmarkCloud<S>& cloud) {
    const auto alignment = align(place_typical(skeleton), cloud);
    if (!alignment) return false;
    search_.prior().alignment = *alignment;
    pose_.assign_typical(skeleton, alignment->root(0));
    return true;
  }

  /// Goes on from the best pose of earlier frames, which it carries into this one.
  template <class Scorer>
  void resume(const Skeleton<S>& skeleton, const Scorer& scorer, const Pose<S, size.parts>& pose) {
    pose_ = pose;
    hold_pose();
    run(skeleton, scorer, {.kind = Kind::again, .leaders = only}, {.iterations = 2}, Random());
    adopt_best();
  }

  /// Solves from every heading, then tries other limbs on the best. `widening` should make the
  /// scorer's deviation about as long as a limb.
  template <class Scorer>
  void find_pose(const Skeleton<S>& skeleton, const Scorer& scorer, float widening, Random random) {
    take_round(16, true, [&](int first) {
      const S heading = 2 * std::numbers::pi_v<S> * static_cast<S>(first) / trials;
      const std::array<Place<S>, 1> cloud{{{search_.prior().alignment.centre, heading}}};
      run(skeleton, scorer, {.places = cloud, .headings = samples},
          {.iterations = 16, .widening = widening}, random);
    });
    for (int round = 0; round < 3; ++round) {
      try_limbs(skeleton, scorer, {.iterations = 10, .widening = widening / 4}, random.fork(round));
    }
    // With a pair of limbs taken as swapped in one of two views, their rays can meet in the wrong
    // places. No solve leaves those, so the views are also taken at their word.
    if constexpr (requires { scorer.swap_cost; }) {
      Scorer literal = scorer;
      literal.swap_cost = 1000;
      std::array<int, samples> all{};
      std::iota(all.begin(), all.end(), 0);
      take_round(12 + 6, false, [&](int /*first*/) {
        run(skeleton, literal, other_limbs, {.iterations = 12, .widening = widening / 2},
            random.fork(3));
        run(skeleton, scorer, {.kind = Kind::freed, .leaders = all},
            {.iterations = 6, .widening = widening / 4}, random.fork(4));
      });
    }
  }

  /// Moves the pose found to the nearest optimum of another scorer, trying other limbs on the way.
  template <class Scorer>
  void refine(const Skeleton<S>& skeleton, const Scorer& scorer, Random random) {
    for (int round = 0; round < 2; ++round) {
      try_limbs(skeleton, scorer, {.iterations = 8, .widening = 3}, random.fork(round));
    }
  }

  /// Fits the bones and landmarks anew, together with the pose found.
  template <class Scorer>
  void fit_shape(auto& subject, const Scorer& scorer, Random random) {
    for (int round = 0; round < 4; ++round) {
      if (pace.due(shape_cost)) {
        hold_pose();
        step_shape(subject, scorer,
                   search_.set.proposal().problem_of(subject.body.skeleton(), search_.best()));
      }
      try_limbs(subject.body.skeleton(), scorer, {.iterations = 5, .widening = 2},
                random.fork(round));
    }
  }

  [[nodiscard]] const Pose<S, size.parts>& pose() const { return pose_; }
  PlacedPose<S> place(const Skeleton<S>& skeleton) { return kinematics_.place(skeleton, pose_); }
  PlacedPose<S> place_typical(const Skeleton<S>& skeleton) {
    pose_.assign_typical(skeleton);
    return place(skeleton);
  }

  [[no_unique_address]] Pace<Gradual> pace;

 private:
  static constexpr int trials = JointPriors<S, size>::trials, samples = Gradual ? 1 : trials;
  static constexpr int shape_cost = 18;  // iterations that take as long
  using Search =
      PoseSearch<JointMethod<samples, NativeLanes, Dirac>, JointPriors<S, size>, samples>;
  using Kind = typename Round<S>::Kind;
  static constexpr std::array only{0};
  static constexpr Round<S> other_limbs{.kind = Kind::limbs, .leaders = only, .trials = samples};

  /// `solve(first)` runs the trials from that one on, with the pose found as the only sample. If
  /// the round `replaces` that pose, it is no rival to them.
  void take_round(int cost, bool replaces, auto solve) {
    for (int first = 0; first < trials; first += samples) {
      if (!pace.due(cost)) continue;
      hold_pose();
      search_.prior().first_trial = first;
      solve(first);
      if ((replaces && first == 0) || search_.best_evidence() > evidence_) adopt_best();
    }
  }

  [[gnu::noinline]] void hold_pose() {
    search_.set.reset(1);
    write_pose(pose_, S(0), S(0), search_.set.samples()[0]);
  }

  void adopt_best() {
    evidence_ = search_.best_evidence();
    read_pose(search_.best(), pose_);
  }

  template <class Scorer>
  [[gnu::noinline]] void run(const Skeleton<S>& skeleton, const Scorer& scorer,
                             const Round<S>& round, const GaussNewtonOptions& solver,
                             Random random) {
    search_(skeleton, scorer, round, solver, random);
  }

  template <class Scorer>
  void try_limbs(const Skeleton<S>& skeleton, const Scorer& scorer,
                 const GaussNewtonOptions& solver, Random random) {
    take_round(solver.iterations, true,
               [&](int /*first*/) { run(skeleton, scorer, other_limbs, solver, random); });
  }

  template <class Scorer>
  [[gnu::noinline]] void step_shape(auto& subject, const Scorer& scorer, const auto& problem) {
    auto&& equations = search_.set.proposal().spare_equations().take();
    shape_fit_(subject, search_.set.proposal(), scorer, problem, equations,
               {.weight = 1, .kept = 0});
  }

  Search search_;
  ShapeFit<NativeLanes<S>, size, TheReach> shape_fit_;
  Pose<S, size.parts> pose_;
  S evidence_ = 0;  // for that pose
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
  FirstPose<TheBody> search;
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
