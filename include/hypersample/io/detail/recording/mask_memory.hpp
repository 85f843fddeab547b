// One camera's masks as runs, so that a frame that is read again is not decoded again.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "hypersample/image/basic_image.hpp"

namespace hypersample::io::detail {

/// A mask's pixels are 0 or 255. Threads may `recall` at once.
class MaskMemory {
 public:
  explicit MaskMemory(std::size_t bytes) : room_(bytes) {}

  [[nodiscard]] bool full() const { return used_ >= room_; }

  void keep(int frame, const BasicImage<std::uint8_t>& mask) {
    if (full() || kept_.contains(frame)) return;
    Runs& runs = kept_[frame] = {mask.width, mask.height, {}};
    const std::uint8_t* first = mask.pixels.data();
    for (std::size_t at = 0; at < mask.pixels.size();) {
      const int other = runs.ends.size() % 2 == 0 ? 255 : 0;
      const void* change = std::memchr(first + at, other, mask.pixels.size() - at);
      at =
          change != nullptr ? static_cast<const std::uint8_t*>(change) - first : mask.pixels.size();
      runs.ends.push_back(static_cast<std::uint32_t>(at));
    }
    runs.ends.shrink_to_fit();
    used_ += sizeof(Runs) + sizeof(std::uint32_t) * runs.ends.size();
  }

  /// False if that frame was not kept.
  bool recall(int frame, BasicImage<std::uint8_t>& mask) const {
    const auto found = kept_.find(frame);
    if (found == kept_.end()) return false;
    const auto& [width, height, ends] = found->second;
    mask.width = width;
    mask.height = height;
    mask.pixels.assign(ends.empty() ? 0 : ends.back(), 0);
    for (std::size_t i = 1; i < ends.size(); i += 2)
      std::memset(&mask.pixels[ends[i - 1]], 255, ends[i] - ends[i - 1]);
    return true;
  }

 private:
  struct Runs {
    int width = 0, height = 0;
    std::vector<std::uint32_t> ends;  // of the background and the subject in turn
  };

  std::unordered_map<int, Runs> kept_;
  std::size_t room_, used_ = 0;
};

}  // namespace hypersample::io::detail
