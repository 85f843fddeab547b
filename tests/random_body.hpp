// Random trees and poses for property tests.
#pragma once

#include <string>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/math/random.hpp"

namespace test {

inline hs::Quat<double> random_rotation(hs::Random& random, double largest_angle = 6.28) {
  const hs::Vec3<double> axis = normalised(random.normal3<double>());
  return hs::turn_about(axis, largest_angle * random.uniform<double>());
}

/// Positive definite, with eigenvalues around one.
inline hs::Sym3<double> random_matrix(hs::Random& random) {
  const hs::Mat3<double> root{random.normal3<double>(), random.normal3<double>(),
                              random.normal3<double>()};
  return congruence(root, hs::Sym3<double>::isotropic(0.3)) + hs::Sym3<double>::isotropic(0.2);
}

/// One to twelve parts, each with two sites and a capsule, which now and then is a sphere. The same
/// stream gives the same body on any scalar type. With `slides`, a third of the joints slide.
template <class S>
hs::Body<S> random_body(hs::Random random, bool slides = false) {
  const auto vector = [&](double size) { return hs::cast<S>(size * random.normal3<double>()); };
  hs::Body<S> body;
  const int parts = 1 + random.below(12);
  for (int part = 0; part < parts; ++part) {
    const hs::Name name(std::to_string(part));
    if (part > 0 && slides && random.below(3) == 0) {
      body.add_sliding_part(name, random.below(2 * part), S(0.25), {});
    } else if (part > 0) {
      body.add_part(name, random.below(2 * part));
    }
    const int start = body.add_site(part, vector(0.2), S(0.05));
    const int end = body.add_site(part, vector(0.2), S(0.08));
    body.add_capsule(start, random.below(4) == 0 ? start : end);
    body.add_landmark(name, end);
  }
  for (int count = 1 + random.below(20); count > 0; --count) {
    const int parameter = body.add_shape_parameter(S(0.02), true);
    for (int mode = 0; mode < 2; ++mode) {
      body.add_shape_mode({random.below(2 * parts), parameter, vector(1), vector(0.2).x});
    }
  }
  body.reshape([&](int k) { return vector(k == 0 ? 0.2 : 0.003).x; });
  return body;
}

inline hs::Pose<double> random_pose(int parts, hs::Random& random) {
  hs::Pose<double> pose{random.normal3<double>(), {}};
  for (int i = 0; i < parts; ++i) pose.rotations.push_back(random_rotation(random));
  return pose;
}

}  // namespace test
