// Scores poses against one person's keypoints in several views. Each keypoint is a ray, and the
// residual is the landmark's offset from it in metres: linear in the landmark, for any lens.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "hypersample/likelihood/detail/lone_view.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample {

/// Only a scorer that `Lifts` has the code for a `LoneView`.
template <class S, int MaxViews, bool Lifts = true>
struct KeypointScorer {
  static constexpr Reach reach = Reach::landmarks;

  std::span<const SightedView<S>> views;
  StudentLoss<S, 2> loss;
  S swap_cost = 0;   ///< of taking a group's left for its right in one view
  S whole_view = 1;  ///< so many keypoints or more count as a whole view, in any layout
  const LoneView<S>* lone = nullptr;

  /// The scorer with each view's sides settled.
  struct Associated {
    static constexpr Reach reach = Reach::landmarks;

    const KeypointScorer* scorer = nullptr;
    /// Per view and group, a bit for each lane in which it is swapped.
    std::array<std::array<std::uint16_t, Skeleton<S>::max_groups>, MaxViews> swapped{};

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

    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
      const S per_freedom = scorer->per_freedom(stage);
      const S gain = scorer->loss.gain();
      const bool needs_cost = stage.needs_cost;
      LogSum<L> sum;
      for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
        Sym3<L> along;
        Vec3<L> gradient;
        each_view(*pose.skeleton, k, pose.landmark(k),
                  [&](const Vec3<L>& miss, const Vec3<L>& direction, const L& precision) {
                    const L scaled = per_freedom * precision;
                    const L base = L(1) + scaled * dot(miss, miss);
                    const L weight = 2 * gain * scaled / base;
                    along += Sym3<L>::outer(weight * direction, direction);
                    gradient += weight * miss;
                    if (needs_cost) sum.add(base);
                  });
        // The directions have unit length, so the trace of `along` is the sum of the weights.
        sink(PointTerm<L>{pose.skeleton->landmarks[k].site,
                          {along.yy + along.zz, -along.xy, -along.xz, along.xx + along.zz,
                           -along.yz, along.xx + along.yy},
                          gradient});
      }
      L believed = 0;
      if constexpr (Lifts) {
        if (scorer->lone != nullptr) believed = scorer->lone->linearise(pose, stage, sink);
      }
      return needs_cost ? gain * sum.total() + cost_of_swaps<L>() + believed : 0;
    }

    /// View `v`'s sighting of landmark `k`.
    [[nodiscard]] const Sighting<S>& sighting(const Skeleton<S>& skeleton, std::size_t v,
                                              int k) const {
      const Landmark& landmark = skeleton.landmarks[k];
      const bool crossed = landmark.mirror >= 0 && swapped[v][landmark.group] != 0;
      return scorer->views[v].sightings[crossed ? landmark.mirror : k];
    }

    template <class Sink>
    void audit(const PlacedPose<S>& pose, Sink& sink) const {
      using L = NativeLanes<S>;
      const int landmarks = pose.skeleton->landmark_count();
      for (int first = 0; first < landmarks; first += lane_count<L>) {
        const int count = std::min(lane_count<L>, landmarks - first);
        Vec3<L> points;
        for (int lane = 0; lane < count; ++lane) insert(points, lane, pose.landmark(first + lane));
        for (std::size_t v = 0; v < scorer->views.size(); ++v) {
          const SightedView<S>& view = scorer->views[v];
          Vec3<L> directions;
          for (int lane = 0; lane < count; ++lane) {
            insert(directions, lane, sighting(*pose.skeleton, v, first + lane).direction);
          }
          const L pixels = pixels_apart(*view.optics, points, directions);
          for (int k = first; k < first + count; ++k) {
            const Sighting<S>& own = sighting(*pose.skeleton, v, k);
            if (!(own.precision > 0)) continue;
            sink(Residual<S>{view.camera, k, own.offset(pose.landmark(k) - view.origin),
                             own.precision, get_lane(pixels, k - first)});
          }
        }
      }
      if (Lifts && scorer->lone != nullptr) {
        sink(AssumedDepth<S>{scorer->lone->depth_deviation * scorer->lone->sight});
      }
    }

    [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
      const S near_enough = square(S(0.1) * pose.skeleton->scale);
      Support<S> result;
      std::array<Support<S>, Skeleton<S>::max_groups> groups{};
      for (std::size_t v = 0; v < scorer->views.size(); ++v) {
        // A detector's faint guesses at hidden limbs hardly count.
        const auto sightings = scorer->views[v].sightings;
        const S faint = faint_precision(sightings);
        S count = 0;
        for (const Sighting<S>& own : sightings) count += min(own.precision, faint);
        const S per_point = 1 / max(count, scorer->whole_view * faint);
        for (int k = 0; k < pose.skeleton->landmark_count(); ++k) {
          const Landmark& landmark = pose.skeleton->landmarks[k];
          if (!(sightings[k].precision > 0)) continue;
          const bool crossed = landmark.mirror >= 0 && swapped[v][landmark.group] != 0;
          const Vec3<S> relative =
              pose.landmark(crossed ? landmark.mirror : k) - scorer->views[v].origin;
          const S squared = sightings[k].squared_offset(relative);
          const S share = per_point * min(sightings[k].precision, faint);
          const S nearby = squared < near_enough ? share : 0;
          Support<S>& sum = landmark.mirror < 0 ? result : groups[landmark.group];
          sum.observed += share;
          sum.explained += nearby;
          if (crossed) sum.crossed += nearby;
          sum.misfit +=
              share / usual_misfit * std::sqrt(min(sightings[k].precision * squared, S(9)));
        }
      }
      for (Support<S>& group : groups) {
        if (group.crossed < S(0.62) * group.observed) group.crossed = 0;
        result = result + group;
      }
      return result;
    }

   private:
    template <class L>
    [[nodiscard]] L cost_of_swaps() const {
      L cost = 0;
      for (std::size_t v = 0; v < scorer->views.size(); ++v) {
        for (const unsigned lanes : swapped[v]) {
          if (lanes != 0) cost += select(from_bits<L>(lanes), L(scorer->swap_cost), L(0));
        }
      }
      return cost;
    }

    /// Calls `visit(offset, direction, precision)` per view that sees landmark `k`, now at `point`.
    template <class L, class Visit>
    void each_view(const Skeleton<S>& skeleton, int k, const Vec3<L>& point, Visit visit) const {
      const Landmark& landmark = skeleton.landmarks[k];
      for (std::size_t v = 0; v < scorer->views.size(); ++v) {
        const SightedView<S>& view = scorer->views[v];
        Vec3<L> direction = cast<L>(view.sightings[k].direction);
        L precision = view.sightings[k].precision;
        if (landmark.mirror >= 0 && swapped[v][landmark.group] != 0) {
          const Sighting<S>& other = view.sightings[landmark.mirror];
          const MaskOf<L> lanes = from_bits<L>(swapped[v][landmark.group]);
          direction = select(lanes, cast<L>(other.direction), direction);
          precision = select(lanes, L(other.precision), precision);
        } else if (!(view.sightings[k].precision > 0)) {
          continue;
        }
        const Vec3<L> relative = point - cast<L>(view.origin);
        visit(relative - dot(relative, direction) * direction, direction, precision);
      }
    }
  };

  /// Swaps a group in a view where that saves more than `swap_cost`.
  template <class L>
  [[nodiscard, gnu::flatten, gnu::noinline]] Associated associate(
      const PlacedPose<L>& pose, const Stage<S>& stage = {}) const {
    static_assert(lane_count<L> <= 16);
    const Skeleton<S>& skeleton = *pose.skeleton;
    const S scale = per_freedom(stage);
    const S least_ratio = std::exp(min(swap_cost / loss.gain(), S(80)));
    Associated sides{this};
    for (std::size_t v = 0; v < views.size(); ++v) {
      const Vec3<L> origin = cast<L>(views[v].origin);
      // The saving is `gain()` times the logarithm of this.
      std::array<L, Skeleton<S>::max_groups> ratios;
      ratios.fill(1);
      int groups = 0;
      for (int k = 0; k < skeleton.landmark_count(); ++k) {
        const Landmark& landmark = skeleton.landmarks[k];
        if (landmark.mirror < k) continue;
        const Vec3<L> left = pose.sites[landmark.site] - origin;
        const Vec3<L> right = pose.landmark(landmark.mirror) - origin;
        const auto base = [&](int seen, const Vec3<L>& relative) {
          const Sighting<S>& sighting = views[v].sightings[seen];
          return L(1) + (scale * sighting.precision) * sighting.squared_offset(relative);
        };
        const L ratio = base(k, left) * base(landmark.mirror, right) /
                        (base(k, right) * base(landmark.mirror, left));
        ratios[landmark.group] = clamp(ratios[landmark.group] * ratio, S(1e-30), S(1e30));
        groups = std::max(groups, landmark.group + 1);
      }
      for (int group = 0; group < groups; ++group) {
        // A scalar's choice holds in every lane of a part that is scored later.
        sides.swapped[v][group] = static_cast<std::uint16_t>(
            to_bits(ratios[group] > L(least_ratio)) * (lane_count<L> == 1 ? 0xffffU : 1U));
      }
    }
    return sides;
  }

  template <class L, class Sink>
  L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
    return associate(pose, stage).linearise(pose, stage, sink);
  }

  /// See `Keeper`.
  [[nodiscard]] KeypointScorer kept(auto& keeper) const {
    KeypointScorer result = *this;
    const auto own = keeper.copy(views);
    for (auto& view : own) {
      view.sightings = keeper.copy(view.sightings);
      view.optics = keeper.copy(std::span(view.optics, 1)).data();
    }
    result.views = own;
    if (lone != nullptr) result.lone = keeper.copy(std::span(lone, 1)).data();
    return result;
  }

  template <class Sink>
  void audit(const PlacedPose<S>& pose, Sink& sink) const {
    associate(pose).audit(pose, sink);
  }
  [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
    return associate(pose).support(pose);
  }

 private:
  static constexpr S usual_misfit = S(1.25);  // the mean length of a standard normal in a plane

  /// Between the images of a point and of a ray, and at most the image's width plus its height: a
  /// lens model means nothing far outside it.
  template <class L>
  static L pixels_apart(const Camera<S>& camera, const Vec3<L>& point, const Vec3<L>& direction) {
    const Vec3<L> own = camera.to_camera(point);
    const Vec2<L> apart =
        camera.to_pixel(own) - camera.to_pixel(cast<L>(camera.rotation) * direction);
    const L pixels = sqrt(dot(apart, apart));
    const L most = static_cast<S>(camera.width + camera.height);
    return select(camera.faces(own) && pixels < most, pixels, most);
  }

  /// Times a squared residual in deviations, it is what `loss.base` adds to one.
  [[nodiscard]] S per_freedom(const Stage<S>& stage) const {
    return 1 / (loss.freedom * square(stage.widening));
  }
};

}  // namespace hypersample
