// What a search knows of a person's poses: a mixture over whole ones, whose limbs may be combined.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "hypersample/body/postures.hpp"
#include "hypersample/inference/detail/challengers.hpp"
#include "hypersample/pipeline/detail/search/rounds.hpp"
#include "hypersample/pipeline/detection.hpp"
#include "hypersample/proposal/joint_sample.hpp"

namespace hypersample {

/// A `PosePriorFor` any density. Headings are as `Ground::facing` takes them.
class PostureMixture {
 public:
  using Scalar = float;
  static constexpr BodySize size = human_size;
  template <class Sample>
  struct Trial : Sample {
    std::array<int, size.parts> sources{};  ///< the posture that each part comes from
    std::optional<HumanPose> start;         ///< see `load_batch`
  };

  PostureMixture(const Ground& ground, const Skeleton<float>& skeleton,
                 std::span<const Posture> postures)
      : ground_(ground), postures_(postures) {
    for (int part = skeleton.part_count() - 1; part > 0; --part) {
      if (skeleton.parts[part].mirror >= 0 && top_of_limb(skeleton, part) == part) {
        limbs_.push_back(part);
      }
    }
  }

  [[nodiscard]] int posture_count() const { return static_cast<int>(postures_.size()); }
  /// A pass varies one limb.
  [[nodiscard]] int limb_count() const { return limbs_.size(); }

  template <class Sample>
  void lay(const Skeleton<float>& skeleton, const Place<float>& place, int posture,
           Sample& sample) {
    sample.sources.fill(posture);
    sample.start.reset();
    write(skeleton, place, sample);
  }

  /// Half the trials are the mixture's most varied components, and half are any of the rest.
  template <class Sample>
  void vary(const Skeleton<float>& skeleton, const Variation& variation, Sample& sample) {
    const int count = posture_count();
    const int varied = variation.trials / 2;
    const int offset = variation.random.fork(variation.leader).below(count);
    const int k = variation.trial;
    const int top = limbs_[variation.pass];
    int source = k < varied ? k : varied + (offset + k) % (count - varied);
    if (source == sample.sources[top]) source = count - 1;
    const Place<float> place = resume(skeleton, sample);
    each_below(skeleton, top, [&](int part) {
      sample.sources[part] = source;
      if (sample.start) sample.start->rotations[part] = postures_[source].rotations[part].mean;
    });
    write(skeleton, place, sample);
  }

  template <class Sample>
  void renew(const Skeleton<float>& skeleton, bool freed, Sample& sample) {
    if (!freed) return write(skeleton, resume(skeleton, sample), sample);
    sample.start.reset();
    read_pose(skeleton, sample, pose_);
    spread_around_pose(skeleton, sample);
    sample.log_weight = 0;
  }

  template <class Sample>
  Place<float> place_of(const Skeleton<float>& skeleton, const Sample& sample) {
    read_pose(skeleton, sample, pose_);
    return {centre_of_pose(skeleton), heading_of(sample)};
  }

  template <class Sample>
  [[nodiscard]] float heading_of(const Sample& sample) const {
    if constexpr (HasFreeRoot<Sample>) {
      return heading_about_y(inverse(ground_.facing(0)) * sample.root.rotation.centre());
    } else {
      return heading_about_y(inverse(ground_.facing(0)) * sample.root.rotation);
    }
  }

  float temper = 1;      ///< the exponent that the weights will get, which the prior is spared
  bool resumes = false;  ///< whether a trial's solve sets out from its leader's pose

 private:
  template <class Sample>
  Place<float> resume(const Skeleton<float>& skeleton, Sample& sample) {
    const Place<float> place = place_of(skeleton, sample);
    sample.start = resumes ? std::optional(pose_) : std::nullopt;
    return place;
  }

  template <class Sample>
  void write(const Skeleton<float>& skeleton, const Place<float>& place, Sample& sample) {
    constexpr float foreign_limb = 0.2F;  // the chance of another component than the trunk's
    pose_.position = {};
    pose_.rotations.resize(size.parts);
    for (int part = 0; part < size.parts; ++part) {
      pose_.rotations[part] = postures_[sample.sources[part]].rotations[part].mean;
    }
    pose_.rotations[0] = ground_.facing(place.heading) * pose_.rotations[0];
    pose_.position = place.centre - centre_of_pose(skeleton);
    spread_around_pose(skeleton, sample);

    float log_prior = postures_[sample.sources[0]].log_weight;
    for (const int top : limbs_) {
      if (sample.sources[top] == sample.sources[0]) continue;
      log_prior += std::log(foreign_limb) + postures_[sample.sources[top]].log_weight;
    }
    sample.log_weight = log_prior / temper;
  }

  /// Gives each part its source's covariance, and leaves the heading open.
  template <class Sample>
  void spread_around_pose(const Skeleton<float>& skeleton, Sample& sample) const {
    const Vec3<float> turn = 0.6F * (inverse(pose_.rotations[0]) * ground_.up);
    const auto covariance = [&](int part) {
      const Sym3<float>& own = postures_[sample.sources[part]].rotations[part].covariance;
      return part == 0 ? own + Sym3<float>::outer(turn, turn) : own;
    };
    if constexpr (HasFreeRoot<Sample>) {
      write_pose(pose_, 1.0F, covariance, sample);
    } else {
      JointSample<float, size> joints;
      write_pose(pose_, 1.0F, covariance, joints);
      make_relative_to_root(skeleton, [&](int part) -> auto& { return rotation_of(joints, part); });
      sample.root = {pose_.position, pose_.rotations[0]};
      sample.parts.clear();
      for (const auto& part : joints.parts) sample.parts.push_back(Sample::Density::from(part));
    }
    Random random;
    for (auto& density : sample.parts) renew_components(density, 2, random);
  }

  /// Weighs each capsule by the area that it shows.
  Vec3<float> centre_of_pose(const Skeleton<float>& skeleton) {
    const PlacedPose<float> placed = kinematics_.place(skeleton, pose_);
    Vec3<float> sum;
    float total = 0;
    for (const Capsule& capsule : skeleton.capsules) {
      const Vec3<float>& start = placed.sites[capsule.start];
      const Vec3<float>& end = placed.sites[capsule.end];
      const float area = skeleton.sites[capsule.start].radius * norm(end - start);
      sum += (area / 2) * (start + end);
      total += area;
    }
    return (1 / total) * sum;
  }

  Ground ground_;
  std::span<const Posture> postures_;
  Storage<int, size.parts> limbs_;  // their tops
  HumanPose pose_;
  Kinematics<float, size> kinematics_;
};

}  // namespace hypersample
