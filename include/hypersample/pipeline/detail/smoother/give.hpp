// How well a take's views agree on each landmark, and how much further than that the rigid body
// misses it: a shrugged shoulder, a knee that glides, a leg longer than the other, a mouse's back.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/math/detail/quantile.hpp"
#include "hypersample/pipeline/detail/smoother/frame_evidence.hpp"

namespace hypersample {

/// The default takes the likelihood at its word, and the body as rigid.
template <class S>
struct Give {
  S noise = 1;               ///< the observations' variance, as a share of the assumed one
  std::vector<S> variances;  ///< m^2 per axis, by site: of its offset from the rigid body

  [[nodiscard]] bool any() const {
    return std::ranges::any_of(variances, [](S variance) { return variance > 0; });
  }

  /// How many times more than assumed the observations count against the priors. Never less: the
  /// assumed noise is robust to a worse detector as it is.
  [[nodiscard]] S trust() const { return clamp(1 / noise, S(1), S(100)); }

  /// What the terms on a site say of its place on the rigid body.
  [[nodiscard]] Quadratic<S> softened(int site, const Quadratic<S>& term) const {
    const Sym3<S> information = trust() * term.information;
    if (variances[site] == 0) return {information, trust() * term.gradient};
    const Sym3<S> share = Ldl3<S>(Sym3<S>::isotropic(1) + variances[site] * information).inverse();
    return {Sym3<S>::upper(share.full() * information.full()), share * (trust() * term.gradient)};
  }
};

/// A placed pose whose landmarks can be moved off it.
template <class S>
class LoosePose {
 public:
  void place(const Skeleton<S>& skeleton, const Pose<S>& pose) {
    rigid_ = kinematics_.place(skeleton, pose);
    sites_.assign(rigid_.sites.begin(), rigid_.sites.end());
  }
  [[nodiscard]] PlacedPose<S> placed() const { return {rigid_.skeleton, rigid_.frames, sites_}; }

  [[nodiscard]] Vec3<S> offset(int k) const { return sites_[site(k)] - rigid_.landmark(k); }
  void set_offset(int k, const Vec3<S>& offset) { sites_[site(k)] = rigid_.landmark(k) + offset; }

  void linearise(const FrameEvidence<S>& evidence, S widening) {
    unused_.begin(placed());
    terms_.assign(sites_.size(), {});
    evidence.linearise(placed(), {widening, false}, {&unused_, terms_});
  }
  [[nodiscard]] const Quadratic<S>& term(int k) const { return terms_[site(k)]; }

 private:
  [[nodiscard]] int site(int k) const { return rigid_.skeleton->landmarks[k].site; }

  Kinematics<S> kinematics_;
  PlacedPose<S> rigid_;
  std::vector<Vec3<S>> sites_;
  std::vector<Quadratic<S>> terms_;  // per site
  TreeSolver<S> unused_;
};

/// Compares tracked poses with where each frame's own views put the landmarks.
template <class S>
class GiveMeter {
 public:
  explicit GiveMeter(const Skeleton<S>& skeleton)
      : skeleton_(&skeleton), samples_(skeleton.landmarks.size()) {}

  void add(Estimate<S> estimate, const FrameEvidence<S>& evidence) {
    const auto has_depth = [](const JointEvidence<S>& joint) { return joint.views > 1; };
    if (std::ranges::none_of(estimate.evidence, has_depth)) return;
    pose_.place(*skeleton_, estimate.pose);
    for (const S widening : {S(2), S(1), S(1)}) {
      pose_.linearise(evidence, widening);
      for (int k = 0; k < std::ssize(samples_); ++k) {
        if (!has_depth(estimate.evidence[k])) continue;
        const auto& [information, gradient] = pose_.term(k);
        const Sym3<S> damping = Sym3<S>::isotropic(S(1e-4) * trace(information) + S(1e-6));
        pose_.set_offset(k, pose_.offset(k) - Ldl3<S>(information + damping).inverse() * gradient);
      }
    }
    evidence.judge(judge_, pose_.placed(), {}, estimate);
    for (int k = 0; k < std::ssize(samples_); ++k) {
      const JointEvidence<S>& joint = estimate.evidence[k];
      if (!has_depth(joint)) continue;
      const Sym3<S>& information = pose_.term(k).information;
      const Vec3<S> offset = pose_.offset(k);
      const auto freedom = static_cast<S>(2 * joint.views - 3);
      // The median of chi-squared, after Wilson and Hilferty.
      const S usual = freedom * std::pow(1 - 2 / (9 * freedom), S(3));
      samples_[k].push_back({square(joint.residual) * trace(information) / (2 * usual),
                             dot(offset, information * offset), dot(offset, offset)});
    }
  }

  [[nodiscard]] Give<S> result() const {
    Give<S> give{1, std::vector<S>(skeleton_->sites.size())};
    std::vector<Sample> all;
    for (const auto& own : samples_) all.insert(all.end(), own.begin(), own.end());
    if (all.size() < 3 * least_frames) return give;
    give.noise = max(quantile(all, &Sample::noise, 0.5), least_noise);
    for (std::size_t k = 0; k < samples_.size(); ++k) {
      const std::vector<Sample>& own = samples_[k];
      if (own.size() < least_frames) continue;
      constexpr S usual = S(4.1);  // the upper quartile of chi-squared in three dimensions
      const S noise = max(quantile(own, &Sample::noise, 0.5), give.noise);
      const S explained = clear * noise * usual / quantile(own, &Sample::misfit, 0.75);
      if (explained < 1) {
        give.variances[skeleton_->landmarks[k].site] =
            (1 - explained) * quantile(own, &Sample::squared, 0.75) / usual;
      }
    }
    return give;
  }

 private:
  static constexpr std::size_t least_frames = 10;
  /// A misfit counts from this many times the noise's variance. The errors that a detector's views
  /// share, which no residual shows, are as large as its others or larger.
  static constexpr S clear = 8;
  static constexpr S least_noise = S(1e-4);  // below it, rounding decides

  struct Sample {
    S noise = 0;    // as in `Give`
    S misfit = 0;   // the squared offset from the body, in assumed deviations
    S squared = 0;  // and in metres
  };

  static S quantile(const std::vector<Sample>& samples, S Sample::* value, double share) {
    std::vector<S> values;
    for (const Sample& sample : samples) {
      if (std::isfinite(sample.*value)) values.push_back(sample.*value);
    }
    return values.empty() ? 1 : hs::quantile(values, share);
  }

  const Skeleton<S>* skeleton_;
  std::vector<std::vector<Sample>> samples_;  // per landmark
  LoosePose<S> pose_;
  Judge<S> judge_;
};

}  // namespace hypersample
