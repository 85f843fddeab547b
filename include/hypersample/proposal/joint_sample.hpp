// The default tracker's hyper-sample: a Gaussian for the root and for every joint.
#pragma once

#include <concepts>

#include "hypersample/body/kinematics.hpp"
#include "hypersample/density/gaussian.hpp"
#include "hypersample/density/hyper_sample.hpp"

namespace hypersample {

/// A root that the proposal may move, and so has a covariance of its own.
template <class S>
struct GaussianRoot {
  Gaussian<EuclideanSpace<S, 3>> position;
  Gaussian<RotationSpace<S>> rotation;
};

/// Parts are rotations relative to their parents.
template <class S, BodySize Size = BodySize{}>
using JointSample = HyperSample<GaussianRoot<S>, Gaussian<RotationSpace<S>>, Size.joints()>;

template <class Sample>
concept HasGaussianJoints =
    std::same_as<typename Sample::Root, GaussianRoot<typename Sample::Scalar>> &&
    std::same_as<typename Sample::Density, Gaussian<RotationSpace<typename Sample::Scalar>>>;

/// The density of a part's rotation; part 0 is the root.
template <class Sample>
auto& rotation_of(Sample& sample, int part) {
  return part == 0 ? sample.root.rotation : sample.parts[part - 1];
}

/// Puts `sample` at `pose`, with these deviations in metres and radians.
template <class S, int Parts, HasGaussianJoints Sample>
void write_pose(const Pose<S, Parts>& pose, S position_deviation, S rotation_deviation,
                Sample& sample) {
  sample.root.position = {to_eigen(pose.position),
                          to_eigen(Sym3<S>::isotropic(square(position_deviation)))};
  sample.parts.resize(pose.rotations.size() - 1);
  for (int i = 0; i < pose.rotations.size(); ++i) {
    rotation_of(sample, i) = {pose.rotations[i],
                              to_eigen(Sym3<S>::isotropic(square(rotation_deviation)))};
  }
}

/// Writes a sample's means into `pose`.
template <HasGaussianJoints Sample, class ThePose>
void read_pose(const Sample& sample, ThePose& pose) {
  pose.position = from_eigen(sample.root.position.mean);
  pose.rotations.resize(sample.parts.size() + 1);
  for (int i = 0; i < pose.rotations.size(); ++i) pose.rotations[i] = rotation_of(sample, i).mean;
}

}  // namespace hypersample
