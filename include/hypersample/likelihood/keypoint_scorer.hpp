// Scores poses against one person's keypoints in several views. Each keypoint is a ray, and the
// residual is the landmark's offset from it in metres: linear in the landmark, for any lens.
#pragma once

#include <array>
#include <span>

#include "hypersample/likelihood/residuals.hpp"

namespace hypersample {

/// A keypoint as a unit direction in the world. A missing one has no precision.
template <class S>
struct Sighting {
  Vec3<S> direction;
  S precision = 0;  ///< 1 / m^2

  /// From the nearest point of the ray to the point at `relative` from the camera.
  template <class L>
  [[nodiscard]] Vec3<L> offset(const Vec3<L>& relative) const {
    const Vec3<L> d = cast<L>(direction);
    return relative - dot(relative, d) * d;
  }
  template <class L>
  [[nodiscard]] L squared_offset(const Vec3<L>& relative) const {
    const Vec3<L> miss = offset(relative);
    return dot(miss, miss);
  }
};

/// One camera's sightings of one person, a sighting per landmark.
template <class S>
struct SightedView {
  Vec3<S> origin;
  std::span<const Sighting<S>> sightings;
};

template <class S, int MaxViews>
struct KeypointScorer {
  std::span<const SightedView<S>> views;
  StudentLoss<S, 2> loss;
  S swap_cost = 0;  ///< of taking a group's left for its right in one view
  S per_point = 0;  ///< a keypoint's share of a whole view

  /// The scorer with each view's sides settled; `Mask` says per lane which groups are swapped.
  template <class Mask>
  struct Associated {
    const KeypointScorer* scorer;
    std::array<std::array<Mask, Skeleton<S>::max_groups>, MaxViews> swapped;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      LogSum<L> sum;
      const Skeleton<S>& skeleton = *part.skeleton;
      for (int k = 0; k < skeleton.landmark_count(); ++k) {
        const int site = skeleton.landmarks[k].site;
        if (skeleton.sites[site].part != part.index) continue;
        each_view(skeleton, k, part.site(site),
                  [&](const Vec3<L>& miss, auto&, const L& precision) {
                    sum.add(scorer->loss.base(precision * dot(miss, miss)));
                  });
      }
      return -scorer->loss.gain() * sum.total();
    }

    /// Calls `visit(offset, direction, precision)` per view that sees landmark `k`, now at `point`.
    template <class L, class Visit>
    void each_view(const Skeleton<S>& skeleton, int k, const Vec3<L>& point, Visit visit) const {
      const Landmark& landmark = skeleton.landmarks[k];
      for (std::size_t v = 0; v < scorer->views.size(); ++v) {
        const SightedView<S>& view = scorer->views[v];
        Vec3<L> direction = cast<L>(view.sightings[k].direction);
        L precision = view.sightings[k].precision;
        if (landmark.mirror >= 0 && any(swapped[v][landmark.group])) {
          const Sighting<S>& other = view.sightings[landmark.mirror];
          if constexpr (std::is_same_v<Mask, bool>) {
            direction = cast<L>(other.direction);
            precision = other.precision;
          } else {
            direction = select(swapped[v][landmark.group], cast<L>(other.direction), direction);
            precision = select(swapped[v][landmark.group], L(other.precision), precision);
          }
        } else if (view.sightings[k].precision == 0) {
          continue;
        }
        const Vec3<L> relative = point - cast<L>(view.origin);
        visit(relative - dot(relative, direction) * direction, direction, precision);
      }
    }
  };

  template <class L>
  [[nodiscard]] Associated<MaskOf<L>> associate(const PlacedPose<L>& pose) const {
    Associated<MaskOf<L>> result{this, {}};
    settle_sides(pose, 1, result);
    return result;
  }

  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
    const S narrowing = 1 / square(stage.widening);
    Associated<MaskOf<L>> sides{this, {}};
    const L swaps = settle_sides(pose, narrowing, sides);
    LogSum<L> sum;
    for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
      PointTerm<L> term{pose.skeleton->landmarks[k].site, {}, {}};
      L total = 0;
      sides.each_view(*pose.skeleton, k, pose.landmark(k),
                      [&](const Vec3<L>& miss, const Vec3<L>& direction, const L& precision) {
                        const L squared = narrowing * precision * dot(miss, miss);
                        const L weight = narrowing * precision * loss.weight(squared);
                        total += weight;
                        term.information += Sym3<L>::outer(-weight * direction, direction);
                        term.gradient += weight * miss;
                        if (stage.needs_cost) sum.add(loss.base(squared));
                      });
      term.information += Sym3<L>::isotropic(total);
      sink(term);
    }
    return loss.gain() * sum.total() + swaps;
  }

  /// See `Keeper`.
  [[nodiscard]] KeypointScorer kept(auto& keeper) const {
    KeypointScorer result = *this;
    const auto own = keeper.copy(views);
    for (auto& view : own) view.sightings = keeper.copy(view.sightings);
    result.views = own;
    return result;
  }

  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    const S reach = square(S(0.1) * pose.skeleton->scale);
    const Associated<bool> sides = associate(pose);
    Support<S> result;
    std::array<Support<S>, Skeleton<S>::max_groups> groups{};
    for (std::size_t v = 0; v < views.size(); ++v) {
      for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
        const Sighting<S>& sighting = views[v].sightings[k];
        if (sighting.precision == 0) continue;
        const Landmark& landmark = pose.skeleton->landmarks[k];
        const bool swapped = landmark.mirror >= 0 && sides.swapped[v][landmark.group];
        const Vec3<S> relative = pose.landmark(swapped ? landmark.mirror : k) - views[v].origin;
        const S squared = sighting.squared_offset(relative);
        const S near = squared < reach ? per_point : 0;
        const S misfit = std::sqrt(min(sighting.precision * squared, S(9))) / usual_misfit;
        Support<S>& sum = landmark.mirror < 0 ? result : groups[landmark.group];
        sum = sum + Support<S>{per_point, near, swapped ? near : 0, per_point * misfit};
      }
    }
    for (Support<S>& group : groups) {
      if (group.crossed < S(0.62) * group.observed) group.crossed = 0;
      result = result + group;
    }
    return result;
  }

 private:
  static constexpr S usual_misfit = S(1.25);  // the mean length of a standard normal in a plane

  /// Swaps a group in a view where that saves more than `swap_cost`; returns what the swaps cost.
  template <class L>
  L settle_sides(const PlacedPose<L>& pose, S narrowing, Associated<MaskOf<L>>& sides) const {
    const Skeleton<S>& skeleton = *pose.skeleton;
    int groups = 0;
    for (const Landmark& landmark : skeleton.landmarks)
      groups = std::max(groups, landmark.group + 1);
    L cost = 0;
    for (std::size_t v = 0; v < views.size(); ++v) {
      const Vec3<L> origin = cast<L>(views[v].origin);
      for (int group = 0; group < groups; ++group) {
        LogSum<L> saving;
        for (int k = 0; k < skeleton.landmark_count(); ++k) {
          const Sighting<S>& sighting = views[v].sightings[k];
          if (skeleton.landmarks[k].group != group || sighting.precision == 0) continue;
          const auto base = [&](int landmark) {
            return loss.base(narrowing * sighting.precision *
                             sighting.squared_offset(pose.landmark(landmark) - origin));
          };
          saving.add(base(k) / base(skeleton.landmarks[k].mirror));
        }
        sides.swapped[v][group] = loss.gain() * saving.total() > L(swap_cost);
        cost += select(sides.swapped[v][group], L(swap_cost), L(0));
      }
    }
    return cost;
  }
};

}  // namespace hypersample
