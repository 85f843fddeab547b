// The laws of a likelihood, for testing a type of your own.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "hypersample/likelihood/detail/probe.hpp"

namespace hypersample {

/// Each is relative to the size of what is compared.
struct LawTolerances {
  double lanes = 1e-3;     ///< between lanes and scalars
  double gradient = 0.02;  ///< between the terms and finite differences of the cost
};

namespace detail {

inline constexpr int law_poses = 8;

template <class S>
bool values_agree(S a, S b, double tolerance) {
  return a == b || abs(a - b) <= static_cast<S>(tolerance) * (1 + min(abs(a), abs(b)));
}

/// Whether one lane of `terms` is `expected`.
template <class L, class S>
bool terms_agree(const TermSums<L>& terms, int lane, const TermSums<S>& expected,
                 double tolerance) {
  Vec2<S> gap;
  Vec2<S> size;
  for (std::size_t site = 0; site < terms.sites.size(); ++site) {
    const PointTerm<L>& a = terms.sites[site];
    const PointTerm<S>& b = expected.sites[site];
    gap = gap + Vec2<S>{norm(extract(a.gradient, lane) - b.gradient),
                        to_eigen(extract(a.information, lane) - b.information).norm()};
    size = size + Vec2<S>{norm(b.gradient), to_eigen(b.information).norm()};
  }
  return gap.x <= static_cast<S>(tolerance) * size.x && gap.y <= static_cast<S>(tolerance) * size.y;
}

template <class S>
Error check_terms(const TermSums<S>& terms) {
  if (terms.misplaced) return {"a term names a site, capsule or part that the body lacks"};
  for (int site = 0; site < std::ssize(terms.sites); ++site) {
    const auto gradient = cast<double>(terms.sites[site].gradient);
    const auto information = cast<double>(terms.sites[site].information);
    const double size = to_eigen(information).norm();
    if (!std::isfinite(size + norm(gradient))) return {"a term is not finite", site};
    if (size == 0 && norm(gradient) > 0) return {"a gradient comes without information", site};
    // Sylvester's criterion, with room for rounding.
    const Mat3<double> m = (information + Sym3<double>::isotropic(1e-4 * size)).full();
    if (m.x.x < 0 || cross(m.x, m.y).z < 0 || dot(cross(m.x, m.y), m.z) < 0) {
      return {"a term's information is negative in some direction", site};
    }
  }
  return {};
}

/// Over every coordinate of the pose. No one step suits both a sharp cost and a rounded one, so
/// each coordinate takes the best of several.
template <class Scorer, class S>
double gradient_error(const Scorer& scorer, const Skeleton<S>& skeleton, const Pose<S>& pose) {
  Probe<S> centre(skeleton, pose);
  centre.linearise(scorer);
  const auto moved = [&](int coordinate, S step) {
    Pose<S> own = pose;
    const auto change = from_eigen(step * Eigen::Vector3<S>::Unit(coordinate % 3));
    if (const int part = coordinate / 3; part < skeleton.part_count()) {
      own.rotations[part] = retract(own.rotations[part], change);
    } else {
      own.position += change;
    }
    return Probe<S>(skeleton, own);
  };
  double error = 0;
  double size = std::numeric_limits<double>::min();
  for (int coordinate = 0; coordinate < 3 * skeleton.part_count() + 3; ++coordinate) {
    S least = std::numeric_limits<S>::infinity();
    S slope = 0;
    for (const S step : {S(2e-5), S(2e-4), S(2e-3)}) {
      Probe<S> ahead = moved(coordinate, step);
      Probe<S> behind = moved(coordinate, -step);
      slope = 0;
      for (int site = 0; site < skeleton.site_count(); ++site) {
        const Vec3<S> move = ahead.placed().sites[site] - behind.placed().sites[site];
        slope += dot(centre.terms.sites[site].gradient, move) / (2 * step);
      }
      for (int part = 0; part < skeleton.part_count(); ++part) {
        const Mat3<S>& to = ahead.placed().frames[part].axes;
        const Mat3<S>& from = behind.placed().frames[part].axes;
        const Vec3<S> turn = cross(from.x, to.x) + cross(from.y, to.y) + cross(from.z, to.z);
        slope += dot(centre.terms.turns[part].gradient, turn) / (4 * step);
      }
      const S difference = (ahead.linearise(scorer) - behind.linearise(scorer)) / (2 * step);
      least = min(abs(difference - slope), least);
    }
    error += square(static_cast<double>(least));
    size += square(static_cast<double>(slope));
  }
  return std::sqrt(error / size);
}

/// `bind()` gives the frame's scorer afresh.
template <class L, class Bind, class S>
Error check_part_laws(Bind bind, const Skeleton<S>& skeleton, const Pose<S>& pose,
                      const Pose<S>& distant, const LawTolerances& tolerances) {
  const auto score = [&](const auto& scorer, const Pose<S>& at) {
    return Probe<S>(skeleton, at).score(scorer);
  };
  const auto scorer = bind();
  const S expected = score(scorer, pose);
  if (!std::isfinite(expected)) return {"the score is not finite"};
  if (!(score(scorer, distant) < std::numeric_limits<S>::infinity())) {
    return {"the score of a distant pose is NaN or infinitely good"};
  }
  if (score(scorer, pose) != expected) return {"a score depends on earlier calls"};
  for (int first = 0; first < law_poses; first += lane_count<L>) {
    const L scores = Probe<L>(skeleton, poses_near<L>(skeleton, pose, first)).score(scorer);
    for (int lane = 0; lane < lane_count<L>; ++lane) {
      const S alone = score(scorer, poses_near<S>(skeleton, pose, first + lane));
      if (std::isnan(alone)) return {"the score of a nearby pose is NaN"};
      if (!values_agree(get_lane(scores, lane), alone, tolerances.lanes)) {
        return {"scores on lanes are not those on scalars"};
      }
    }
  }
  return score(bind(), pose) == expected ? Error{} : Error{"a score depends on earlier frames"};
}

template <class L, class Bind, class S>
Error check_residual_laws(Bind bind, const Skeleton<S>& skeleton, const Pose<S>& pose,
                          const Pose<S>& distant, const LawTolerances& tolerances) {
  const auto scorer = bind();
  Probe<S> first_call(skeleton, pose);
  const S expected = first_call.linearise(scorer);
  for (const Pose<S>& at : {pose, distant, poses_near<S>(skeleton, pose, 0)}) {
    for (const S widening : {S(1), S(8)}) {
      Probe<S> probe(skeleton, at);
      if (!std::isfinite(probe.linearise(scorer, {widening}))) return {"the cost is not finite"};
      if (const Error error = check_terms(probe.terms)) return error;
    }
  }
  Probe<S> again(skeleton, pose);
  const auto repeats = [&](const auto& own) {
    return again.linearise(own) == expected && terms_agree(again.terms, 0, first_call.terms, 0);
  };
  if (!repeats(scorer)) return {"the residuals depend on earlier calls"};
  again.linearise(scorer, {.needs_cost = false});
  if (!terms_agree(again.terms, 0, first_call.terms, tolerances.lanes)) {
    return {"the terms change when the cost is not needed"};
  }
  for (int first = 0; first < law_poses; first += lane_count<L>) {
    Probe<L> together(skeleton, poses_near<L>(skeleton, pose, first));
    const L costs = together.linearise(scorer);
    for (int lane = 0; lane < lane_count<L>; ++lane) {
      Probe<S> alone(skeleton, poses_near<S>(skeleton, pose, first + lane));
      if (!values_agree(get_lane(costs, lane), alone.linearise(scorer), tolerances.lanes) ||
          !terms_agree(together.terms, lane, alone.terms, tolerances.lanes)) {
        return {"residuals on lanes are not those on scalars"};
      }
    }
  }
  if (!(gradient_error(scorer, skeleton, poses_near<S>(skeleton, pose, 0)) <=
        tolerances.gradient)) {
    return {"the terms' gradient is not the cost's"};
  }
  return repeats(bind()) ? Error{} : Error{"the residuals depend on earlier frames"};
}

}  // namespace detail

/// Checks what the proposals rely on, for part scores, residuals or both, and names the first law
/// that is broken; an index is a site. `pose` should roughly explain `observation`.
template <class Likelihood, class Observation, class TheBody, class S, int Parts>
Error check_likelihood_laws(Likelihood given, const Observation& observation, const TheBody& body,
                            const Pose<S, Parts>& pose, const LawTolerances& tolerances = {}) {
  auto&& likelihood = on_scalar<S>(given);
  const Skeleton<S> skeleton = body.skeleton();
  if (const Error error = validate(likelihood)) return error;
  if (const Error error = check_body(likelihood, skeleton)) return error;
  if (const Error error = check_frame(likelihood, observation)) return error;
  if (pose.rotations.size() != skeleton.part_count()) return {"the pose is not of this body"};
  Pose<S> own{pose.position, {}};
  for (const Quat<S>& rotation : pose.rotations) own.rotations.push_back(rotation);
  Pose<S> distant = own;  // far enough to be behind some camera
  distant.position += skeleton.scale * Vec3<S>{30, 20, 40};

  const Probe<S> hint(skeleton, own);
  const auto bind = [&] { return bind_frame(likelihood, observation, hint.placed()); };
  using Scorer = decltype(bind());
  using L = NativeLanes<S>;
  static_assert(ScoresPartsOfPose<Scorer, S> || ResidualScorer<Scorer, S>,
                "a scorer must score a placed part, or linearise a placed pose");
  Error error;
  if constexpr (ScoresPartsOfPose<Scorer, S>) {
    error = detail::check_part_laws<L>(bind, skeleton, own, distant, tolerances);
  }
  if constexpr (ResidualScorer<Scorer, S>) {
    using Widest = std::conditional_t<ResidualScorer<Scorer, L>, L, S>;
    if (!error)
      error = detail::check_residual_laws<Widest>(bind, skeleton, own, distant, tolerances);
  }
  return error;
}

}  // namespace hypersample
