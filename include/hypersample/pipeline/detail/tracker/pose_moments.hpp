// One pose, and its joints' covariances, from hyper-samples whose parts are relative to the root.
#pragma once

#include <span>

#include "hypersample/density/gaussian.hpp"
#include "hypersample/inference/detail/resampling.hpp"
#include "hypersample/pipeline/estimate.hpp"

namespace hypersample {

template <class S, BodySize Size>
class PoseMoments {
 public:
  /// Takes the moments of the samples, with their weights raised to the power `beta`.
  template <class Sample>
  void measure(std::span<const Sample> samples, S beta) {
    const Sample& best = samples[heaviest(samples)];
    MomentSum<EuclideanSpace<S, 3>> position(to_eigen(best.root.position));
    turns_.clear();
    turns_.push_back(TurnSum(best.root.rotation));
    for (const auto& part : best.parts) turns_.push_back(TurnSum(part.centre()));
    for (const Sample& sample : samples) {
      const S log_weight = beta * (sample.log_weight - best.log_weight);
      if (log_weight < negligible) continue;
      const S weight = std::exp(log_weight);
      position.add(to_eigen(sample.root.position), weight);
      turns_[0].add(sample.root.rotation, weight);
      for (int node = 0; node < sample.parts.size(); ++node) {
        turns_[node + 1].add(sample.parts[node].moments(), weight);
      }
    }
    position_ = position.moments();
  }

  [[nodiscard]] Vec3<S> position() const { return from_eigen(position_.mean); }

  /// The mean pose, or the centres of `sample` if there is one.
  template <class Sample>
  void fill(const Skeleton<S>& skeleton, const Sample* sample, Pose<S, Size.parts>& pose) const {
    const auto turn_of = [&](int part) -> Quat<S> {
      if (sample == nullptr) return turns_[part].moments().mean;
      if (part == 0) return sample->root.rotation;
      return sample->parts[part - 1].centre();
    };
    pose.position = sample == nullptr ? position() : Vec3<S>(sample->root.position);
    pose.rotations.resize(skeleton.part_count());
    for (int part = 0; part < skeleton.part_count(); ++part) {
      const int parent = skeleton.parts[part].parent;
      pose.rotations[part] = parent <= 0 ? turn_of(part) : inverse(turn_of(parent)) * turn_of(part);
    }
  }

  /// Linearised about the estimate's pose, with the root and the parts taken as independent.
  void joint_covariances(const Skeleton<S>& skeleton, Estimate<S, Size>& estimate) {
    const PlacedPose<S> placed = kinematics_.place(skeleton, estimate.pose);
    const auto swing = [&](int part, const Vec3<S>& end) {
      const Frame<S>& frame = placed.frames[part];
      return congruence(cross(end - frame.pivot, frame.axes),
                        Sym3<S>::upper(from_eigen(turns_[part].moments().covariance)));
    };
    estimate.covariances.resize(skeleton.landmark_count());
    for (int k = 0; k < skeleton.landmark_count(); ++k) {
      // The root's turn swings the whole body; any other part's swings only its own bone.
      Vec3<S> end = placed.landmark(k);
      Sym3<S> sum = swing(0, end);
      for (int part = skeleton.sites[skeleton.landmarks[k].site].part; part > 0;
           part = skeleton.parts[part].parent) {
        sum += swing(part, end);
        end = placed.frames[part].pivot;
      }
      estimate.covariances[k] = position_.covariance + to_eigen(sum);
    }
  }

 private:
  using TurnSum = MomentSum<RotationSpace<S>>;
  static constexpr S negligible = -8;  // log weight, relative to the best

  Gaussian<EuclideanSpace<S, 3>> position_;
  Storage<TurnSum, Size.parts> turns_;  // the root's in the world, the others relative to it
  Kinematics<S, Size> kinematics_;
};

}  // namespace hypersample
