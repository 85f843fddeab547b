// How far a pose can be trusted, from one frame's own evidence. A detector's errors last, so the
// solve over many frames is surer than it has a right to be; only the frame alone is believed.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "hypersample/math/detail/scratch.hpp"
#include "hypersample/pipeline/estimate.hpp"
#include "hypersample/solver/pose_priors.hpp"

namespace hypersample {

/// What a judgement needs to know beyond the frame. Lengths are metres on a body of scale 1.
template <class S>
struct Standards {
  S least_observed = S(0.25), least_explained = S(0.5);  ///< see `TrackerOptions`
  S noise_inflation = 1, bias = 0;                       ///< see `Tuning`
  /// Of a body's place along the line of sight, when nothing measures depth.
  S blind_depth = S(0.3);
  bool generic_bones = false;  ///< nothing has told the body's bone lengths, as with masks alone

  [[nodiscard]] bool explain(const Support<S>& support) const {
    return support.observed >= least_observed &&
           support.explained >= least_explained * support.observed;
  }

  /// The definition of `Status::tracked`: the pose explains the frame, and most joints are known to
  /// 10 cm on a person. Sixteen are enough, for a rig may be mostly fingers that no input shows.
  template <BodySize Size>
  [[nodiscard]] bool vouch_for(const Estimate<S, Size>& estimate, S scale) const {
    const Support<S>& support = estimate.support;
    // Two silhouettes of two legs cross in four places, and only a given start says which are real.
    if (generic_bones && support.outlined == support.observed && support.observed < 3) return false;
    const auto loose = [&](const auto& covariance) {
      return !(covariance.trace() < square(S(0.1) * scale));
    };
    const int joints = estimate.covariances.size();
    const auto known = joints - std::ranges::count_if(estimate.covariances, loose);
    return explain(support) && !estimate.assumes_depth && 2 * known >= std::min(joints, 32);
  }
};

template <class S, BodySize Size = BodySize{}>
class Judge {
 public:
  /// Sets the estimate's support and evidence, and adds to its covariances all that this frame
  /// leaves open. `pose` is the estimate's.
  template <class Scorer>
  void operator()(const Scorer& scorer, const PlacedPose<S>& pose, const Standards<S>& standards,
                  Estimate<S, Size>& estimate) {
    if constexpr (requires { requires Auditable<typename Scorer::Associated, S>; }) {
      judge(scorer.associate(pose), pose, standards, estimate);
    } else {
      judge(scorer, pose, standards, estimate);
    }
  }

 private:
  template <class Scorer>
  [[gnu::noinline]] void judge(const Scorer& scorer, const PlacedPose<S>& pose,
                               const Standards<S>& standards, Estimate<S, Size>& estimate) {
    auto&& work = work_.take();
    work.begin(pose, estimate);
    const Support<S>& fit = estimate.support = support(scorer, pose);
    if constexpr (Auditable<Scorer, S>) audit(scorer, pose, work);
    if constexpr (ResidualScorer<Scorer, S>) {
      const S misfit = fit.misfit > fit.observed ? fit.misfit / fit.observed : 1;
      work.trust = 1 / (standards.noise_inflation * square(misfit));
      linearise(scorer, pose, work);
      work.add_open_pose(pose, estimate);
      work.add_open_depth(standards.blind_depth * pose.skeleton->scale, estimate);
    }
    work.conclude(standards, pose.skeleton->scale, estimate);
  }

  struct Joint {
    Sym3<S> information;
    Vec3<S> dissent;  // the largest miss that noise cannot account for
    int agreeing = 0;
    S doubt = 0;
  };

  /// The sink of a scorer's terms and residuals.
  struct Work {
    void begin(const PlacedPose<S>& pose, Estimate<S, Size>& estimate) {
      skeleton = pose.skeleton;
      output = &estimate;
      tree.begin(pose);
      joints.assign(skeleton->landmark_count(), {});
      landmark_at.assign(skeleton->site_count(), -1);
      for (int k = 0; k < joints.size(); ++k) landmark_at[skeleton->landmarks[k].site] = k;
      information = {};
      assumed.reset();
      counts.clear();
      estimate.evidence.assign(joints.size(), {});
      estimate.misfits.clear();
      estimate.has_depth = true;
      estimate.assumes_depth = false;
    }

    void operator()(const PointTerm<S>& term) {
      tree(term.scaled(trust));
      if (!term.measured) return;
      information += term.information;
      if (const int k = landmark_at[term.site]; k >= 0) joints[k].information += term.information;
    }
    void operator()(const SurfaceTerm<S>& term) {
      tree(term.scaled(trust));
      information += Sym3<S>::outer(term.weight * term.normal, term.normal);
    }
    void operator()(const TurnTerm<S>& term) { tree(term.scaled(trust)); }

    void operator()(const Residual<S>& residual) {
      constexpr S wild = 12;  // squared deviations
      while (counts.size() <= residual.camera) {
        counts.push_back(0);
        output->misfits.push_back(0);
      }
      ++counts[residual.camera];
      output->misfits[residual.camera] += residual.pixels;
      if (residual.landmark < 0) return;
      const S squared = dot(residual.miss, residual.miss);
      ++output->evidence[residual.landmark].views;
      output->evidence[residual.landmark].residual += squared;
      Joint& joint = joints[residual.landmark];
      if (residual.precision * squared < wild) {
        ++joint.agreeing;
      } else if (squared > dot(joint.dissent, joint.dissent)) {
        joint.dissent = residual.miss;
      }
    }

    void operator()(const Doubt<S>& doubt) { joints[doubt.landmark].doubt = doubt.variance; }

    void operator()(const AssumedDepth<S>& depth) { assumed = depth; }

    /// The posterior of this frame's terms and the body's prior, with no prediction.
    [[gnu::flatten, gnu::noinline]] void add_open_pose(const PlacedPose<S>& pose,
                                                       Estimate<S, Size>& estimate) {
      tree.set_position_prior({Sym3<S>::isotropic(1 / square(skeleton->scale)), {}});
      tree.set_joint_prior(0, {Sym3<S>::isotropic(1), {}});
      for (int i = 1; i < pose.skeleton->part_count(); ++i) {
        tree.set_joint_prior(i, {Ldl3<S>(skeleton->parts[i].prior.covariance).inverse(), {}});
      }
      tree.eliminate();
      tree.spread([](int /*part*/, const Sym3<S>& /*covariance*/) {});
      for (int k = 0; k < joints.size(); ++k) {
        estimate.widen(k, tree.site_covariance(skeleton->landmarks[k].site));
      }
    }

    /// A lone view's size and foreshortening seem to give depth, but they rest on the body being
    /// exactly its model. Only joints whose own observations fix them, or two silhouettes, do.
    void add_open_depth(S blind_depth, Estimate<S, Size>& estimate) const {
      if (estimate.support.outlined >= 2 || 2 * estimate.support.ranged > 1) return;
      const auto inverse = [](const Sym3<S>& matrix) {
        return Ldl3<S>(matrix + Sym3<S>::isotropic(S(1e-5) * trace(matrix) + S(1e-6))).inverse();
      };
      S depth = 1 / square(blind_depth);
      const S metre = square(skeleton->scale);
      for (const Joint& joint : joints) {
        if (trace(joint.information) > 0) depth += 1 / trace(inverse(joint.information));
      }
      estimate.has_depth = depth > 10 / square(blind_depth);
      estimate.assumes_depth = assumed && !estimate.has_depth;
      const Sym3<S> along = inverse(information);
      for (int k = 0; k < joints.size(); ++k) {
        constexpr S blind_joint = S(0.08);  // metres: the same doubt, of one joint beside the rest
        if (assumed && estimate.assumes_depth) {
          estimate.widen(k, Sym3<S>::outer(assumed->deviation, assumed->deviation));
          continue;
        }
        estimate.widen(k, 1 / (depth * trace(along)) * along);
        if (!(trace(joints[k].information) > 0)) continue;
        const Sym3<S> own = inverse(joints[k].information);
        estimate.widen(k, square(blind_joint) * metre / (trace(own) + metre) * own);
      }
    }

    [[gnu::noinline]] void conclude(const Standards<S>& standards, S scale,
                                    Estimate<S, Size>& estimate) const {
      const S floor = square(standards.bias) / 3 + (standards.generic_bones ? square(S(0.009)) : 0);
      for (int k = 0; k < joints.size(); ++k) {
        JointEvidence<S>& evidence = estimate.evidence[k];
        evidence.residual = std::sqrt(evidence.residual / max(S(evidence.views), S(1)));
        // Two views can share a detector's guess at a hidden joint. Each further one makes that,
        // and so the dissenting view's being right, ten times less likely.
        const auto& [unused, dissent, agreeing, doubt] = joints[k];
        S chance = S(0.5) * min(square(scale) / dot(dissent, dissent), S(1));
        for (int view = 2; view < agreeing; ++view) chance /= 10;
        evidence.dissent = std::sqrt(chance * dot(dissent, dissent) + doubt);
        estimate.widen(k, Sym3<S>::outer(chance * dissent, dissent) +
                              Sym3<S>::isotropic(floor * square(scale) + doubt / 3));
        // If every solve failed, the pose is the prediction and nothing vouches for it.
        if (!std::isfinite(estimate.covariances[k].trace())) {
          assign(estimate.covariances[k], Sym3<S>::isotropic(square(scale)));
        }
      }
      for (int view = 0; view < counts.size(); ++view) {
        estimate.misfits[view] = counts[view] > 0 ? estimate.misfits[view] / S(counts[view])
                                                  : std::numeric_limits<S>::quiet_NaN();
      }
    }

    const Skeleton<S>* skeleton = nullptr;
    Estimate<S, Size>* output = nullptr;
    S trust = 1;
    std::optional<AssumedDepth<S>> assumed;
    TreeSolver<S, Size> tree;
    Sym3<S> information;  // of all terms, on a move of the whole body
    Storage<Joint, Size.landmarks> joints;
    Storage<int, Size.sites> landmark_at;
    Storage<int, Estimate<S, Size>::max_cameras> counts;
  };

  template <class Scorer>
  [[gnu::flatten, gnu::noinline]] static void audit(const Scorer& scorer, const PlacedPose<S>& pose,
                                                    Work& work) {
    scorer.audit(pose, work);
  }
  template <class Scorer>
  [[gnu::flatten, gnu::noinline]] static void linearise(const Scorer& scorer,
                                                        const PlacedPose<S>& pose, Work& work) {
    scorer.linearise(pose, Stage<S>{.needs_cost = false, .stride = 2}, work);
  }

  Scratch<Work> work_;
};

}  // namespace hypersample
