// How a camera's frames lie on a recording's common timeline.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace hypersample {

/// A break in a camera's numbering.
struct ClockSkip {
  int frame = 0;  ///< the camera's first after the break
  /// How many frames it has lost by then, in all. It falls where the timeline itself lacks frames.
  double lost = 0;
};

/// An instant is a place on the timeline, counted in the timeline's frames. Had the camera lost
/// nothing, its frame `offset + rate * instant` would show it.
struct Clock {
  double offset = 0;
  double rate = 1;
  std::vector<ClockSkip> skips{};  ///< rising, in frames and in instants

  [[nodiscard]] bool is_identity() const { return offset == 0 && rate == 1 && skips.empty(); }

  [[nodiscard]] double instant_of(double frame) const {
    const auto next = std::ranges::upper_bound(skips, frame + 0.5, {}, &ClockSkip::frame);
    return (frame + (next == skips.begin() ? 0 : next[-1].lost) - offset) / rate;
  }

  /// Nothing if the camera lost that frame. It may be before its first, or after its last.
  [[nodiscard]] std::optional<double> frame_at(double instant) const {
    const double unbroken = offset + rate * instant;
    const auto start = [](const ClockSkip& skip) { return skip.frame + skip.lost - 0.5; };
    const auto next = std::ranges::upper_bound(skips, unbroken, {}, start);
    const double frame = unbroken - (next == skips.begin() ? 0 : next[-1].lost);
    if (next != skips.end() && frame >= next->frame - 0.5) return std::nullopt;
    return frame;
  }

  /// For what cannot be interpolated: the frame within half an instant, if there is one.
  [[nodiscard]] std::optional<int> nearest_frame(int instant) const {
    const std::optional<double> own = frame_at(instant);
    if (!own || std::abs(std::round(*own) - *own) > 0.5 * rate) return std::nullopt;
    return static_cast<int>(std::round(*own));
  }
};

}  // namespace hypersample
