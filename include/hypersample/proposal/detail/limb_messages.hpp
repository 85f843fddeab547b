// Gaussian messages between connected parts, whose rotations are relative to the root (Daubney et
// al., section 5.2). The limb conditional says child = parent * r, with r drawn from the child's
// joint prior.
#pragma once

#include "hypersample/body/prior.hpp"
#include "hypersample/density/detail/unscented.hpp"

namespace hypersample {

template <class S>
using RotationGaussian = Gaussian<RotationSpace<S>>;

namespace detail {

/// The Gaussian of `combine(sender, r)`: each argument's spread is carried through with the other
/// at its mean, and the two results are convolved.
template <class S, class Combine>
RotationGaussian<S> through_conditional(const RotationGaussian<S>& sender,
                                        const JointPrior<S>& joint, Combine combine) {
  const RotationGaussian<S> conditional{joint.mean, to_eigen(joint.covariance)};
  RotationGaussian<S> message =
      unscented_transform(sender, [&](const Quat<S>& q) { return combine(q, joint.mean); });
  message.covariance += unscented_transform(conditional, [&](const Quat<S>& r) {
                          return combine(sender.mean, r);
                        }).covariance;
  return message;
}

}  // namespace detail

/// Equation 18, widened by the parent's own spread.
template <class S>
RotationGaussian<S> message_to_child(const RotationGaussian<S>& parent,
                                     const JointPrior<S>& joint) {
  return detail::through_conditional(parent, joint,
                                     [](const Quat<S>& q, const Quat<S>& r) { return q * r; });
}

/// Equations 21 and 22. Going up the tree undoes the joint's turn, so the conditional's mean is
/// inverted; equation 21 as printed leaves that out.
template <class S>
RotationGaussian<S> message_to_parent(const RotationGaussian<S>& child,
                                      const JointPrior<S>& joint) {
  return detail::through_conditional(
      child, joint, [](const Quat<S>& q, const Quat<S>& r) { return q * inverse(r); });
}

}  // namespace hypersample
