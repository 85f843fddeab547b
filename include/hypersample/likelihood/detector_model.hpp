// What the detector learns about people in images, as a plain value.
#pragma once

#include <algorithm>
#include <vector>

#include "hypersample/likelihood/detail/appearance/part_features.hpp"
#include "hypersample/math/detail/network.hpp"

namespace hypersample {

/// Headings count from facing the camera, turning to the person's left.
inline constexpr int heading_bins = 16;

/// Features are levels from 0 to 255.
struct Condition {
  std::uint16_t feature = 0;
  std::uint8_t level = 0;
  bool above = false;  ///< whether it holds above the level, rather than at or below it

  [[nodiscard]] bool holds(int value) const { return (value > level) == above; }
};

using Rule = std::vector<Condition>;

/// `feature(index)` is called only for the features that the rule gets as far as asking for.
template <class Feature>
bool covers(const Rule& rule, Feature&& feature) {
  return std::ranges::all_of(rule, [&](const Condition& c) { return c.holds(feature(c.feature)); });
}

/// A propositional rule list, as RIPPER learns it. It says yes if any rule covers the example.
struct RuleList {
  std::vector<Rule> rules;
  /// The likelihoods of section 4.2: TP / (TP + FP) for yes, FN / (FN + TN) for no.
  float if_yes = 1, if_no = 1;

  template <class Feature>
  bool operator()(Feature&& feature) const {
    return std::ranges::any_of(rules, [&](const Rule& rule) { return covers(rule, feature); });
  }
};

/// The classifiers of the method as Daubney et al. published it.
struct PublishedModel {
  static constexpr int parts = 10, responses = heading_bins * parts;
  static constexpr int colour_levels = 16;

  std::array<RuleList, part_kinds.size()> rules;
  /// Linear SVMs on a cell's responses: for a person being there, then for each heading.
  Network cell;
  /// The log odds of skin, for `colour_levels` of red, then green, then blue. May be empty.
  std::vector<float> skin;

  static int colour_index(const Rgb& colour) {
    constexpr int step = 256 / colour_levels;
    return (colour[0] / step * colour_levels + colour[1] / step) * colour_levels + colour[2] / step;
  }
};

struct DetectorModel {
  /// After the headings' log odds, the poser gives the landmarks for each quarter of the headings:
  /// right, up and away from the camera, in metres on the patch.
  static constexpr int quarters = 4, pose_outputs = 3 * human_size.landmarks;
  static constexpr int poser_outputs = heading_bins + quarters * pose_outputs;
  /// The locator gives a person's log odds, and their offset and log scale in these units.
  static constexpr float locator_unit = 0.1F;

  Network scanner, locator, poser;
  std::array<Network, part_kinds.size()> parts;  ///< log odds against near misses
  PublishedModel published;

  [[nodiscard]] Error validate() const {
    const auto in_range = [](const Condition& c) { return c.feature < part_features; };
    const auto usable = [&](const RuleList& list) {
      return list.if_yes > 0 && list.if_no > 0 && std::ranges::all_of(list.rules, [&](auto& rule) {
               return std::ranges::all_of(rule, in_range);
             });
    };
    constexpr int levels = PublishedModel::colour_levels;
    const bool good =
        scanner.maps(scan_features, 1) && locator.maps(person_features, 4) &&
        poser.maps(person_features, poser_outputs) &&
        std::ranges::all_of(parts, [](const Network& n) { return n.maps(part_features, 1); }) &&
        std::ranges::all_of(published.rules, usable) &&
        published.cell.maps(PublishedModel::responses, 1 + heading_bins) &&
        (published.skin.empty() || std::ssize(published.skin) == levels * levels * levels);
    return good ? Error{} : Error{"the model's classifiers do not have the detector's sizes"};
  }
};

/// The angle of a body whose left is along `left`, as `heading_bins` counts it, in radians.
inline float heading_seen(const Vec3<float>& left, const Vec3<float>& towards_camera,
                          const Vec3<float>& up) {
  const Vec3<float> ahead = cross(left, up);
  return std::atan2(dot(cross(towards_camera, ahead), up), dot(towards_camera, ahead));
}

/// The bin nearest to such an angle.
inline int heading_bin(float angle) {
  const long bin = std::lround(angle * heading_bins / (2 * std::numbers::pi_v<float>));
  return static_cast<int>((bin + heading_bins) % heading_bins);
}

}  // namespace hypersample
