// The stretch of a camera's footage that a calibration uses, as people's trails.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "hypersample/capture/camera_footage.hpp"
#include "hypersample/capture/detail/calibration/trail.hpp"

namespace hypersample::detail::calibration {

inline constexpr double stretch_seconds = 150;

struct Film {
  double first = 0, last = 0;  ///< seconds
  std::vector<Trail> trails;   ///< the most active first

  Film(const CameraFootage& footage, const SketchReader& reader, double start) {
    constexpr double most_frames = 3000;
    constexpr std::size_t most_trails = 100;
    const std::vector<double>& times = footage.times;
    const auto from = std::ranges::lower_bound(times, start) - times.begin();
    const auto to = std::ranges::lower_bound(times, start + stretch_seconds) - times.begin();
    if (to - from < 2) return;
    first = times[from];
    last = times[to - 1];
    const auto stride = static_cast<int>(std::ceil(static_cast<double>(to - from) / most_frames));
    const double step = stride * (last - first) / static_cast<double>(to - from - 1);
    std::vector<int> open;
    for (auto frame = static_cast<int>(from); frame < to; frame += stride) {
      extend(open, reader.read(footage.read(frame)), times[frame], step);
    }
    std::erase_if(trails, [](const Trail& trail) { return trail.times.size() < 3; });
    for (Trail& trail : trails) {
      for (int group = 0; group < side_groups; ++group) trail.steady_sides(group);
      for (std::size_t i = 0; i < trail.times.size(); ++i) trail.activity += step * trail.speed(i);
    }
    sort_by(trails, [](const Trail& trail) { return -trail.activity; });
    trails.resize(std::min(trails.size(), most_trails));
  }

  [[nodiscard]] double activity() const { return trails.empty() ? 0 : trails[0].activity; }

  /// With left and right exchanged, and the image mirrored about the column `axis`, if there is
  /// one.
  void swap_sides(std::optional<float> axis) {
    for (Trail& trail : trails) {
      for (Sketch& sketch : trail.sketches) {
        for (int group = 0; group < side_groups; ++group) sketch.swap_sides(group);
        if (!axis) continue;
        for (Vec2<float>& pixel : sketch.pixels) pixel.x = 2 * *axis - pixel.x;
      }
    }
  }

  /// Whether anybody's joints leave their usual places by more than a detector's noise does.
  [[nodiscard]] bool shows_movement() const {
    return std::ranges::any_of(trails, [](const Trail& trail) { return trail.excursion() > 0.2; });
  }

 private:
  // The nearest pairs of an open trail and a person go first.
  void extend(std::vector<int>& open, const std::vector<Sketch>& people, double time, double step) {
    const double longest_gap = std::max(0.5, 2.5 * step);
    std::erase_if(open, [&](int trail) { return time - trails[trail].times.back() > longest_gap; });
    std::vector<std::tuple<float, int, int>> pairs;
    for (const int trail : open) {
      const auto gap = static_cast<float>(time - trails[trail].times.back());
      const float reach = std::min(0.5F + 10 * gap, 1.5F);
      for (int person = 0; person < std::ssize(people); ++person) {
        const float distance = trails[trail].sketches.back().distance(people[person], 2);
        if (distance < reach) pairs.emplace_back(distance + gap, trail, person);
      }
    }
    std::sort(pairs.begin(), pairs.end());
    std::vector<bool> taken(people.size());
    const auto add = [&](Trail& trail, int person) {
      trail.times.push_back(time);
      trail.sketches.push_back(people[person]);
      taken[person] = true;
    };
    for (const auto& [distance, trail, person] : pairs) {
      if (!taken[person] && trails[trail].times.back() < time) add(trails[trail], person);
    }
    for (int person = 0; person < std::ssize(people); ++person) {
      if (taken[person]) continue;
      open.push_back(static_cast<int>(trails.size()));
      add(trails.emplace_back(Trail{{}, {}, step}), person);
    }
  }
};

/// How far somebody is from everybody in an earlier frame, in spreads.
inline double novelty(const std::vector<Sketch>& before, const std::vector<Sketch>& now) {
  float most = 0;
  for (const Sketch& person : now) {
    float least = 1;
    for (const Sketch& other : before) least = std::min(person.distance(other, 1), least);
    most = std::max(least, most);
  }
  return most;
}

/// When the stretches to try begin: the one in which people move about most in every view, then
/// the first, where clocks of unknown rates are nearest. A long take is probed at a few frames.
inline std::vector<double> stretch_starts(std::span<const CameraFootage> footage,
                                          const SketchReader& reader) {
  constexpr int most_probes = 400;
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  for (const CameraFootage& view : footage) {
    if (view.times.empty()) continue;
    first = std::min(view.times.front(), first);
    last = std::max(view.times.back(), last);
  }
  if (last - first < 1.1 * stretch_seconds) return {first};
  const double step = std::max((last - first) / most_probes, 2.0);
  const auto probes = static_cast<int>((last - first) / step);
  const int length = std::clamp(static_cast<int>(stretch_seconds / step), 1, probes);
  std::vector<double> worth(probes - length + 1);
  for (const CameraFootage& view : footage) {
    std::vector<double> sums{0};
    std::vector<Sketch> before;
    for (int i = 0; i < probes; ++i) {
      const auto frame =
          std::ranges::lower_bound(view.times, first + i * step) - view.times.begin();
      std::vector<Sketch> now;
      if (frame < std::ssize(view.times)) now = reader.read(view.read(static_cast<int>(frame)));
      sums.push_back(sums.back() + novelty(before, now));
      before = std::move(now);
    }
    for (std::size_t i = 0; i < worth.size(); ++i) {
      worth[i] += std::log(0.02 + (sums[i + length] - sums[i]) / length);
    }
  }
  worth[0] += 0.3 * static_cast<double>(footage.size());
  const auto best = std::ranges::max_element(worth) - worth.begin();
  if (best == 0) return {first};
  return {first + step * static_cast<double>(best), first};
}

}  // namespace hypersample::detail::calibration
