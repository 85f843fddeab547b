// Matching the names that files give to points with a skeleton's landmarks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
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

}  // namespace detail

/// `names`, with each that means one of `landmarks` spelled as that landmark. Letter case,
/// separators and the way to write a side do not matter. No landmark is given out twice.
template <class Landmarks>
std::vector<std::string> respelled(std::vector<std::string> names, const Landmarks& landmarks) {
  std::vector<std::string> keys(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::ranges::count(landmarks, names[i]) == 0) keys[i] = detail::name_key(names[i]);
  }
  for (const std::string_view landmark : landmarks) {
    const auto key = std::ranges::find(keys, detail::name_key(landmark));
    if (key == keys.end() || key->empty() || std::ranges::count(names, landmark) > 0) continue;
    names[key - keys.begin()] = landmark;
    key->clear();
  }
  return names;
}

}  // namespace hypersample::io
