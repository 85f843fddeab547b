// The observation of the silhouette likelihoods: one mask per camera.
#pragma once

#include <algorithm>
#include <concepts>
#include <ranges>

#include "hypersample/camera/camera.hpp"
#include "hypersample/image/image_view.hpp"

namespace hypersample {

/// One `MaskView` per camera, in the rig's order. An empty view is a camera without a frame.
template <class Masks>
concept MaskRange =
    std::ranges::random_access_range<const Masks> && std::ranges::sized_range<const Masks> &&
    std::convertible_to<std::ranges::range_reference_t<const Masks>, MaskView>;

/// The error's index is the first camera whose mask is wrong or absent.
template <class S, int Views, MaskRange Masks>
Error check_masks(const Rig<S, Views>& rig, const Masks& masks) {
  const int count = static_cast<int>(std::ranges::size(masks));
  if (count != rig.size()) {
    return {"the number of masks is not the number of cameras", std::min(count, rig.size())};
  }
  for (int view = 0; view < count; ++view) {
    const MaskView mask = std::ranges::begin(masks)[view];
    if (!mask.empty() && (mask.width != rig[view].width || mask.height != rig[view].height)) {
      return {"the mask's size is not the camera's image size", view};
    }
  }
  return {};
}

}  // namespace hypersample
