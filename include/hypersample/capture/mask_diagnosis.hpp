// Checks a recording's masks against its calibration.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>
#include <vector>

#include "hypersample/capture/detail/diagnosis/verdict.hpp"
#include "hypersample/image/detail/blobs.hpp"

namespace hypersample {

/// Any camera's masks, in any order.
struct MaskFootage {
  double rate = 0;          ///< frames per second
  std::vector<int> frames;  ///< how many each camera has
  /// Valid until the next call; empty if there is none.
  std::function<MaskView(int view, int frame)> read;
};

/// Whether a mask shows its subject in black on white, by most of its border being foreground.
inline bool is_inverted(const MaskView& mask) {
  if (mask.empty()) return false;
  int votes = 0;
  const auto vote = [&](int x, int y) { votes += mask(x, y) != 0 ? 1 : -3; };
  for (int x = 0; x < mask.width; ++x) vote(x, 0), vote(x, mask.height - 1);
  for (int y = 0; y < mask.height; ++y) vote(0, y), vote(mask.width - 1, y);
  return votes > 0;
}

namespace detail {

/// Each blob as keypoints: its centre, and then its furthest pixel in each of many directions. What
/// the image's border cuts off has a low score.
inline void add_hull(const MaskView& mask, const Blob& blob, std::span<const Vec2<int>> cells,
                     int step, std::vector<float>& people) {
  constexpr int directions = 2 * Outline::slots - 1;
  std::vector<Vec2<int>> rim;
  for (const Vec2<int>& cell : cells) {
    for (int y = std::max(step * (cell.y - 1), -1); y <= step * (cell.y + 1); y += step) {
      const auto open = [&](int x) { return !mask.contains(x, y) || mask(x, y) == 0; };
      if (open(step * (cell.x - 1)) || open(step * (cell.x + 1))) {
        rim.push_back(step * cell);
        break;
      }
    }
  }
  if (rim.empty()) return;
  const std::size_t first = people.size();
  people.insert(people.end(), {blob.centre.x, blob.centre.y, 1});
  for (int k = 0; k < directions; ++k) {
    const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(k) / directions;
    const Vec2<float> way{std::sin(angle), std::cos(angle)};
    const auto along = [&](const Vec2<int>& pixel) { return dot(cast<float>(pixel), way); };
    const Vec2<int> cell = std::ranges::max(rim, {}, along);
    Vec2<int> best = cell;
    for (int y = cell.y - step; y <= cell.y + step; ++y) {
      for (int x = cell.x - step; x <= cell.x + step; ++x) {
        if (mask.contains(x, y) && mask(x, y) != 0 && along({x, y}) > along(best)) best = {x, y};
      }
    }
    const bool cut =
        !mask.contains(best.x - 1, best.y - 1) || !mask.contains(best.x + 1, best.y + 1);
    if (cut) people[first + 2] = 0;
    people.insert(people.end(),
                  {static_cast<float>(best.x), static_cast<float>(best.y), cut ? 0.5F : 1.F});
  }
}

}  // namespace detail

/// As for keypoints, by the planes through two cameras that touch the subject. While all is well it
/// reads two masks of each second.
template <std::ranges::range Cameras>
Diagnosis diagnose(const Cameras& cameras, const MaskFootage& footage,
                   const DiagnosisOptions& options = {}) {
  require(footage.rate > 0, "the frame rate is not positive");
  BlobFinder finder;
  const auto fill = [&](int view, int frame, std::vector<float>& people) {
    people.clear();
    const MaskView mask = footage.read(view, frame);
    std::vector<std::pair<float, std::vector<float>>> hulls;
    const auto blobs =
        finder(mask, [&](const Blob& blob, std::span<const Vec2<int>> cells, int step) {
          detail::add_hull(mask, blob, cells, step, hulls.emplace_back(blob.area, 0).second);
        });
    for (const auto& [area, hull] : hulls) {
      if (area >= blobs.back().area) people.insert(people.end(), hull.begin(), hull.end());
    }
  };
  const CorrectedKeypoints hulls(
      {footage.rate, footage.frames, detail::remembering(footage.frames, fill)},
      detail::no_corrections(cameras), std::vector<Landmark>(2 * detail::Outline::slots));
  return detail::judge({hulls, true}, options);
}

}  // namespace hypersample
