// Matching the names that files give to points with a skeleton's landmarks.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/text.hpp"

namespace hypersample::io {

namespace detail {

/// The same for LShoulder, left_shoulder, "Shoulder L" and rig:LeftShoulder.
inline std::string name_key(std::string_view name) {
  name.remove_prefix(name.rfind(':') + 1);
  constexpr std::string_view separators = "_-. ";
  const bool lettered = name.size() > 2 && separators.find(name.end()[-2]) != std::string::npos;
  std::string key;
  for (const char c : name) {
    if (separators.find(c) == std::string::npos) key += to_lower(c);
  }
  if (const auto toe = key.find("footindex"); toe != std::string::npos) {  // MediaPipe's
    key.replace(toe, std::string_view("footindex").size(), "bigtoe");
  }
  for (const std::string_view side : {"left", "right"}) {
    if (key.starts_with(side)) return key.erase(1, side.size() - 1);
    if (key.ends_with(side)) return side[0] + key.substr(0, key.size() - side.size());
    if (lettered && key.ends_with(side[0])) return side[0] + key.substr(0, key.size() - 1);
  }
  if (key == "midhip" || key == "hipcenter" || key == "pelvis") return "hip";
  if (key == "upperneck") return "neck";
  return key == "headtop" ? "head" : key;
}

/// Animation rigs name a joint after the bone that it starts: their LeftArm is a detector's
/// shoulder, and their LeftShoulder the collar bone.
inline std::string joint_of_bone(const std::string& key) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> joints{
      {{"shoulder", "collar"},
       {"arm", "shoulder"},
       {"forearm", "elbow"},
       {"hand", "wrist"},
       {"upleg", "hip"},
       {"leg", "knee"},
       {"foot", "ankle"}}};
  for (const auto& [bone, joint] : joints) {
    if (key.size() > 1 && key.substr(1) == bone) return key[0] + std::string(joint);
  }
  // Its head starts at the neck, and a detector's is the crown.
  return key == "head" ? "skull" : key == "headtopend" ? "head" : key;
}

}  // namespace detail

/// `names`, with each that means one of `landmarks` spelled as that landmark. Letter case,
/// separators and the way to write a side do not matter. No landmark is given out twice.
template <class Landmarks>
std::vector<std::string> respelled(std::vector<std::string> names, const Landmarks& landmarks) {
  std::vector<std::string> keys(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(landmarks, names[i]) == 0) keys[i] = detail::name_key(names[i]);
  }
  const auto has = [&](std::string_view key) {
    return std::ranges::count(landmarks, key, detail::name_key) > 0;
  };
  // Points that are named after bones themselves need no translation.
  const bool bones = has("lforearm") && has("lupleg") &&
                     std::ranges::count(names, "lforearm", detail::name_key) == 0;
  for (const std::string_view landmark : landmarks) {
    const std::string own = detail::name_key(landmark);
    const auto key = std::ranges::find(keys, bones ? detail::joint_of_bone(own) : own);
    if (key == keys.end() || key->empty() || std::ranges::count(names, landmark) > 0) continue;
    names[key - keys.begin()] = landmark;
    key->clear();
  }
  return names;
}

}  // namespace hypersample::io
