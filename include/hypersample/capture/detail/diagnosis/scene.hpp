// A recording under examination: what its cameras show, given the corrections so far.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/diagnosis/outline.hpp"
#include "hypersample/capture/footage.hpp"

namespace hypersample::detail {

using Outlines = std::vector<Outline>;

template <std::ranges::range Cameras>
std::vector<CameraCorrection> no_corrections(const Cameras& cameras) {
  std::vector<CameraCorrection> corrections;
  for (const Camera<double>& camera : Rig<double>(cameras))
    corrections.push_back({.camera = camera});
  return corrections;
}

class Scene : public CorrectedKeypoints {
 public:
  Scene(CorrectedKeypoints keypoints, bool hulls)
      : CorrectedKeypoints(std::move(keypoints)), silhouettes(hulls) {
    Outline::Slots all;
    for (int k = 0; k < std::ssize(points()); ++k) {
      const int mirror = points()[k].mirror < 0 ? k : points()[k].mirror;
      if (silhouettes ? k % 2 == 0 : points()[k].site >= 0 && mirror >= k)
        all.push_back({k, silhouettes ? k + 1 : mirror});
    }
    const std::size_t count = std::min<std::size_t>(all.size(), Outline::slots);
    for (std::size_t slot = 0; slot < count; ++slot)
      slots.push_back(all[slot * all.size() / count]);
  }

  /// Takes a typical pose, with `place(k)` the position of the layout's point `k`.
  void set_typical(auto place, double spread) {
    for (const auto& [left, right] : slots) {
      for (const int k : {left, right}) {
        const auto point = static_cast<int>(typical.size());
        typical.push_back(cast<double>(place(k)));
        insert(typical_[Outline::pack_of(point)], Outline::lane_of(point),
               cast<float>((1 / spread) * typical.back()));
      }
    }
  }

  [[nodiscard]] const Camera<double>& camera(int view) const { return correction(view).camera; }

  /// Those that are not left out.
  [[nodiscard]] std::vector<int> views() const {
    std::vector<int> result;
    for (int view = 0; view < size(); ++view) {
      if (!correction(view).left_out) result.push_back(view);
    }
    return result;
  }

  void change(int view, auto edit) {
    CameraCorrection own = correction(view);
    edit(own);
    correct(view, own);
  }

  /// The largest come first.
  Outlines people(int view, double instant, const Clock& clock) {
    constexpr std::size_t most = 48;
    const std::span<const float> values = at(view, instant, clock);
    const Camera<float> optics = camera(view).cast<float>();
    const std::size_t stride = 3 * points().size();
    Outlines result;
    for (std::size_t first = 0; first + stride <= values.size() && result.size() < most;
         first += stride) {
      Outline& own = result.emplace_back(optics, slots, typical_, &values[first]);
      if (!(own.bearing.spread > 0)) result.pop_back();
    }
    std::ranges::sort(result, {}, [](const Outline& own) { return -own.bearing.spread; });
    return result;
  }
  Outlines people(int view, double instant) { return people(view, instant, clock(view)); }

  /// Not a number for cameras at one place.
  [[nodiscard]] Vec3<float> baseline(int from, int to) const {
    return cast<float>(normalised(camera(to).position() - camera(from).position()));
  }

  /// The one of `others` who is most like `person`, or null, and how unlike them.
  [[nodiscard]] std::pair<const Outline*, float> partner(const Outline& person,
                                                         const Outlines& others,
                                                         const Vec3<float>& baseline) const {
    std::pair<const Outline*, float> best{nullptr, NAN};
    for (const Outline& other : others) {
      const Epipoles planes(person, other, baseline);
      const float cost = silhouettes ? planes.unlikeness_of_hulls() : planes.unlikeness();
      if (!std::isnan(cost) && !(cost >= best.second)) best = {&other, cost};
    }
    return best;
  }

  bool silhouettes;
  Outline::Slots slots;
  std::vector<Vec3<double>> typical;  ///< per point of an outline, if the body is a person's

 private:
  Outline::Points typical_{};
};

/// Another camera that is all but at the same place.
inline std::optional<int> copy_of(const Scene& scene, int view) {
  const Vec3<double> origin = scene.camera(view).position();
  double reach = scene.size() == 2 ? std::max(norm(origin), 1.0) : 0;
  for (int other = 0; other < scene.size(); ++other)
    reach = std::max(norm(scene.camera(other).position() - origin), reach);
  for (int other = 0; other < scene.size(); ++other) {
    if (other != view && norm(scene.camera(other).position() - origin) <= reach / 200) return other;
  }
  return std::nullopt;
}

}  // namespace hypersample::detail
