// What the library asks of a pose network, and one look through it. A network has
//   layout()            the order of its points, which must name shoulders and hips
//   crop_size()         pixels each way
//   operator()(crop)    a `NetworkOutput`, valid until the next call
//   find_people(image, part)  optional: a vector of `Region`s, of people within that part
//   adjust(keypoints)   optional: takes its known biases out of x, y, score of each point
// A crop is upright along the person's trunk, centred on the hips, and leaves a margin of a
// quarter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <optional>
#include <span>
#include <vector>

#include "hypersample/body/layouts.hpp"
#include "hypersample/image/soft_mask.hpp"

namespace hypersample {

/// Places run from 0, 0 at the crop's top left corner to 1, 1.
struct NetworkOutput {
  float presence = 1;                   ///< the probability that the crop shows a person
  std::span<const Vec3<float>> points;  ///< a place and a score from 0 to 1, for each of the layout
  ImageView<float> mask{};              ///< optional: log odds of the person, over the whole crop
  /// Optional: log odds for each point, which then give it its exact place and its score. Cell
  /// x, y of n is at the place x / n, y / n.
  std::span<const ImageView<float>> heatmaps{};
};

template <class Network>
concept PoseNetwork = requires(Network network, ImageView<Rgb> crop) {
  { network.layout() } -> std::convertible_to<KeypointLayout>;
  { network.crop_size() } -> std::convertible_to<int>;
  { network(crop) } -> std::convertible_to<NetworkOutput>;
};

/// One person in one image. The default is nobody.
struct Sight {
  float presence = 0;
  Region region;                 ///< that frames the person as they were found
  std::vector<float> keypoints;  ///< x, y, score in the image; 0, 0, 0 for one outside it
  SoftMask mask;

  [[nodiscard]] bool empty() const { return keypoints.empty(); }

  /// A network is often sure of a person in clutter, but its points then score about this.
  static constexpr float clutter = 0.3F;

  /// The mean score of the points that have a name. One outside the image counts as clutter.
  [[nodiscard]] float clarity(const KeypointLayout& layout) const {
    float sum = 0;
    float count = 0;
    for (int k = 0; !empty() && k < layout.size(); ++k) {
      if (layout.points[k].empty()) continue;
      sum += keypoints[3 * k + 2] > 0 ? keypoints[3 * k + 2] : clutter;
      ++count;
    }
    return sum / max(count, 1.0F);
  }
};

/// The region that frames a person whose points of `layout` are at `pixels`, NaN where unknown.
/// It is not valid without the shoulders and the hips.
inline Region region_around(const KeypointLayout& layout, std::span<const Vec2<float>> pixels) {
  const auto between = [&](std::string_view left, std::string_view right) {
    const int a = layout.find(left);
    const int b = layout.find(right);
    return a < 0 || b < 0 ? Vec2<float>{NAN, NAN} : 0.5F * (pixels[a] + pixels[b]);
  };
  const Vec2<float> hips = between("LHip", "RHip");
  const Vec2<float> trunk = between("LShoulder", "RShoulder") - hips;
  float reach = 1.6F * std::hypot(trunk.x, trunk.y);
  for (const Vec2<float>& pixel : pixels) {
    reach = std::max(reach, std::hypot(pixel.x - hips.x, pixel.y - hips.y));  // which keeps a NaN
  }
  return Region::along(hips, 2.75F * reach, trunk);
}

namespace detail {

/// The centroid of the heatmap near a point, if it has a clear peak there, and that peak.
inline Vec3<float> refine_point(const ImageView<float>& heatmap, const Vec3<float>& point) {
  constexpr int reach = 3;  // cells
  if (!(point.x >= 0 && point.x < 1 && point.y >= 0 && point.y < 1)) return {point.x, point.y, 0};
  const Vec2<float> size = cast<float>(Vec2<int>{heatmap.width, heatmap.height});
  const Vec2<int> cell = cast<int>(Vec2<float>{point.x * size.x, point.y * size.y});
  Vec3<float> sum;
  float peak = 0;
  for (int y = cell.y - reach; y <= cell.y + reach; ++y) {
    for (int x = cell.x - reach; x <= cell.x + reach; ++x) {
      if (!heatmap.contains(x, y)) continue;
      const float chance = 1 / (1 + std::exp(-heatmap(x, y)));
      sum += chance * cast<float>(Vec3<int>{x, y, 1});
      peak = max(chance, peak);
    }
  }
  if (peak < 0.5F) return {point.x, point.y, peak};
  return {sum.x / sum.z / size.x, sum.y / sum.z / size.y, peak};
}

}  // namespace detail

/// Shows the network one region of an image.
template <PoseNetwork Network>
Sight look_at(Network& network, const ImageView<Rgb>& image, const Region& region,
              float least_presence = 0.5F) {
  if (image.empty() || !region.valid()) return {};
  BasicImage<Rgb> crop;
  cut_out(image, region, network.crop_size(), crop);
  const NetworkOutput output = network(crop.view());
  const KeypointLayout layout = network.layout();
  require(std::ssize(output.points) == layout.size() &&
              (output.heatmaps.empty() || output.heatmaps.size() == output.points.size()),
          "a network's points or heatmaps are not one for each of its layout");
  if (!(output.presence >= least_presence)) return {};
  Sight sight{output.presence, {}, {}, SoftMask::of(output.mask, region)};
  std::vector<Vec2<float>> pixels;
  for (int k = 0; k < layout.size(); ++k) {
    Vec3<float> point = output.points[k];
    if (!output.heatmaps.empty()) point = detail::refine_point(output.heatmaps[k], point);
    const Vec2<float> pixel = pixels.emplace_back(region.to_pixel({point.x, point.y}));
    sight.keypoints.insert(sight.keypoints.end(), {pixel.x, pixel.y, point.z});
  }
  sight.region = region_around(layout, pixels);
  if constexpr (requires { network.adjust(std::span(sight.keypoints)); }) {
    network.adjust(std::span(sight.keypoints));
  }
  int shown = 0;
  for (int k = 0; k < layout.size(); ++k) {
    const Vec2<float>& pixel = pixels[k];
    const bool inside = pixel.x >= 0 && pixel.x < static_cast<float>(image.width) && pixel.y >= 0 &&
                        pixel.y < static_cast<float>(image.height);
    if (!inside) std::fill_n(&sight.keypoints[3 * k], 3, 0);
    shown += inside ? 1 : 0;
  }
  return sight.region.valid() && 4 * shown >= layout.size() ? sight : Sight{};
}

/// The people in and around rough regions, each once, in the regions' order. Each is looked at
/// twice: first to frame them.
template <PoseNetwork Network>
std::vector<Sight> look_around(Network& network, const ImageView<Rgb>& image,
                               std::span<const Region> guesses, float least_presence = 0.5F) {
  std::vector<Sight> people;
  const auto known = [&](const Region& region) {
    return std::ranges::any_of(people, [&](const Sight& other) {
      return other.region.distance(region) < 0.05F;  // about 12 cm
    });
  };
  for (const Region& guess : guesses) {
    if (known(guess)) continue;
    const Sight rough = look_at(network, image, guess, least_presence / 2);
    if (rough.empty() || known(rough.region)) continue;
    Sight sight = look_at(network, image, rough.region, least_presence);
    if (!sight.empty() && !known(sight.region)) people.push_back(std::move(sight));
  }
  return people;
}

/// Where the network's own detector suspects people: in overlapping parts of the image, whose size
/// is halved so many times. A network without one is shown those parts themselves.
template <PoseNetwork Network>
std::vector<Region> propose_people(Network& network, const ImageView<Rgb>& image, int halvings) {
  const Vec2<float> size = cast<float>(Vec2<int>{image.width, image.height});
  const float side = max(size.x, size.y) / static_cast<float>(1 << halvings);
  const Vec2<int> parts = map(size, [&](float length) {
    return 1 + static_cast<int>(std::ceil(2 * max(length / side - 1, 0.0F)));
  });
  const auto middle = [&](int part, int count, float length) {
    const float share =
        count == 1 ? 0.5F : static_cast<float>(part) / static_cast<float>(count - 1);
    return (side - 1) / 2 + share * (length - side);
  };
  std::vector<Region> regions;
  for (int k = 0; k < parts.x * parts.y && !image.empty(); ++k) {
    const Region part{{middle(k % parts.x, parts.x, size.x), middle(k / parts.x, parts.y, size.y)},
                      side};
    if constexpr (requires { network.find_people(image, part); }) {
      for (const Region& region : network.find_people(image, part)) regions.push_back(region);
    } else {
      regions.push_back(part);
    }
  }
  return regions;
}

}  // namespace hypersample
