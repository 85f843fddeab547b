// Evaluates a scorer as the proposals do, but outside a tracker: for laws.hpp and benchmark.hpp.
#pragma once

#include <vector>

#include "hypersample/likelihood/detail/lane_association.hpp"
#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

/// Poses about 2 cm and 2 degrees a joint from `pose`. They are numbered from `first`, one per
/// lane, and a number names the same pose on any lane type.
template <class L, class S, int Parts>
Pose<L> poses_near(const Skeleton<S>& skeleton, const Pose<S, Parts>& pose, int first) {
  Pose<L> poses{{}, Storage<Quat<L>>(pose.rotations.size())};
  for (int lane = 0; lane < lane_count<L>; ++lane) {
    Random random = Random().fork(first + lane);
    insert(poses.position, lane, pose.position + S(0.012) * skeleton.scale * random.normal3<S>());
    for (int i = 0; i < pose.rotations.size(); ++i) {
      insert(poses.rotations[i], lane, retract(pose.rotations[i], S(0.02) * random.normal3<S>()));
    }
  }
  return poses;
}

/// A sink that adds up a scorer's terms at each site, leaving out what couples two sites.
template <class L>
struct TermSums {
  std::span<const Capsule> capsules;
  std::vector<PointTerm<L>> sites;
  std::vector<TurnTerm<L>> turns;  ///< per part
  bool misplaced = false;          ///< a term named a site, capsule or part that the body lacks

  void operator()(const PointTerm<L>& term) {
    if (static_cast<std::size_t>(term.site) >= sites.size()) {
      misplaced = true;
      return;
    }
    sites[term.site].information += term.information;
    sites[term.site].gradient += term.gradient;
  }
  void operator()(const SurfaceTerm<L>& term) {
    if (static_cast<std::size_t>(term.capsule) >= capsules.size()) {
      misplaced = true;
      return;
    }
    const auto add = [&](int site, const L& share) {
      const Vec3<L> weighted = (share * term.weight) * term.normal;
      (*this)(PointTerm<L>{site, Sym3<L>::outer(weighted, term.normal), -term.gap * weighted});
    };
    add(capsules[term.capsule].start, L(1) - term.along);
    add(capsules[term.capsule].end, term.along);
  }
  void operator()(const TurnTerm<L>& term) {
    if (static_cast<std::size_t>(term.part) >= turns.size()) {
      misplaced = true;
      return;
    }
    turns[term.part].information += term.information;
    turns[term.part].gradient += term.gradient;
  }
};

/// One placed pose per lane. The skeleton must outlive it.
template <class L>
class Probe {
 public:
  using S = ScalarOf<L>;

  Probe(const Skeleton<S>& skeleton, const Pose<L>& pose) : skeleton_(&skeleton) {
    kinematics_.place(skeleton, pose);
    association_.prepare(skeleton);
  }

  [[nodiscard]] PlacedPose<L> placed() const { return kinematics_.placed(*skeleton_); }

  /// The log-likelihood that the sampling proposals see: association, then every part.
  template <ScoresPartsOfPose<S> Scorer>
  L score(const Scorer& scorer) {
    const PlacedPose<L> pose = placed();
    const auto& associated = association_(scorer, pose);
    L sum = 0;
    for (int i = 0; i < skeleton_->part_count(); ++i) sum += associated(pose.part(i));
    return sum;
  }

  /// The cost that `GaussNewton` sees. Leaves its model in `terms`.
  template <ResidualScorer<L> Scorer>
  L linearise(const Scorer& scorer, const Stage<S>& stage = {}) {
    terms.capsules = skeleton_->capsules;
    terms.sites.assign(skeleton_->site_count(), {});
    terms.turns.assign(skeleton_->part_count(), {});
    return scorer.linearise(placed(), stage, terms);
  }

  TermSums<L> terms;

 private:
  const Skeleton<S>* skeleton_;
  Kinematics<L> kinematics_;
  LaneAssociation<L> association_;
};

}  // namespace hypersample
