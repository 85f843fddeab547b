// How well a pose's rotations are known, given how well its landmarks are. Their covariances hold
// all that a tracker doubts, whatever its method: noise, bias, dissenting views and rival poses.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/body/detail/skeleton_copy.hpp"
#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// In the world's frame, and any unit.
struct MeasuredLandmark {
  int index = 0;
  Vec3<double> position;
  Sym3<double> covariance;
};

namespace detail {

/// Covariances are of a joint's turn about its part's own axes.
class TurnCovariances {
 public:
  explicit TurnCovariances(SkeletonCopy body) : body_(std::move(body)) {
    for (const Part<double>& part : skeleton().parts) priors_.push_back(part.prior.covariance);
    priors_[0] = Sym3<double>::isotropic(1);
    posteriors_ = priors_;
  }

  [[nodiscard]] Skeleton<double> skeleton() const { return body_.view(); }

  /// Lets the joint of `first` make all the turns of those down to `last`.
  void join(int first, int last) {
    for (; last != first; last = skeleton().parts[last].parent) {
      priors_[first] += std::exchange(priors_[last], Sym3<double>::isotropic(1e-6));
    }
  }

  /// The errors of `seen` are taken as independent, or if `shared` as one error for each part.
  void solve(std::span<const Quat<double>> rotations, std::span<const MeasuredLandmark> seen,
             bool shared) {
    const Skeleton<double> view = skeleton();
    require(std::ssize(rotations) == view.part_count(), "the pose is not of this body");
    pose_.rotations.clear();
    for (const Quat<double>& rotation : rotations) pose_.rotations.push_back(rotation);
    const PlacedPose<double> placed = kinematics_.place(view, pose_, Reach::landmarks);
    const auto part_of = [&](const MeasuredLandmark& mark) {
      return view.sites[view.landmarks[mark.index].site].part;
    };
    const double size = squared_size(placed, seen) / overlap;
    tree_.begin(placed);
    for (const MeasuredLandmark& mark : seen) {
      const auto sharers = shared ? std::ranges::count(seen, part_of(mark), part_of) : 1;
      const Sym3<double> information =
          (size / static_cast<double>(sharers)) * Ldl3<double>(mark.covariance).inverse();
      tree_(PointTerm<double>{view.landmarks[mark.index].site, information, {}});
    }
    tree_.set_position_prior({Sym3<double>::isotropic(1e-6), {}});
    for (int i = 0; i < view.part_count(); ++i) {
      tree_.set_joint_prior(i, {Ldl3<double>(priors_[i]).inverse(), {}});
    }
    tree_.eliminate();
    tree_.spread([&](int part, const Sym3<double>& covariance) { posteriors_[part] = covariance; });
  }

  [[nodiscard]] const Sym3<double>& prior(int part) const { return priors_[part]; }
  [[nodiscard]] const Sym3<double>& posterior(int part) const { return posteriors_[part]; }
  /// What the landmarks and the other joints' priors leave open; at most 100 rad^2.
  [[nodiscard]] Sym3<double> without_prior(int part) const {
    const auto inverse = [](const Sym3<double>& m) { return Ldl3<double>(m).inverse(); };
    return inverse(inverse(posteriors_[part]) - inverse(priors_[part]) +
                   Sym3<double>::isotropic(0.01));
  }

 private:
  /// An observation also narrows the landmarks beside its own, and so counts about this often.
  static constexpr double overlap = 1.5;

  /// Of the subject, relative to the body.
  static double squared_size(const PlacedPose<double>& placed,
                             std::span<const MeasuredLandmark> seen) {
    double subject = 0;
    double body = 0;
    for (const MeasuredLandmark& mark : seen) {
      subject += square(norm(mark.position - seen[0].position));
      body += square(norm(placed.landmark(mark.index) - placed.landmark(seen[0].index)));
    }
    return body > 0 ? subject / body : 0;
  }

  SkeletonCopy body_;
  std::vector<Sym3<double>> priors_, posteriors_;
  Pose<double> pose_;
  Kinematics<double> kinematics_;
  TreeSolver<double> tree_;
};

}  // namespace detail

}  // namespace hypersample
