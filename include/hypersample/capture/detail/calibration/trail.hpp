// One person through the frames of one camera.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "hypersample/capture/bundle.hpp"
#include "hypersample/capture/detail/bundle/residuals.hpp"
#include "hypersample/capture/detail/calibration/sketch.hpp"

namespace hypersample::detail::calibration {

inline constexpr int side_groups = face_group + 1;

/// At most `count` of the items, evenly spread.
template <class T>
std::vector<T> thinned(const std::vector<T>& items, std::size_t count) {
  if (items.size() <= count) return items;
  std::vector<T> kept;
  kept.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    kept.push_back(items[(2 * i + 1) * items.size() / (2 * count)]);
  return kept;
}

struct Trail {
  std::vector<double> times;
  std::vector<Sketch> sketches;
  double step = 0;  ///< seconds between the camera's frames, as they were read
  double activity = 0;

  /// Between the frames on either side, unless they are far apart.
  [[nodiscard]] std::optional<Sketch> at(double time) const {
    constexpr double slack = 1e-6;
    if (!(time >= times.front() - slack && time <= times.back() + slack)) return std::nullopt;
    const auto next = std::ranges::lower_bound(times, time - slack) - times.begin();
    if (times[next] < time + slack) return sketches[next];
    const double gap = times[next] - times[next - 1];
    if (gap > std::max(0.11, 1.6 * step)) return std::nullopt;
    const auto share = static_cast<float>((time - times[next - 1]) / gap);
    const Sketch& after = sketches[next];
    Sketch sketch = sketches[next - 1];
    for (int k = 0; k < sketch_points; ++k) {
      sketch.pixels[k] = sketch.pixels[k] + share * (after.pixels[k] - sketch.pixels[k]);
      sketch.weights[k] = std::min(sketch.weights[k], after.weights[k]);
    }
    return sketch;
  }

  /// Of `now`, the sketch at `time`. `rate` is this camera's seconds for each of the bundle's. A
  /// point that jumps gets no velocity, and so no say in the clock.
  [[nodiscard]] std::array<Glimpse, sketch_points> glimpses(const Sketch& now, double time,
                                                            double rate) const {
    const double reach = std::max(0.05, step);
    const Sketch before = at(time - reach).value_or(Sketch{});
    const Sketch after = at(time + reach).value_or(Sketch{});
    std::array<Glimpse, sketch_points> result{};
    for (int k = 0; k < sketch_points; ++k) {
      result[k] = {cast<double>(now.pixels[k]), {}, now.weights[k]};
      const Vec2<float> travel = after.pixels[k] - before.pixels[k];
      const Vec2<float> bend = after.pixels[k] + before.pixels[k] - 2.0F * now.pixels[k];
      const bool smooth = dot(bend, bend) < square(0.15F * now.spread) + dot(travel, travel) / 4;
      if (smooth && before.weights[k] > 0 && after.weights[k] > 0) {
        result[k].velocity = (rate / (2 * reach)) * cast<double>(travel);
      }
    }
    return result;
  }

  /// Undoes passing swaps of a group's sides: the likeliest path through kept and swapped.
  void steady_sides(int group) {
    constexpr double swapped_cost = 0.6;  // spreads per second
    std::vector<std::array<bool, 2>> changed(times.size());
    std::array<double, 2> cost{0, swapped_cost * step};
    for (std::size_t i = 1; i < times.size(); ++i) {
      const double change = cost_of_change(sketches[i - 1], sketches[i], group);
      changed[i] = {cost[1] + change < cost[0], cost[0] + change < cost[1]};
      cost = {std::min(cost[0], cost[1] + change),
              std::min(cost[1], cost[0] + change) + swapped_cost * step};
    }
    bool swapped = cost[1] < cost[0];
    for (std::size_t i = times.size(); i-- > 0;) {
      if (swapped) sketches[i].swap_sides(group);
      swapped = swapped != changed[i][swapped ? 1 : 0];
    }
  }

  /// How much the person moves about frame `i`, beyond a detector's noise, in spreads per second.
  [[nodiscard]] double speed(std::size_t i) const {
    constexpr double span = 0.3;
    constexpr double noise = 0.06;
    const std::size_t back = std::min(i, 1 + static_cast<std::size_t>(span / step));
    const double moved = sketches[i].distance(sketches[i - back], 0.6F);
    return std::max(moved - noise, 0.003) / span;
  }

  /// How far the most mobile point is from its usual place a fifth of the time, in spreads.
  [[nodiscard]] double excursion() const {
    double most = 0;
    const std::vector<Sketch> sample = thinned(sketches, 200);
    for (int k = 0; k < sketch_points; ++k) {
      std::vector<double> xs;
      std::vector<double> ys;
      for (const Sketch& sketch : sample) {
        if (sketch.weights[k] > 0)
          xs.push_back(sketch.pixels[k].x), ys.push_back(sketch.pixels[k].y);
      }
      if (xs.size() < 10) continue;
      const Vec2<double> usual{quantile(xs), quantile(ys)};
      std::vector<double> distances;
      for (const Sketch& sketch : sample) {
        const Vec2<double> off = cast<double>(sketch.pixels[k]) - usual;
        if (sketch.weights[k] > 0) distances.push_back(std::sqrt(dot(off, off)) / sketch.spread);
      }
      most = std::max(quantile(distances, 0.8), most);
    }
    return most;
  }

 private:
  static double cost_of_change(const Sketch& a, const Sketch& b, int group) {
    float sum = 0;
    float count = 0;
    for (int k = 0; k < sketch_points; ++k) {
      if (human_landmark(k).group != group) continue;
      const float more = a.distance(k, b, other_side(k)) - a.distance(k, b, k);
      if (!std::isnan(more)) sum += more, ++count;
    }
    return count > 0 ? sum / count : 0;
  }
};

}  // namespace hypersample::detail::calibration
