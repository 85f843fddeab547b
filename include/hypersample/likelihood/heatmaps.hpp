// A 2D detector's heatmaps from several cameras, one per keypoint.
#pragma once

#include <algorithm>
#include <cmath>

#include "hypersample/image/heatmaps.hpp"
#include "hypersample/likelihood/keypoints.hpp"

namespace hypersample {

struct HeatmapOptions {
  float floor = 0.05F;  ///< added to every value; a peak must exceed it
  KeypointOptions peaks;
};

/// The observation is a contiguous range with one `Heatmaps` per camera. A part scores the log of
/// the maps at its landmarks. For residuals, which a flat map cannot give, each channel's best peak
/// near the last pose stands in as a keypoint; so a tracker starts by itself, as from keypoints.
template <class S, int Views = dynamic, int Points = Views == dynamic ? dynamic : 32>
class HeatmapLikelihood {
 public:
  using Peaks = KeypointLikelihood<S, Views, Points>;

  struct Scorer {
    const HeatmapLikelihood* owner;
    std::span<const Heatmaps> maps;
    typename Peaks::Scorer peaks;

    template <class L>
    L operator()(const PlacedPart<L>& part) const {
      L sum = 0;
      for (int c = 0; c < owner->landmarks_.size(); ++c) {
        if (owner->landmarks_[c] < 0) continue;
        const int site = part.skeleton->landmarks[owner->landmarks_[c]].site;
        if (part.skeleton->sites[site].part != part.index) continue;
        for (int v = 0; v < std::ssize(maps); ++v) {
          if (maps[v].data != nullptr) sum += log(value(v, c, part.site(site)));
        }
      }
      return sum;
    }
    template <class L, class Sink>
    L linearise(const PlacedPose<L>& pose, const Stage<S>& stage, Sink& sink) const {
      return peaks.linearise(pose, stage, sink);
    }
    [[nodiscard]] auto kept(auto& keeper) const { return peaks.kept(keeper); }
    [[nodiscard]] Support<S> support(const PlacedPose<S>& pose) const {
      return peaks.support(pose);
    }

   private:
    template <class L>
    [[nodiscard]] L value(int view, int channel, const Vec3<L>& world) const {
      const Camera<S>& camera = owner->peaks_.rig()[view];
      const Vec3<L> point = camera.to_camera(world);
      const Vec2<L> pixel = camera.to_pixel(point);
      const L found = make_lanes<L>([&](int lane) {
        return static_cast<S>(maps[view].at(channel, hs::cast<float>(extract(pixel, lane))));
      });
      return static_cast<S>(owner->options_.floor) +
             select(camera.faces(point), clamp(found, 0, 1000), L(0));
    }
  };

  template <std::ranges::range Cameras>
  HeatmapLikelihood(const Cameras& cameras, const KeypointLayout& layout,
                    const HeatmapOptions& options = {})
      : peaks_(cameras, layout, options.peaks), options_(options), found_(peaks_.rig().size()) {}

  template <class T>
  [[nodiscard]] HeatmapLikelihood<T, Views, Points> cast() const {
    return {rig(), peaks_.layout(), options_};
  }

  [[nodiscard]] Error validate() const {
    if (Points != dynamic && peaks_.layout().size() > Points) {
      return {"the layout has more keypoints than the likelihood's capacity"};
    }
    return options_.floor > 0 ? peaks_.validate() : Error{"the heatmaps' floor is not positive"};
  }
  [[nodiscard]] static Error check_body(const Skeleton<S>& skeleton) {
    return Peaks::check_body(skeleton);
  }
  [[nodiscard]] Error check(std::span<const Heatmaps> maps) const {
    if (std::ssize(maps) != found_.size()) return {"the frame lacks one entry per camera"};
    for (int v = 0; v < found_.size(); ++v) {
      const Heatmaps& map = maps[v];
      if (map.data == nullptr) continue;
      if (map.channels < peaks_.layout().size()) return {"a camera has too few heatmaps", v};
      if (map.width < 3 || map.height < 3 || !(map.pitch.x > 0 && map.pitch.y > 0)) {
        return {"a camera's heatmaps have no extent", v};
      }
    }
    return {};
  }

  Scorer bind(std::span<const Heatmaps> maps, const PlacedPose<S>& pose) {
    find_peaks(maps, pose);
    return {this, maps, peaks_.bind(found_, pose)};
  }
  auto locate(std::span<const Heatmaps> maps, const PlacedPose<S>& pose) {
    find_peaks(maps, pose);
    return peaks_.locate(found_, pose);
  }
  [[nodiscard]] const auto& rig() const { return peaks_.rig(); }
  Error move_cameras(const std::ranges::range auto& cameras) {
    return peaks_.move_cameras(cameras);
  }
  void confirm() { peaks_.confirm(); }
  void disown() { peaks_.disown(); }

 private:
  void find_peaks(std::span<const Heatmaps> maps, const PlacedPose<S>& pose) {
    if (landmarks_.empty()) {
      for (const auto name : peaks_.layout().points)
        landmarks_.push_back(pose.skeleton->find_landmark(name));
    }
    for (int v = 0; v < found_.size(); ++v) {
      found_[v].assign(3 * landmarks_.size(), 0);
      for (int c = 0; c < landmarks_.size() && maps[v].data != nullptr; ++c) {
        if (landmarks_[c] < 0) continue;
        const Vec3<float> peak = best_peak(maps[v], c, peaks_.rig()[v], pose);
        std::ranges::copy(std::array{peak.x, peak.y, peak.z}, found_[v].begin() + 3 * c);
      }
    }
  }

  /// Pixel and value of the highest peak, marked down by its distance from the landmark.
  Vec3<float> best_peak(const Heatmaps& maps, int c, const Camera<S>& camera,
                        const PlacedPose<S>& pose) const {
    constexpr S reach = S(0.15);  // metres at which a peak counts half
    Vec2<float> expected;
    float falloff = 0;
    if (pose.known()) {
      const Vec3<S> point = camera.to_camera(pose.landmark(landmarks_[c]));
      if (!camera.faces(point)) return {};
      expected = hs::cast<float>(camera.to_pixel(point));
      falloff = static_cast<float>(dot(point, point) /
                                   square(reach * pose.skeleton->scale * camera.focal.x));
    }
    Vec3<float> best;
    float best_merit = 0;
    maps.each_peak(c, options_.floor, [&](const Vec2<float>& pixel, float value) {
      const float merit = value / (1 + falloff * dot(pixel - expected, pixel - expected));
      if (merit > best_merit) best = {pixel.x, pixel.y, value};
      best_merit = max(merit, best_merit);
    });
    return best;
  }

  Peaks peaks_;
  HeatmapOptions options_;
  Storage<int, Points> landmarks_;  // per channel, or -1
  Storage<Storage<float, Points == dynamic ? dynamic : 3 * Points>, Views> found_;
};

template <class Cameras, class... Rest>
HeatmapLikelihood(const Cameras&, const KeypointLayout&, const Rest&...)
    -> HeatmapLikelihood<CameraScalar<Cameras>, view_count<Cameras>>;

}  // namespace hypersample
