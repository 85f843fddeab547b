// Known 3D positions of landmarks, such as an initial pose or markers.
#pragma once

#include <Eigen/Core>
#include <span>

#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

/// The observation holds one position per landmark of the body, NaN where unknown; any landmarks
/// past its end are unknown too. The positions may be in float or in double.
template <class S>
struct JointLikelihood {
  S deviation = S(0.005);  ///< metres, on a body of scale 1

  static constexpr Reach reach = Reach::landmarks;

  template <class T>
  struct Scorer {
    static constexpr Reach reach = JointLikelihood::reach;
    std::span<const Eigen::Vector3<T>> joints;
    S deviation;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      L sum = 0;
      const auto add = [&](int site, const Vec3<S>& target, S precision) {
        const Vec3<L> miss = part.site(site) - hs::cast<L>(target);
        sum -= loss.cost(precision * dot(miss, miss));
      };
      each(*part.skeleton, add, part.index);
      return sum;
    }

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
      L cost = 0;
      each(*pose.skeleton, [&](int site, const Vec3<S>& target, S precision) {
        const Vec3<L> miss = pose.sites[site] - hs::cast<L>(target);
        const L squared = precision / square(stage.widening) * dot(miss, miss);
        const L weight = precision / square(stage.widening) * loss.weight(squared);
        sink(PointTerm<L>{site, Sym3<L>::isotropic(weight), weight * miss});
        cost += loss.cost(squared);
      });
      return cost;
    }

    /// See `Keeper`.
    [[nodiscard]] Scorer kept(auto& keeper) const { return {keeper.copy(joints), deviation}; }

    [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
      Support<S> result;
      const S share = S(1) / static_cast<S>(joints.size());
      each(*pose.skeleton, [&](int site, const Vec3<S>& target, S /*precision*/) {
        result.observed += share;
        if (norm(pose.sites[site] - target) < S(0.1) * pose.skeleton->scale)
          result.explained += share;
      });
      return result;
    }

   private:
    static constexpr StudentLoss<S, 3> loss{4};

    /// The known landmarks of one part, or of all.
    template <class Visit>
    void each(const Skeleton<S>& skeleton, Visit visit, int part = -1) const {
      const S precision = 1 / square(deviation * skeleton.scale);
      for (std::size_t k = 0; k < std::min(joints.size(), skeleton.landmarks.size()); ++k) {
        const int site = skeleton.landmarks[k].site;
        if ((part >= 0 && skeleton.sites[site].part != part) || !joints[k].allFinite()) continue;
        visit(site, AnyVec3<S>(joints[k]), precision);
      }
    }
  };

  [[nodiscard]] Scorer<float> bind(std::span<const Eigen::Vector3f> joints) const {
    return {joints, deviation};
  }
  [[nodiscard]] Scorer<double> bind(std::span<const Eigen::Vector3d> joints) const {
    return {joints, deviation};
  }
  template <class T>
  [[nodiscard]] JointLikelihood<T> cast() const {
    return {static_cast<T>(deviation)};
  }
  [[nodiscard]] Error validate() const {
    return deviation > 0 ? Error{} : Error{"the joints' deviation is not positive"};
  }
};

}  // namespace hypersample
