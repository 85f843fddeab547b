// What the detector's hypotheses, weighed over time, say of one frame; and a scorer that holds a
// pose to that while the frame's own outline refines it.
#pragma once

#include <array>
#include <cmath>

#include "hypersample/likelihood/contour.hpp"
#include "hypersample/math/detail/cholesky3.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample {

struct Guide {
  struct Joint {
    Vec3<float> mean;
    Sym3<float> spread;  ///< of the hypotheses behind the mean
    float doubt = 0;     ///< m^2: how far all that the silhouette allows is from the mean
  };

  double time = 0;
  HumanPose pose;  ///< the likeliest hypothesis, from which to solve
  std::array<Joint, human_size.landmarks> joints;
  Vec3<float> depth_deviation;  ///< of the whole body

  /// As it holds at a later time.
  [[nodiscard]] Guide aged(double now) const {
    constexpr float speed = 2;  // metres a second
    Guide result = *this;
    const float moved = square(speed * static_cast<float>(now - time));
    for (Joint& joint : result.joints) joint.spread += Sym3<float>::isotropic(moved);
    return result;
  }

  /// At a time between this one's and a later one's.
  [[nodiscard]] Guide towards(const Guide& next, double now) const {
    const auto share = static_cast<float>((now - time) / (next.time - time));
    const auto mix = [share](auto& own, const auto& other) { own = own + share * (other - own); };
    Guide result = *this;
    mix(result.pose.position, next.pose.position);
    for (int i = 0; Quat<float> & rotation : result.pose.rotations) {
      rotation = retract(rotation, share * local(rotation, next.pose.rotations[i++]));
    }
    for (int k = 0; Joint & joint : result.joints) {
      const Joint& other = next.joints[k++];
      mix(joint.mean, other.mean);
      mix(joint.spread, other.spread);
      mix(joint.doubt, other.doubt);
    }
    return result;
  }
};

struct GuidedContours {
  ContourLikelihood<float>::Scorer contours;
  Guide guide;

  template <class Sink>
  float linearise(const PlacedPose<float>& pose, const Stage<float>& stage, Sink& sink) const {
    constexpr float weight = contour_weight_beside_keypoints;
    constexpr float slack = 0.03F;  // metres, on a body of scale 1
    auto weighted = [&](const auto& term) { sink(term.scaled(weight)); };
    float cost = weight * contours.linearise(pose, stage, weighted);
    const auto least = Sym3<float>::isotropic(square(slack * pose.skeleton->scale));
    for (int k = 0; const Guide::Joint& joint : guide.joints) {
      const int site = pose.skeleton->landmarks[k++].site;
      const Sym3<float> information = Ldl3<float>(joint.spread + least).inverse();
      const Vec3<float> miss = pose.sites[site] - joint.mean;
      sink(PointTerm<float>{site, information, information * miss, false});
      cost += dot(miss, information * miss) / 2;
    }
    return cost;
  }

  template <class Sink>
  void audit(const PlacedPose<float>& pose, Sink& sink) const {
    auto with_doubts = [&]<class Item>(Item item) {
      if constexpr (std::same_as<Item, Doubt<float>>) {
        item.variance = max(item.variance, guide.joints[item.landmark].doubt);
      }
      sink(item);
    };
    contours.audit(pose, with_doubts);
    sink(AssumedDepth<float>{guide.depth_deviation});
  }

  [[nodiscard]] Support<float> support(const PlacedPose<float>& pose) const {
    return contours.support(pose);
  }

  /// See `Keeper`.
  [[nodiscard]] GuidedContours kept(auto& keeper) const { return {contours.kept(keeper), guide}; }
};

}  // namespace hypersample
