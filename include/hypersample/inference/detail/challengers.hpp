// The other readings of a pose that evidence tends to leave open. Each changes a sample's
// rotations through `rotation(part)`, a reference to one relative to its parent.
#pragma once

#include <utility>

#include "hypersample/body/skeleton.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/math/random.hpp"

namespace hypersample {

/// A part that has a mirror image, if the body has any; else any but the root, which has no joint.
template <class S>
int random_limb_part(const Skeleton<S>& skeleton, Random& random) {
  int part = 0;
  for (int tries = 0; tries < 8 && skeleton.parts[part].mirror < 0; ++tries) {
    part = 1 + random.below(skeleton.part_count() - 1);
  }
  return part;
}

/// The part by which `part`'s limb hangs from the trunk.
template <class S>
int top_of_limb(const Skeleton<S>& skeleton, int part) {
  while (skeleton.parts[skeleton.parts[part].parent].mirror >= 0)
    part = skeleton.parts[part].parent;
  return part;
}

/// Calls `visit(part)` on `first` and all that hangs from it.
template <class S, class Visit>
void each_below(const Skeleton<S>& skeleton, int first, Visit visit) {
  for (int i = first; i < skeleton.part_count(); ++i) {
    int ancestor = i;
    while (ancestor > first) ancestor = skeleton.parts[ancestor].parent;
    if (ancestor == first) visit(i);
  }
}

/// Draws `first` and all below it afresh from the body's prior.
template <class S, class Rotation>
void redraw(const Skeleton<S>& skeleton, int first, Random& random, Rotation rotation) {
  each_below(skeleton, first, [&](int i) {
    const JointPrior<S>& prior = skeleton.parts[i].prior;
    rotation(i) = retract(prior.mean, Cholesky3<S>(prior.covariance).colour(random.normal3<S>()));
  });
}

/// Exchanges a limb with its mirror image. A solve cannot uncross limbs that it has taken to be
/// swapped in every view.
template <class S, class Rotation>
void exchange_sides(const Skeleton<S>& skeleton, int top, Rotation rotation) {
  each_below(skeleton, top, [&](int i) {
    if (const int mirror = skeleton.parts[i].mirror; mirror > 0) {
      std::swap(rotation(i), rotation(mirror));
    }
  });
}

/// The limb that looks the same along the unit vector `sight`: those of its bones, from the top
/// down, whose bit is set in `bones` point away from the viewer if they pointed towards them.
template <class S, class Rotation>
void reverse_depth(const Skeleton<S>& skeleton, int top, Vec3<S> sight, unsigned bones,
                   Rotation rotation) {
  Quat<S> above;  // in the world; all that follows is on the axes of the limb's parent
  for (int i = skeleton.parts[top].parent; i >= 0; i = skeleton.parts[i].parent) {
    above = rotation(i) * above;
  }
  sight = inverse(above) * sight;
  Quat<S> before;  // the last bone's rotation, before and after
  Quat<S> after;
  Vec3<S> last;  // and its direction after
  for (int i = top, parent = skeleton.parts[top].parent; i < skeleton.part_count(); ++i) {
    const Part<S>& part = skeleton.parts[i];
    if (part.parent != parent || part.tip < 0) continue;
    const Vec3<S> bone = normalised(skeleton.sites[part.tip].position);
    before = before * rotation(i);
    Vec3<S> target = before * bone;
    if ((bones & 1U) != 0) target -= 2 * dot(target, sight) * sight;
    if (parent == top) {  // a hinge bends in one plane, which the top bone's twist must carry there
      const auto across = [&](const Vec3<S>& v) { return v - dot(v, last) * last; };
      const Vec3<S> from = across(after * (rotation(i) * bone));
      const Vec3<S> to = across(target);
      after = turn_about(last, std::atan2(dot(last, cross(from, to)), dot(from, to))) * after;
      rotation(top) = after;
    }
    const Quat<S> carried = after * rotation(i);
    const Quat<S> turned = turn_between(carried * bone, target) * carried;
    rotation(i) = normalised(inverse(after) * turned);
    after = turned;
    last = target;
    parent = i;
    bones >>= 1U;
  }
}

}  // namespace hypersample
