// Which entry of a folder belongs to which camera.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/folder.hpp"

namespace hypersample::io {

struct Pairing {
  std::vector<int> entries;  ///< for each camera, the index of its entry, or -1
  bool by_name = true;       ///< else by order
};

namespace detail {

/// The one entry that has the camera's name, or failing that, the one that adds a word to it, as
/// cam1_json does to cam1. -1 if there is none.
inline int entry_named(std::string_view camera, std::span<const std::string> entries) {
  const auto same = [camera](std::string_view entry) { return same_letters(entry, camera); };
  const auto extends = [camera, same](std::string_view entry) {
    return entry.size() > camera.size() && same(entry.substr(0, camera.size())) &&
           std::string_view("_-. ").find(entry[camera.size()]) != std::string_view::npos;
  };
  auto entry = std::ranges::find(entries, camera);
  if (entry == entries.end()) entry = std::ranges::find_if(entries, same);
  if (entry == entries.end() && std::ranges::count_if(entries, extends) == 1) {
    entry = std::ranges::find_if(entries, extends);
  }
  return entry == entries.end() ? -1 : static_cast<int>(entry - entries.begin());
}

/// The runs of letters and of digits, each between spaces: " cam 1 json " for Camera01_json.
inline std::string words_of(std::string_view name) {
  const auto is_letter = [](char c) {
    return static_cast<unsigned char>(c) > '~' || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
  };
  std::string words = " ";
  for (std::size_t at = 0; at < name.size();) {
    std::string word;
    for (; at < name.size() && is_digit(name[at]); ++at) word += name[at];
    while (word.size() > 1 && word[0] == '0') word.erase(0, 1);
    const bool number = !word.empty();
    for (; !number && at < name.size() && is_letter(name[at]); ++at) word += to_lower(name[at]);
    if (word == "camera" || word == "port") word = "cam";
    if (word.empty()) {
      ++at;
    } else {
      words += word + ' ';
    }
  }
  return words;
}

/// Whether the camera's words and numbers are in the entry's name, as those of 1 and of cam_01 are
/// in walk_cam1DLC.
inline bool mentions(std::string_view entry, std::string_view camera) {
  const std::string words = words_of(camera);
  return words.size() > 1 && words_of(entry).find(words) != std::string::npos;
}

/// As `entry_named`, or else the only entry that mentions the camera.
inline int entry_for(std::string_view camera, std::span<const std::string> entries) {
  if (const int named = entry_named(camera, entries); named >= 0) return named;
  const auto own = [camera](const std::string& entry) { return mentions(entry, camera); };
  if (std::ranges::count_if(entries, own) != 1) return -1;
  return static_cast<int>(std::ranges::find_if(entries, own) - entries.begin());
}

/// Whether the names count the cameras, as cam_1, cam_2, ... do. Serial numbers and words such as
/// left and right do not: there the calibration's own order stands.
inline bool are_counted(std::span<const std::string> names) {
  const auto words = [](std::string name) {
    std::erase_if(name, is_digit);
    return name;
  };
  return std::ranges::all_of(names, [&](const std::string& name) {
    return words(name) == words(names.front()) && std::ranges::count_if(name, is_digit) <= 3;
  });
}

}  // namespace detail

/// Pairs by name if that places every entry or every camera, else in natural order if the counts
/// agree. `folder` holds the entries, and is named in the error otherwise.
inline Pairing pair_with_cameras(std::span<const std::string> cameras,
                                 std::span<const std::string> entries, const Path& folder) {
  Pairing pairing;
  std::size_t named = 0;
  for (const std::string& camera : cameras) {
    const int entry = detail::entry_for(camera, entries);
    if (entry >= 0 && std::ranges::count(pairing.entries, entry) == 0) ++named;
    pairing.entries.push_back(entry);
  }
  const bool unique = named + std::ranges::count(pairing.entries, -1) == cameras.size();
  if (unique && named == std::min(cameras.size(), entries.size())) return pairing;
  if (cameras.size() != entries.size()) {
    throw FileError(folder,
                    joined("its ", entries.size(), " entries with frames (", listed(entries),
                           ") do not match the ", cameras.size(), " cameras (", listed(cameras),
                           ") by name or by count; name each entry after its camera"));
  }
  std::vector<int> camera_order = detail::natural_order(cameras);
  if (!detail::are_counted(cameras)) std::iota(camera_order.begin(), camera_order.end(), 0);
  const std::vector<int> entry_order = detail::natural_order(entries);
  for (std::size_t i = 0; i < cameras.size(); ++i)
    pairing.entries[camera_order[i]] = entry_order[i];
  pairing.by_name = false;
  return pairing;
}

}  // namespace hypersample::io
