// Hyper-samples of a skeleton, and the poses that they stand for.
#pragma once

#include <concepts>
#include <type_traits>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/density/detail/as_gaussians.hpp"
#include "hypersample/density/dirac.hpp"
#include "hypersample/density/hyper_sample.hpp"

namespace hypersample {

/// A root that the proposal may move, and so has densities of its own.
template <class S, template <class> class Density>
struct FreeRoot {
  Density<EuclideanSpace<S, 3>> position;
  Density<RotationSpace<S>> rotation;
};

/// Parts are rotations relative to their parents. The root is Gaussian, unless they are points.
template <class S, BodySize Size = BodySize{}, class Density = Gaussian<RotationSpace<S>>>
using JointSample =
    HyperSample<std::conditional_t<PointMass<Density>, FreeRoot<S, Dirac>, FreeRoot<S, Gaussian>>,
                Density, Size.joints()>;

/// The paper's own: the root is a point, and parts are rotations relative to it.
template <class S, BodySize Size, class Density>
using RootedSample = HyperSample<RootPose<S>, Density, Size.joints()>;

template <class Sample>
concept HasFreeRoot = requires(const Sample& sample) { sample.root.position.moments(); };

template <class Sample>
concept HasGaussianJoints =
    HasFreeRoot<Sample> &&
    std::same_as<typename Sample::Density, Gaussian<RotationSpace<typename Sample::Scalar>>>;

/// The density of a part's rotation, where the root's is of the same type; part 0 is the root.
template <class Sample>
auto& rotation_of(Sample& sample, int part) {
  return part == 0 ? sample.root.rotation : sample.parts[part - 1];
}

template <HasFreeRoot Sample>
Quat<typename Sample::Scalar> centre_of(const Sample& sample, int part) {
  return part == 0 ? sample.root.rotation.centre() : sample.parts[part - 1].centre();
}

/// Carries the densities of a skeleton's parts from their parents' axes to the root's.
/// `gaussian_of(part)` is a reference to one.
template <class S, class GaussianOf>
void make_relative_to_root(const Skeleton<S>& skeleton, GaussianOf gaussian_of) {
  for (int part = 1; part < skeleton.part_count(); ++part) {
    if (skeleton.parts[part].parent == 0) continue;
    const Gaussian<RotationSpace<S>>& parent = gaussian_of(skeleton.parts[part].parent);
    Gaussian<RotationSpace<S>>& own = gaussian_of(part);
    own.covariance += to_eigen(congruence(inverse(own.mean).matrix(), to_sym(parent.covariance)));
    own.mean = parent.mean * own.mean;
  }
}

/// Puts `sample` at `pose`, with a deviation in metres and each part's `covariance_of(part)`.
template <class S, int Parts, HasFreeRoot Sample, std::invocable<int> CovarianceOf>
void write_pose(const Pose<S, Parts>& pose, S position_deviation, CovarianceOf covariance_of,
                Sample& sample) {
  auto& [position, rotation] = sample.root;
  position = position.from(
      {to_eigen(pose.position), to_eigen(Sym3<S>::isotropic(square(position_deviation)))});
  rotation = rotation.from({pose.rotations[0], to_eigen(covariance_of(0))});
  sample.parts.resize(pose.rotations.size() - 1);
  for (int i = 1; i < pose.rotations.size(); ++i) {
    sample.parts[i - 1] = Sample::Density::from({pose.rotations[i], to_eigen(covariance_of(i))});
  }
}

/// The same, with one deviation in radians for every part.
template <class S, int Parts, HasFreeRoot Sample>
void write_pose(const Pose<S, Parts>& pose, S position_deviation, S rotation_deviation,
                Sample& sample) {
  const auto covariance = [&](int /*part*/) {
    return Sym3<S>::isotropic(square(rotation_deviation));
  };
  write_pose(pose, position_deviation, covariance, sample);
}

/// Writes the centres of a sample's densities into `pose`.
template <HasFreeRoot Sample, class ThePose>
void read_pose(const Sample& sample, ThePose& pose) {
  pose.position = from_eigen(sample.root.position.centre());
  pose.rotations.resize(sample.parts.size() + 1);
  for (int i = 0; i < pose.rotations.size(); ++i) pose.rotations[i] = centre_of(sample, i);
}

/// The same for either kind of sample.
template <class S, class Sample, class ThePose>
void read_pose(const Skeleton<S>& skeleton, const Sample& sample, ThePose& pose) {
  if constexpr (HasFreeRoot<Sample>) {
    read_pose(sample, pose);
  } else {
    pose.position = sample.root.position;
    pose.rotations.assign(skeleton.part_count(), sample.root.rotation);
    for (int i = 1; i < skeleton.part_count(); ++i) {
      const int parent = skeleton.parts[i].parent;
      const Quat<S> own = sample.parts[i - 1].centre();
      pose.rotations[i] = parent == 0 ? own : inverse(sample.parts[parent - 1].centre()) * own;
    }
  }
}

/// Copies one `JointSample` into another of another density: see `leading_gaussian`.
template <HasFreeRoot From, HasFreeRoot To>
void convert_sample(const From& from, To& to) {
  to.root.position = to.root.position.from(from.root.position.moments());
  to.root.rotation = to.root.rotation.from(from.root.rotation.moments());
  to.parts.resize(from.parts.size());
  for (int i = 0; i < to.parts.size(); ++i) {
    to.parts[i] = To::Density::from(leading_gaussian(from.parts[i]));
  }
  to.log_weight = from.log_weight;
}

}  // namespace hypersample
