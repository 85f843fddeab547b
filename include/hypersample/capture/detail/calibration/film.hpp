// The stretch of a camera's footage that a calibration uses, as people's trails.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "hypersample/capture/detail/calibration/trail.hpp"
#include "hypersample/capture/footage.hpp"

namespace hypersample::detail::calibration {

inline constexpr double stretch_seconds = 150;

/// The frames from `start` for `stretch_seconds`, with their own numbers. `footage` must outlive
/// it.
inline KeypointFootage stretch_of(const KeypointFootage& footage, double start) {
  KeypointFootage stretch = footage;
  for (int& count : stretch.frames)
    count = static_cast<int>(std::min(1.0 * count, (start + stretch_seconds) * footage.rate));
  stretch.taken = [&footage, start](int view, int frame) {
    return frame < start * footage.rate ? std::nullopt : footage.taken(view, frame);
  };
  return stretch;
}

struct Film {
  double first = 0, last = 0;  ///< seconds
  std::vector<Trail> trails;   ///< the most active first

  Film(const KeypointFootage& footage, int view, const SketchReader& reader) {
    constexpr double most_frames = 3000;
    constexpr std::size_t most_trails = 100;
    std::vector<std::pair<int, double>> shots;  // frames and their times
    for (int frame = 0; frame < footage.frames[view]; ++frame) {
      const double time = footage.taken(view, frame).value_or(NAN) / footage.rate;
      if (time > (shots.empty() ? -HUGE_VAL : shots.back().second)) shots.emplace_back(frame, time);
    }
    if (shots.size() < 2) return;
    first = shots.front().second;
    last = shots.back().second;
    const auto count = static_cast<double>(shots.size());
    const auto stride = static_cast<int>(std::ceil(count / most_frames));
    const double step = stride * (last - first) / (count - 1);
    std::vector<int> open;
    for (std::size_t i = 0; i < shots.size(); i += stride)
      extend(open, reader.read(footage.read(view, shots[i].first)), shots[i].second, step);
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
    std::ranges::sort(pairs);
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
inline std::vector<double> stretch_starts(const KeypointFootage& footage,
                                          const SketchReader& reader) {
  constexpr int most_probes = 400;
  const double seconds = std::ranges::max(footage.frames) / footage.rate;
  if (seconds < 1.1 * stretch_seconds) return {0};
  const double step = std::max(seconds / most_probes, 2.0);
  const auto probes = static_cast<int>(seconds / step);
  const int length = std::clamp(static_cast<int>(stretch_seconds / step), 1, probes);
  std::vector<double> worth(probes - length + 1);
  for (int view = 0; view < std::ssize(footage.frames); ++view) {
    std::vector<double> sums{0};
    std::vector<Sketch> before;
    for (int i = 0, frame = 0; i < probes; ++i) {
      frame = std::max(static_cast<int>(i * step * footage.rate), frame);
      while (frame < footage.frames[view] && !footage.taken(view, frame)) ++frame;
      std::vector<Sketch> now;
      if (frame < footage.frames[view]) now = reader.read(footage.read(view, frame));
      sums.push_back(sums.back() + novelty(before, now));
      before = std::move(now);
    }
    for (std::size_t i = 0; i < worth.size(); ++i) {
      worth[i] += std::log(0.02 + (sums[i + length] - sums[i]) / length);
    }
  }
  worth[0] += 0.3 * static_cast<double>(footage.frames.size());
  const auto best = std::ranges::max_element(worth) - worth.begin();
  if (best == 0) return {0};
  return {step * static_cast<double>(best), 0};
}

}  // namespace hypersample::detail::calibration
