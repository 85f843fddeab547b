// Turns a detector's numbers into sightings of a body's landmarks.
#pragma once

#include <algorithm>
#include <iterator>
#include <limits>

#include "hypersample/body/layouts.hpp"
#include "hypersample/body/skeleton.hpp"
#include "hypersample/camera/camera.hpp"
#include "hypersample/image/keypoints.hpp"
#include "hypersample/multiview/sighting.hpp"

namespace hypersample {

/// `Landmarks` is the capacity for the body's landmarks.
template <class S, int Views, int Landmarks>
class KeypointReader {
 public:
  using Person = Storage<Sighting<S>, Landmarks>;

  template <class Cameras>
  KeypointReader(const Cameras& cameras, const KeypointLayout& layout,
                 const KeypointOptions& settings)
      : rig(cameras), options(settings), layout_(layout) {}

  [[nodiscard]] Error validate() const {
    if (layout_.size() == 0) return {"the keypoint layout is empty"};
    const Error error = rig.validate();
    return error ? error : options.validate();
  }

  /// Matches the layout to the body's landmarks by name, the first time, and takes its scale.
  void attach(const Skeleton<S>& skeleton) {
    precision_ = 1 / square(static_cast<S>(options.deviation) * skeleton.scale);
    if (!sources_.empty()) return;
    for (const Landmark& landmark : skeleton.landmarks) {
      sources_.push_back(layout_.find(landmark.name.view()));
      matched_ += sources_.back() >= 0 ? 1 : 0;
    }
  }

  /// Takes the frame's highest score for 1, so that a detector's scale of scores does not matter.
  void weigh_scores(const Detections auto& detections) {
    constexpr S widest_scale = 100;  // more is a fault in the data
    top_score_ = 0;
    for (int view = 0; view < rig.size(); ++view) {
      for (int i = 2; i < value_count(detections[view]); i += 3) {
        const auto score = static_cast<S>(value_at(detections[view], i));
        if (score <= widest_scale) top_score_ = max(score, top_score_);
      }
    }
    if (!(top_score_ > std::numeric_limits<S>::epsilon())) top_score_ = 1;
  }

  /// The number of landmarks that the layout has.
  [[nodiscard]] int matched() const { return matched_; }
  [[nodiscard]] const KeypointLayout& layout() const { return layout_; }

  [[nodiscard]] int people(const Detections auto& detections, int view) const {
    return value_count(detections[view]) / (3 * layout_.size());
  }

  [[nodiscard]] Error check(const Detections auto& detections) const {
    if (std::ssize(detections) != rig.size()) return {"the frame lacks one entry per camera"};
    for (int view = 0; view < rig.size(); ++view) {
      if (!has_keypoint_rows(detections[view])) {
        return {"a camera's matrix of keypoints does not have the columns x, y and score", view};
      }
      if (value_count(detections[view]) % (3 * layout_.size()) != 0) {
        return {"a camera's keypoints are not x, y, score for whole people of the layout", view};
      }
    }
    return {};
  }

  void read(const Detections auto& detections, int view, int person, Person& out) const {
    using L = NativeLanes<S>;
    const auto& values = detections[view];
    const Camera<S>& camera = rig[view];
    const auto confident = static_cast<S>(options.confident) * top_score_;
    out.resize(sources_.size());
    for (int first = 0; first < out.size(); first += lane_count<L>) {
      const int count = std::min(lane_count<L>, out.size() - first);
      Vec3<L> found = cast<L>(Vec3<S>{camera.principal.x, camera.principal.y, 0});
      for (int lane = 0; lane < count; ++lane) {
        if (sources_[first + lane] < 0) continue;
        const int x = 3 * (layout_.size() * person + sources_[first + lane]);
        const auto value = map(Vec3<int>{x, x + 1, x + 2},
                               [&](int i) { return static_cast<S>(value_at(values, i)); });
        if (value.z > 0 && std::isfinite(value.x + value.y + value.z)) insert(found, lane, value);
      }
      const PixelRay<L> ray = camera.ray(Vec2<L>{found.x, found.y});
      const L trust = square(square(min(found.z, L(confident)) * (1 / confident)));
      const L precision = select(ray.valid, precision_ * trust, L(0));
      // A calibration's rounded rotation would otherwise add an offset along the ray.
      const Vec3<L> direction = select(ray.valid, normalised(ray.direction), Vec3<L>{});
      for (int lane = 0; lane < count; ++lane) {
        out[first + lane] = {extract(direction, lane), get_lane(precision, lane)};
      }
    }
  }

  Rig<S, Views> rig;
  KeypointOptions options;

 private:
  KeypointLayout layout_;
  Storage<int, Landmarks> sources_;  // per landmark, its place in the layout or -1
  int matched_ = 0;
  S precision_ = 0, top_score_ = 1;
};

}  // namespace hypersample
