// Tells keypoint layouts of one length apart by the body's proportions, in the images alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "hypersample/body/detail/size.hpp"
#include "hypersample/body/layouts.hpp"
#include "hypersample/capture/keypoint_sample.hpp"

namespace hypersample {
namespace detail {

/// Two keypoints on one rigid part. An image can shorten their distance but not stretch it.
struct RigidPair {
  int first = 0, second = 0;  ///< places in the layout
  double length = 0;
};

/// The mean logarithm by which pairs are far longer than the person's other pairs allow.
inline std::optional<double> stretch(std::span<const RigidPair> pairs, const float* person) {
  std::vector<std::pair<double, double>> ratios;  // with the pair's length, as its weight
  for (const RigidPair& pair : pairs) {
    const float* a = person + 3 * pair.first;
    const float* b = person + 3 * pair.second;
    const double ratio = static_cast<double>(std::hypot(a[0] - b[0], a[1] - b[1])) / pair.length;
    if (!(a[2] > 0 && b[2] > 0 && std::isnormal(ratio))) continue;
    ratios.emplace_back(ratio, pair.length);
  }
  const auto size = median_ratio<double>([&](auto visit) {
    for (const auto& [ratio, length] : ratios) visit(ratio, length);
  });
  if (!size || ratios.size() < 6) return std::nullopt;
  double sum = 0;
  for (const auto& ratio : ratios) sum += std::max(std::log(ratio.first / *size / 2), 0.0);
  return sum / static_cast<double>(ratios.size());
}

/// The median over people, if any shows enough.
template <class S>
std::optional<double> stretch(const Skeleton<S>& skeleton, const KeypointLayout& layout,
                              const KeypointSample& sample) {
  const auto place = [&](int k) { return layout.find(skeleton.landmarks[k].name.view()); };
  std::vector<RigidPair> pairs;
  each_rigid_pair(skeleton, [&](int k, int other, S length, bool /*to_pivot*/) {
    const RigidPair pair{place(k), place(other), static_cast<double>(length)};
    if (pair.first >= 0 && pair.second >= 0) pairs.push_back(pair);
  });
  const std::size_t stride = 3 * layout.points.size();
  std::vector<double> values;
  for (int index = 0; index < sample.size(); index += 1 + sample.size() / 24) {
    for (const std::vector<float>& view : sample.frames[index]) {
      for (std::size_t first = 0; first + stride <= view.size(); first += stride) {
        if (const auto value = stretch(pairs, &view[first])) values.push_back(*value);
      }
    }
  }
  return median(values);
}

}  // namespace detail

/// The known layout of `points` points that clearly gives the sample the body's proportions better
/// than the others of that length, or the only one. It needs no calibration.
template <class S>
std::optional<KeypointLayout> likeliest_layout(const Skeleton<S>& skeleton, int points,
                                               const KeypointSample& sample) {
  const bool alone = std::ranges::count(keypoint_layouts, points, &KeypointLayout::size) == 1;
  std::optional<KeypointLayout> best;
  double least = HUGE_VAL;
  double next = HUGE_VAL;
  for (const KeypointLayout& layout : keypoint_layouts) {
    if (layout.size() != points) continue;
    if (alone) return layout;
    const auto stretch = detail::stretch(skeleton, layout, sample);
    if (!stretch) return std::nullopt;
    if (*stretch < least) best = layout;
    next = std::clamp(*stretch, least, next);
    least = std::min(*stretch, least);
  }
  return next < 2 * least + 0.03 ? std::nullopt : best;
}

/// Empty, unless the sample clearly has another of the known layouts.
template <class S>
std::string layout_doubt(const Skeleton<S>& skeleton, const KeypointLayout& layout,
                         const KeypointSample& sample) {
  const bool known = std::ranges::count(keypoint_layouts, layout.name, &KeypointLayout::name) > 0;
  const auto likeliest = known ? likeliest_layout(skeleton, layout.size(), sample) : std::nullopt;
  if (!likeliest || likeliest->name == layout.name) return {};
  return "the keypoints are not in the layout " + std::string(layout.name) +
         ": the body's proportions fit the layout " + std::string(likeliest->name);
}

}  // namespace hypersample
