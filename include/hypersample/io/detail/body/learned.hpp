// Keypoints whose files name them as no person's, and whose body is therefore learned.
#pragma once

#include <string>

#include "hypersample/io/detail/body/table.hpp"
#include "hypersample/io/detail/recording/point_names.hpp"
#include "hypersample/io/recording.hpp"
#include "hypersample/learn/body.hpp"

namespace hypersample::io::detail {

/// An animal has a nose, ears and shoulders too. `layout` is spelled as `human` spells its own.
inline bool names_a_person(const KeypointLayout& layout, const Skeleton<float>& human) {
  const auto matched = std::ranges::count_if(
      layout.points, [&](std::string_view name) { return human.find_landmark(name) >= 0; });
  const bool beast = std::ranges::any_of(layout.points, [](std::string_view name) {
    const std::string key = name_key(name);
    const auto has = [&](std::string_view word) { return key.find(word) != std::string::npos; };
    return (has("tail") && !has("ponytail")) || has("paw") || has("hoof") || has("snout");
  });
  return !beast && matched >= 3 && (matched >= 8 || 2 * matched > layout.size());
}

/// Stands in for the body until it is learned.
inline Body<float> formless_body(const std::vector<std::string>& names, const Recording& recording,
                                 const TakeOptions& options) {
  const Path& folder = options.folders.keypoints;
  if (options.stills) throw FileError(folder, "its points are not named as a person's");
  if (recording.views().size() < 2 || !options.folders.masks.empty() ||
      !options.folders.images.empty()) {
    throw OptionNeeded(
        folder,
        "its points are not named as a person's, and a body is learned only from the "
        "keypoints alone of two cameras or more",
        "body");
  }
  if (names.size() < 3) throw FileError(folder, "names fewer than 3 points");
  if (std::ssize(names) > max_body_items) {
    throw FileError(folder, joined("names more than ", max_body_items, " points"));
  }
  for (const std::string& name : names) {
    if (const std::string fault = name_fault(name); !fault.empty()) throw FileError(folder, fault);
  }
  const std::vector<std::string_view> points(names.begin(), names.end());
  return form::formless_body({{}, points});
}

/// What to tell the user of a learned body.
inline std::string learned_note(const Skeleton<float>& skeleton, const KeypointLayout& layout) {
  std::vector<std::string_view> missing;
  for (const std::string_view name : layout.points) {
    if (skeleton.find_landmark(name) < 0) missing.push_back(name);
  }
  return joined("the points are not a person's, so a body of ", skeleton.landmark_count(),
                " landmarks is learned from the take",
                missing.empty() ? "" : "; no two cameras agree on " + listed(missing));
}

}  // namespace hypersample::io::detail
