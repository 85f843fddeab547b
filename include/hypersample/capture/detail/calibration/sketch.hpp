// A person in one image, on the landmarks of the human preset.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "hypersample/body/human.hpp"
#include "hypersample/body/layouts.hpp"
#include "hypersample/image/keypoints.hpp"
#include "hypersample/math/detail/sort_by.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample::detail::calibration {

inline constexpr auto calibrating_body = human_body();
inline constexpr int sketch_points = human_size.landmarks;

inline int human_landmark(std::string_view name) {
  return calibrating_body.skeleton().find_landmark(name);
}
inline const Landmark& human_landmark(int k) { return calibrating_body.skeleton().landmarks[k]; }
inline int other_side(int k) { return human_landmark(k).mirror < 0 ? k : human_landmark(k).mirror; }

/// A landmark of the preset as it stands, with y up from the floor.
inline Vec3<float> standing_point(int k) {
  const Skeleton<float> skeleton = calibrating_body.skeleton();
  Vec3<float> point{0, 0.915F, 0};
  for (int site = human_landmark(k).site; site >= 0;
       site = skeleton.parts[skeleton.sites[site].part].pivot) {
    point += skeleton.sites[site].position;
  }
  return point;
}

struct Sketch {
  std::array<Vec2<float>, sketch_points> pixels{};
  std::array<float, sketch_points> weights{};  ///< 0 for a missing point
  Vec2<float> centre;
  float spread = 0;  ///< pixels from the centre, root mean square; 0 if too few points are seen

  void measure() {
    Vec2<float> sum;
    float count = 0;
    for (int k = 0; k < sketch_points; ++k) {
      if (weights[k] > 0) sum = sum + pixels[k], ++count;
    }
    if (count < 6) return;
    centre = (1 / count) * sum;
    float squares = 0;
    for (int k = 0; k < sketch_points; ++k) {
      if (weights[k] > 0) squares += dot(pixels[k] - centre, pixels[k] - centre);
    }
    spread = std::isnormal(squares) ? std::sqrt(squares / count) : 0;
  }

  void swap_sides(int group) {
    for (int k = 0; k < sketch_points; ++k) {
      if (human_landmark(k).group != group || other_side(k) <= k) continue;
      std::swap(pixels[k], pixels[other_side(k)]);
      std::swap(weights[k], weights[other_side(k)]);
    }
  }

  /// From point `k` to the other's point `j`, in spreads; NaN if either is missing.
  [[nodiscard]] float distance(int k, const Sketch& other, int j) const {
    const Vec2<float> step = other.pixels[j] - pixels[k];
    return weights[k] > 0 && other.weights[j] > 0 ? std::sqrt(dot(step, step)) / spread : NAN;
  }

  /// The mean over points, whichever side is nearer, with none counted as further than `limit`.
  [[nodiscard]] float distance(const Sketch& other, float limit) const {
    float sum = 0;
    float count = 0;
    for (int k = 0; k < sketch_points; ++k) {
      const float own = distance(k, other, k);
      if (std::isnan(own)) continue;
      sum += std::min({own, distance(k, other, other_side(k)), limit});
      ++count;
    }
    return count < 3 ? limit : sum / count;
  }
};

class SketchReader {
 public:
  explicit SketchReader(const KeypointLayout& layout) : stride_(3 * layout.points.size()) {
    for (int k = 0; k < sketch_points; ++k)
      sources_[k] = layout.find(human_landmark(k).name.view());
  }

  /// The largest people. Scores count against the frame's highest, as in the tracker.
  [[nodiscard]] std::vector<Sketch> read(std::span<const float> values) const {
    constexpr std::size_t most_people = 8;
    constexpr float widest_scale = 100;  // more is a fault in the data
    float top = 0;
    for (std::size_t i = 2; i < values.size(); i += 3) {
      if (values[i] <= widest_scale) top = std::max(values[i], top);
    }
    std::vector<Sketch> people;
    for (; values.size() >= stride_; values = values.subspan(stride_)) {
      Sketch sketch;
      for (int k = 0; k < sketch_points; ++k) {
        if (sources_[k] < 0) continue;
        const std::span point = values.subspan(3L * sources_[k], 3);
        const float trust =
            square(square(std::min(point[2] / (KeypointOptions{}.confident * top), 1.0F)));
        if (!(point[2] > 0 && trust > float{faint_share} && std::isfinite(point[0] + point[1])))
          continue;
        sketch.pixels[k] = {point[0], point[1]};
        sketch.weights[k] = trust;
      }
      sketch.measure();
      if (sketch.spread > 0) people.push_back(sketch);
    }
    if (people.size() > most_people) {
      sort_by(people, [](const Sketch& sketch) { return -sketch.spread; });
      people.resize(most_people);
    }
    return people;
  }

 private:
  std::size_t stride_;
  std::array<int, sketch_points> sources_{};
};

}  // namespace hypersample::detail::calibration
