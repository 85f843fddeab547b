// A body that is not a human, a motion for any body, and the simplest likelihood of either.
#pragma once

#include "hypersample/body/human.hpp"
#include "hypersample/body/kinematics.hpp"
#include "hypersample/likelihood/lambda.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "test.hpp"

namespace scene {

/// An observation: where the far end of every part is.
template <class S>
using Tips = std::vector<hs::Vec3<S>>;

template <class S>
Tips<S> tips(const hs::PlacedPose<S>& pose) {
  Tips<S> result;
  result.reserve(pose.frames.size());
  for (int i = 0; i < pose.skeleton->part_count(); ++i) result.push_back(pose.part(i).tip());
  return result;
}

template <class S>
auto tip_likelihood(S deviation) {
  return hs::LambdaLikelihood([deviation](const hs::PlacedPart<S>& part, const Tips<S>& seen) {
    return -hs::square(norm(part.tip() - seen[part.index]) / deviation) / 2;
  });
}

/// A root with two arms of two parts, one along x and one along z: not a human, and sized at run
/// time.
template <class S>
hs::Body<S> crane() {
  hs::Body<S> body;
  body.add_site(0, {0, S(0.3), 0});
  for (const hs::Vec3<S>& bone : {hs::Vec3<S>{S(0.4), 0, 0}, hs::Vec3<S>{0, 0, S(0.4)}}) {
    int site = body.add_site(0, bone);
    for (const char* name : {"Jib", "Hook"}) {
      const hs::Name full(name, bone.x > 0 ? "X" : "Z");
      site = body.add_site(body.add_part(full, site), bone);
      body.add_landmark(full, site);
    }
  }
  return body;
}

/// Every joint swings about its typical turn, while the root moves sideways.
template <class TheBody, class S = typename TheBody::Scalar>
auto swinging(const TheBody& body, double seconds) {
  const hs::Skeleton<S> skeleton = body.skeleton();
  auto pose = hs::Pose<S, TheBody::size.parts>::typical(skeleton);
  pose.position = {static_cast<S>(0.7 * seconds), S(0.95), 0};  // where `camera_ring` looks
  for (int part = 1; part < skeleton.part_count(); ++part) {
    const hs::Cholesky3<S> spread(skeleton.parts[part].prior.covariance);
    const auto phase = static_cast<S>((part % 3 - 1) * 0.6 * std::sin(3 * seconds));
    pose.rotations[part] = retract(pose.rotations[part], spread.colour({phase, 0, phase / 2}));
  }
  return pose;
}

}  // namespace scene
