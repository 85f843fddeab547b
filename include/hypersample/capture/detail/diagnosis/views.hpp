// A sample's people as lines of sight.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/capture/keypoint_sample.hpp"
#include "hypersample/multiview/figure.hpp"
#include "hypersample/multiview/keypoint_reader.hpp"

namespace hypersample::detail {

template <class S>
struct SampledFigure : WholeFigure<S> {
  bool outside = false;  ///< most keypoints lie beyond the camera's image
};

/// One entry of a sample as a camera would have seen it. Frames are converted on first use.
template <class S>
class SampledView {
 public:
  SampledView(const KeypointSample& sample, int entry, const Camera<S>& camera,
              const Skeleton<S>& skeleton, const KeypointLayout& layout)
      : origin(camera.position()),
        sample_(&sample),
        skeleton_(&skeleton),
        entry_(entry),
        reader_(std::array{camera}, layout, {}),
        frames_(sample.size()) {
    reader_.attach(skeleton);
  }

  [[nodiscard]] SampledView through(const Camera<S>& other) const {
    return {*sample_, entry_, other, *skeleton_, reader_.layout()};
  }
  [[nodiscard]] const Camera<S>& camera() const { return reader_.rig[0]; }
  [[nodiscard]] const KeypointSample& sample() const { return *sample_; }

  /// The largest people at the instant of the sample's frame `index`.
  std::span<const SampledFigure<S>> people(int index) {
    index = sample_->shifted(index, lag);
    if (index < 0) return {};
    auto& people = frames_[index];
    return people ? *people : people.emplace(convert(sample_->frames[index][entry_]));
  }

  Vec3<S> origin;
  int lag = 0;  ///< frames by which this view shows an instant late

 private:
  static constexpr std::size_t most_people = 8;

  std::vector<SampledFigure<S>> convert(std::span<const float> values) {
    const std::array detections{values};
    const int stride = 3 * reader_.layout().size();
    std::vector<SampledFigure<S>> people(reader_.people(detections, 0));
    for (int i = 0; i < std::ssize(people); ++i) {
      SampledFigure<S>& figure = people[i];
      reader_.read(detections, 0, i, figure.points);
      S best = 0;
      for (const Sighting<S>& point : figure.points) best = max(point.precision, best);
      // Precision goes with the fourth power of the score: this drops a third of the best score.
      for (Sighting<S>& point : figure.points) {
        if (point.precision <= best / 81) point = {};
      }
      figure.outline(*skeleton_, origin, figure.points);
      figure.outside = is_outside(values.subspan(i * stride, stride));
    }
    std::erase_if(people, [](const auto& f) { return !f.outside && !(f.bearing.spread > 0); });
    std::ranges::sort(people, {}, [](const auto& f) { return -f.bearing.spread; });
    people.resize(std::min(people.size(), most_people));
    return people;
  }

  [[nodiscard]] bool is_outside(std::span<const float> person) const {
    const auto beyond = [](float pixel, int size) {
      return std::abs(pixel / static_cast<float>(size) - 0.5F) > 0.6F;
    };
    int votes = 0;
    for (std::size_t i = 0; i < person.size(); i += 3) {
      if (!(person[i + 2] > 0)) continue;
      votes += beyond(person[i], camera().width) || beyond(person[i + 1], camera().height) ? 1 : -1;
    }
    return votes > 0;
  }

  const KeypointSample* sample_;
  const Skeleton<S>* skeleton_;
  int entry_;
  KeypointReader<S, 1, dynamic> reader_;
  std::vector<std::optional<std::vector<SampledFigure<S>>>> frames_;
};

}  // namespace hypersample::detail
