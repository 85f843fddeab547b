// The prior terms of the joint solve: the body's own, and the prediction from the last frame.
#pragma once

#include "hypersample/solver/tree_solver.hpp"

namespace hypersample {

/// A quadratic model of a prior's cost, and that cost.
template <class L>
struct PriorTerm {
  Quadratic<L> quadratic;
  L cost{};
};

/// A joint's Gaussian prior and soft limits.
template <class S>
class PostureTerm {
 public:
  static constexpr S limit_deviation = S(0.07);  ///< rad

  PostureTerm() = default;
  PostureTerm(const JointPrior<S>& prior, S weight)
      : mean_(prior.mean),
        information_(weight * Ldl3<S>(prior.covariance).inverse()),
        lower_(prior.lower),
        upper_(prior.upper) {}

  template <class L>
  [[nodiscard]] Vec3<L> offset(const Quat<L>& rotation) const {
    return local(cast<L>(mean_), rotation);
  }

  template <class L>
  PriorTerm<L> operator()(const Quat<L>& rotation) const {
    return at_offset(offset(rotation));
  }

  template <class L>
  [[nodiscard]] PriorTerm<L> at_offset(const Vec3<L>& e) const {
    constexpr S stiffness = 1 / square(limit_deviation);
    const Vec3<L> excess =
        e - Vec3<L>{clamp(e.x, lower_.x, upper_.x), clamp(e.y, lower_.y, upper_.y),
                    clamp(e.z, lower_.z, upper_.z)};
    const auto active = [](const L& x) { return select(x == L(0), L(0), L(stiffness)); };
    Sym3<L> information = cast<L>(information_);
    const Vec3<L> pull = information * e;
    information.xx += active(excess.x);
    information.yy += active(excess.y);
    information.zz += active(excess.z);
    const Mat3<L> back = transposed(chart_jacobian(e));
    return {{congruence(back, information), back * (pull + L(stiffness) * excess)},
            S(0.5) * (dot(e, pull) + stiffness * dot(excess, excess))};
  }

 private:
  Quat<S> mean_;
  Sym3<S> information_;
  Vec3<S> lower_, upper_;
};

template <class L>
struct PredictionTerm {
  Quadratic<L> quadratic;
  L squared{};  ///< the offset's length in deviations, of which the loss gives the cost
};

/// Student's t around a prediction, so that a sudden stop or start is followed at once. `offset`
/// is the state minus the prediction.
template <class L>
PredictionTerm<L> prediction_term(const Vec3<L>& offset, const Sym3<L>& information,
                                  const StudentLoss<ScalarOf<L>, 3>& loss) {
  const Vec3<L> pull = information * offset;
  const L squared = dot(offset, pull);
  const L weight = loss.weight(squared);
  return {{weight * information, weight * pull}, squared};
}

}  // namespace hypersample
