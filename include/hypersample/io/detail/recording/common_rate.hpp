// The one rate at which a recording's frames are counted, when it has videos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/io/entry.hpp"

namespace hypersample::io::detail {

/// The highest rate that two of the videos reach, since a frame wants two views. With `given`, it
/// is that. Videos of one rate or one length are then taken to have been shot at it, as slow motion
/// is, and their `times` are stretched.
inline std::optional<double> common_rate(std::span<Entry* const> entries,
                                         std::optional<double> given) {
  std::vector<Entry*> videos;
  std::vector<double> rates;
  for (Entry* entry : entries) {
    if (!entry->video || !entry->video->fps) continue;
    videos.push_back(entry);
    rates.push_back(*entry->video->fps);
  }
  if (videos.empty()) return given;
  std::vector<double> falling = rates;
  std::ranges::sort(falling, std::greater{});
  const double common = falling[std::min<std::size_t>(1, falling.size() - 1)];
  if (!given) return common;
  const bool one_rate = falling.front() <= 1.01 * falling.back();
  const bool one_length = std::ranges::all_of(
      videos, [&](const Entry* video) { return video->count == videos[0]->count; });
  for (std::size_t i = 0; i < videos.size() && (one_rate || one_length); ++i) {
    for (double& time : videos[i]->times) time *= (one_rate ? common : rates[i]) / *given;
  }
  return given;
}

/// Numbered frames that lie within a video of the same camera were made from it, one from each.
inline void borrow_times(Entry& entry, const Entry& video) {
  if (!entry.numbered() || entry.empty() || !video.video) return;
  if (entry.first < video.first || entry.last > video.last) return;
  entry.times.assign(video.times.begin() + (entry.first - video.first),
                     video.times.begin() + (entry.last + 1 - video.first));
}

}  // namespace hypersample::io::detail
