// A whole recording's keypoints, as they were filmed and as they should have been.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "hypersample/capture/correction.hpp"
#include "hypersample/capture/detail/keypoint_blender.hpp"
#include "hypersample/capture/keypoint_sample.hpp"

namespace hypersample {

/// Any camera's frames, in any order.
struct KeypointFootage {
  double rate = 0;          ///< frames per second
  std::vector<int> frames;  ///< how many each camera has
  /// x, y, score of each point of each person, valid until the next call.
  std::function<std::span<const float>(int view, int frame)> read;
  /// When a frame was really taken, within half a frame of its number; nothing if it never was.
  std::function<std::optional<double>(int view, int frame)> taken = [](int /*view*/, int frame) {
    return frame;
  };
};

inline KeypointSample sample_keypoints(const KeypointFootage& footage) {
  KeypointFrame views(footage.frames.size());
  const int frames = views.empty() ? 0 : std::ranges::max(footage.frames);
  return sample_keypoints(frames, footage.rate, [&](int frame) -> auto& {
    for (int view = 0; view < std::ssize(views); ++view) {
      const auto values =
          frame < footage.frames[view] ? footage.read(view, frame) : std::span<const float>();
      views[view].assign(values.begin(), values.end());
    }
    return views;
  });
}

namespace detail {

/// A `KeypointFootage::read` that holds the last of what `fill(view, frame, people)` gave, so that
/// memory does not grow with a long take.
inline auto remembering(std::span<const int> frames,
                        std::function<void(int, int, std::vector<float>&)> fill) {
  constexpr int most = 2039;  // a prime, so that frames at any stride spread over it
  using Held = std::vector<std::pair<int, std::vector<float>>>;
  const auto held = std::make_shared<std::vector<Held>>();
  for (const int count : frames)
    held->emplace_back(std::clamp(count, 1, most), Held::value_type{-1, {}});
  return [held, fill = std::move(fill)](int view, int frame) {
    auto& [number, people] = (*held)[view][frame % (*held)[view].size()];
    if (number != frame) fill(view, frame, people);
    number = frame;
    return std::span<const float>(people);
  };
}

}  // namespace detail

/// Every camera's keypoints at the instants of one timeline, as the corrected cameras would have
/// seen them. Each person is interpolated, whatever their place in the list and their sides.
class CorrectedKeypoints {
 public:
  template <class S>
  CorrectedKeypoints(KeypointFootage footage, std::span<const CameraCorrection> corrections,
                     const Skeleton<S>& skeleton, const KeypointLayout& layout)
      : CorrectedKeypoints(std::move(footage), corrections,
                           detail::layout_points(skeleton, layout)) {}
  CorrectedKeypoints(KeypointFootage footage, std::span<const CameraCorrection> corrections,
                     std::vector<Landmark> points)
      : footage_(std::move(footage)), blender_(std::move(points)), views_(corrections.size()) {
    require(footage_.frames.size() == views_.size(), "each camera needs one correction");
    for (int view = 0; view < size(); ++view) correct(view, corrections[view]);
  }

  /// From now on it extrapolates rather than wait for a frame that belongs to a later instant.
  void stay_online() { online_ = true; }

  void correct(int view, const CameraCorrection& correction) {
    require(std::abs(correction.offset) < 1e9 && correction.rate > 0 && correction.source < size(),
            "a camera's correction is out of range");
    View& own = views_[view];
    own.correction = correction;
    own.clock = correction.clock();
    own.source = correction.source < 0 ? view : correction.source;
    own.numbers.fill(-1);
  }

  [[nodiscard]] int size() const { return static_cast<int>(views_.size()); }
  [[nodiscard]] double rate() const { return footage_.rate; }
  [[nodiscard]] int frames(int view) const { return footage_.frames[views_[view].source]; }
  [[nodiscard]] const std::vector<Landmark>& points() const { return blender_.points(); }
  [[nodiscard]] const CameraCorrection& correction(int view) const {
    return views_[view].correction;
  }
  [[nodiscard]] const Clock& clock(int view) const { return views_[view].clock; }

  [[nodiscard]] int instants() const {
    std::vector<CameraCorrection> corrections;
    std::vector<int> counts;
    for (int view = 0; view < size(); ++view) {
      corrections.push_back(correction(view));
      counts.push_back(frames(view));
    }
    return timeline_length(corrections, counts);
  }

  /// These hold until the next call.
  const KeypointFrame& operator()(int instant) {
    frame_.resize(views_.size());
    for (int view = 0; view < size(); ++view) fill(view, instant, clock(view), frame_[view]);
    return frame_;
  }
  std::span<const float> at(int view, double instant, const Clock& clock) {
    fill(view, instant, clock, people_);
    return people_;
  }

 private:
  static constexpr int widest_step = 4;  // frames between those of the slowest camera

  struct View {
    CameraCorrection correction;
    Clock clock;
    int source = 0;
    std::array<int, widest_step + 1> numbers{};  // of the last frames read
    std::array<std::vector<float>, widest_step + 1> people;
  };
  struct Shot {
    int frame = -1;
    double taken = NAN;
  };

  void fill(int view, double instant, const Clock& clock, std::vector<float>& people) {
    people.clear();
    const double own = clock.frame_at(instant).value_or(-1);
    if (correction(view).left_out || own < -0.5 || own >= frames(view) - 0.5) return;
    constexpr double same = 0.02;
    Shot nearer = next_shot(view, own + same, -1);
    Shot further;
    if (!(own - nearer.taken < same)) further = next_shot(view, own + same, 1);
    if (online_ && further.taken - own > clock.rate / 2) {
      further = nearer.frame < 0 || further.frame - nearer.frame > widest_step
                    ? Shot{}
                    : next_shot(view, nearer.taken - same, -1);
    }
    if (nearer.frame < 0 || std::abs(further.taken - own) < own - nearer.taken)
      std::swap(nearer, further);
    const bool paired = further.frame >= 0 && std::abs(further.frame - nearer.frame) <= widest_step;
    if (nearer.frame < 0 || (!paired && std::abs(nearer.taken - own) > 0.5)) return;
    people = restored(view, nearer.frame);
    if (!paired) return;
    const double start = clock.instant_of(nearer.taken);
    const double share = (instant - start) / (clock.instant_of(further.taken) - start);
    if (std::abs(share) <= 1)
      blender_.blend(people, restored(view, further.frame), static_cast<float>(share));
  }

  /// The nearest one that was taken after `time`, or before it if `way` is negative.
  [[nodiscard]] Shot next_shot(int view, double time, int way) const {
    for (int step = 0; step <= widest_step; ++step) {
      const int frame = static_cast<int>(std::floor(time + 0.5)) + way * step;
      if (frame < 0 || frame >= frames(view)) continue;
      const std::optional<double> taken = footage_.taken(views_[view].source, frame);
      if (taken && way * (*taken - time) >= 0) return {frame, *taken};
    }
    return {};
  }

  const std::vector<float>& restored(int view, int frame) {
    View& own = views_[view];
    std::vector<float>& people = own.people[frame % own.people.size()];
    if (own.numbers[frame % own.people.size()] == frame) return people;
    const CameraCorrection& correction = own.correction;
    const CameraStretch stretch = correction.stretch_of(frame);
    const auto values =
        stretch.left_out ? std::span<const float>() : footage_.read(own.source, frame);
    people.assign(values.begin(), values.end());
    own.numbers[frame % own.people.size()] = frame;
    if (correction.pixels.is_identity() && !stretch.turn) return people;
    const auto count = static_cast<int>(points().size());
    for (int i = 0; i < std::ssize(values) / (3 * count) * count; ++i) {
      // A detector takes a mirrored left hand for a right one.
      const int mirror = correction.pixels.determinant() < 0 ? points()[i % count].mirror : -1;
      const float* from = &values[3 * (mirror < 0 ? i : i - i % count + mirror)];
      std::optional pixel = correction.pixels(cast<double>(Vec2<float>{from[0], from[1]}));
      if (stretch.turn) pixel = correction.turned(*pixel, *stretch.turn);
      const Vec3<float> point =
          pixel && from[2] > 0
              ? Vec3<float>{static_cast<float>(pixel->x), static_cast<float>(pixel->y), from[2]}
              : Vec3<float>{};
      std::ranges::copy(std::array{point.x, point.y, point.z}, &people[3 * i]);
    }
    return people;
  }

  KeypointFootage footage_;
  detail::KeypointBlender blender_;
  std::vector<View> views_;
  bool online_ = false;
  KeypointFrame frame_;
  std::vector<float> people_;
};

}  // namespace hypersample
