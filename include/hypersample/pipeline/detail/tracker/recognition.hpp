// Decides whether somebody whom a starter has found is the subject that the tracker lost.
#pragma once

#include <algorithm>
#include <cstdint>

#include "hypersample/likelihood/residuals.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/multiview/identity.hpp"
#include "hypersample/multiview/triangulation.hpp"

namespace hypersample {

/// Where each landmark's own terms put it, whatever the body: NaN if they give no depth, or are
/// faint beside the others'.
template <class S, int Landmarks>
class FreeLandmarks {
 public:
  void reserve(const Skeleton<S>& skeleton) {
    points_.resize(skeleton.landmark_count());
    weights_.assign(skeleton.landmark_count(), 0);
  }

  template <class Scorer>
  [[gnu::noinline]] LandmarkCloud<S> find(const Scorer& scorer, const PlacedPose<S>& pose) {
    constexpr S worst_condition = 200;  // two views 12 degrees apart
    const auto& landmarks = pose.skeleton->landmarks;
    reserve(*pose.skeleton);
    auto sink = [&]<class Term>(const Term& term) {
      if constexpr (std::same_as<Term, PointTerm<S>>) {
        const auto k = static_cast<int>(std::ranges::find(landmarks, term.site, &Landmark::site) -
                                        landmarks.begin());
        const Sym3<S> covariance = Ldl3<S>(term.information).inverse();
        const S weight = trace(term.information);
        if (k == points_.size() || !(trace(covariance) * weight < worst_condition)) return;
        points_[k] = to_eigen(pose.landmark(k) - covariance * term.gradient);
        weights_[k] = weight;
      }
    };
    scorer.linearise(pose, Stage<S>{3, false}, sink);
    const S faint = S(faint_share) * std::ranges::max(weights_);
    for (int k = 0; k < points_.size(); ++k) {
      if (!(weights_[k] > faint)) points_[k] = unknown_point<S>();
    }
    return {points_};
  }

 private:
  Storage<Eigen::Vector3<S>, Landmarks> points_;
  Storage<S, Landmarks> weights_;
};

enum class Verdict : std::uint8_t { subject, stranger, open };

template <class S, int Landmarks>
class Recognition {
 public:
  /// Whoever is found next is somebody new.
  void reset(const Skeleton<S>& skeleton) {
    waited_ = 0;
    build_.reset(skeleton);
  }

  /// `pose` is the subject's body, fitted to somebody whose landmarks are `seen`, `interval` after
  /// the last frame.
  [[gnu::noinline]] Verdict operator()(const Whereabouts<S>& subject, const LandmarkCloud<S>& seen,
                                       const PlacedPose<S>& pose, double time, double interval) {
    const Skeleton<S>& skeleton = *pose.skeleton;
    Vec3<S> place;
    for (int k = 0; k < skeleton.landmark_count(); ++k) place += pose.landmark(k);
    place = (1 / static_cast<S>(skeleton.landmark_count())) * place;
    if (time > time_ + probation || norm(place - place_) > skeleton.scale) reset(skeleton);
    // Only where they first appear tells: in time, anybody could have come from anywhere.
    if (waited_ == 0) by_place_ = subject.odds(place, time, skeleton.scale);
    place_ = place;
    time_ = time;
    waited_ += interval;

    build_.add(skeleton, seen);
    // One view measures no bone, and gets the benefit of the doubt.
    const double odds = by_place_ + build_.odds(skeleton, subject.frames).value_or(1);
    // Between frames so far apart nobody can be followed, to measure them or to pass them over.
    if (interval > probation) return odds > -clear_odds ? Verdict::subject : Verdict::open;
    if (odds > (waited_ < probation ? clear_odds : 0)) return Verdict::subject;
    if (waited_ < (odds < -clear_odds ? probation : longest_doubt)) return Verdict::open;
    reset(skeleton);
    return Verdict::stranger;
  }

 private:
  static constexpr double probation = 0.2, longest_doubt = 1;  // seconds

  Build<S, Landmarks> build_;
  Vec3<S> place_;
  double time_ = 0, waited_ = 0, by_place_ = 0;
};

}  // namespace hypersample
