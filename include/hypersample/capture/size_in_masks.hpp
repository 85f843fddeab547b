// The size of the subject from masks alone, which tells a calibration's unit of length.
#pragma once

#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "hypersample/math/detail/weighted_median.hpp"
#include "hypersample/pipeline/detail/detector/blobs.hpp"

namespace hypersample {

/// The main person's median size relative to a generic body, in the calibration's unit, over the
/// first frames in which two views agree on somebody: what `unit_for` takes. `read(frame)` gives
/// masks that suit the cameras.
template <std::ranges::range Cameras, class Read>
std::optional<float> size_in_masks(const Cameras& cameras, int frames, Read read) {
  const Rig<float> rig(cameras);
  BlobGrouper group_blobs;
  std::vector<float> sizes;
  for (int frame = 0; frame < frames && sizes.size() < 3; ++frame) {
    const std::span<const BlobGroup> groups = group_blobs(rig, read(frame));
    if (!groups.empty() && groups[0].members.size() > 1) sizes.push_back(groups[0].size);
  }
  return median(sizes);
}

}  // namespace hypersample
