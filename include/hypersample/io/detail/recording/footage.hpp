// A recording's files as the footage that a diagnosis or a calibration reads.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "hypersample/capture/detail/diagnosis/layout.hpp"
#include "hypersample/capture/footage.hpp"
#include "hypersample/io/keypoint_source.hpp"

namespace hypersample::io::detail {

/// Per view, the recording's frames up to the last that it has of that kind.
inline std::vector<int> frames_of(const Recording& recording, Entry Recording::View::* kind) {
  std::vector<int> counts;
  for (const Recording::View& view : recording.views()) {
    int& count = counts.emplace_back((view.*kind).empty() ? 0 : recording.frame_count());
    while (count > 0 && !recording.number(view.*kind, count - 1)) --count;
  }
  return counts;
}

/// The recording and the source must outlive it. A file is read once if the take is short.
inline KeypointFootage keypoint_footage(const Recording& recording, KeypointSource& source,
                                        double rate) {
  const std::vector<int> frames = frames_of(recording, &Recording::View::keypoints);
  const auto read = [&source](int view, int frame, std::vector<float>& people) {
    const std::span<const float> values = source.read(view, frame);
    people.assign(values.begin(), values.end());
  };
  const auto taken = [&recording, rate](int view, int frame) -> std::optional<double> {
    const Entry& entry = recording.views()[view].keypoints;
    if (entry.times.empty() && recording.number(entry, frame)) return frame;
    const std::optional<double> time = recording.time(entry, frame);
    return time ? std::optional(*time * rate) : std::nullopt;
  };
  return {rate, frames, hypersample::detail::remembering(frames, read), taken};
}

/// Spelled for `skeleton`. If neither the options nor the files give it, the sample chooses among
/// those of its length.
inline KeypointLayout settle_layout(KeypointSource& source, const TakeOptions& options,
                                    const Skeleton<float>& skeleton, const KeypointSample& sample) {
  if (!options.layout && source.names().empty()) {
    const int points = source.layout().size();
    const auto likeliest = likeliest_layout(skeleton, points, sample);
    source.set_layout(likeliest ? *likeliest : layout_with(points, options.folders.keypoints));
  }
  return source.layout_for(skeleton);
}

}  // namespace hypersample::io::detail
