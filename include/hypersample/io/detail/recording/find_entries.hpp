// Finding each camera's entry in a folder, and opening it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/recording/open_table.hpp"
#include "hypersample/io/detail/recording/pairing.hpp"
#include "hypersample/io/entry.hpp"

namespace hypersample::io::detail {

enum class Content : std::uint8_t { keypoints, images };

/// COCO results are a list; one frame of OpenPose, or a program's settings, is an object.
inline bool is_json_list(const Path& path) {
  const FileHandle file(std::fopen(path.c_str(), "rbe"));
  int c = 0;
  while (file && c != EOF && c != '[' && c != '{') c = std::fgetc(file.get());
  return c != '{';
}

inline bool is_whole_entry(const Path& path, Content content) {
  if (content == Content::images) {
    return has_any_extension(path, image_extensions) || has_any_extension(path, video_extensions);
  }
  return has_extension(path, ".csv") || (has_extension(path, ".json") && is_json_list(path));
}

/// A frame's number is the last number in its file's name. Other files are ignored.
inline Entry numbered_frames(const Path& folder, std::span<const std::string_view> extensions) {
  std::vector<Entry::Run> patterns;
  std::vector<std::pair<std::int64_t, std::size_t>> files;  // number and pattern
  std::map<std::string, std::size_t> indices;
  for_each_entry(folder, [&](const Path& file) {
    const std::string name = file.filename();
    const std::size_t end = name.find_last_of(digits, name.rfind('.')) + 1;
    if (end == 0 || !has_any_extension(file, extensions)) return;
    const std::size_t start = name.find_last_not_of(digits, end - 1) + 1;
    const auto number = parse_number<std::int64_t>(name.substr(start, end - start));
    if (!number) throw FileError(file, "the frame number in its name is too large");
    const Entry::Run pattern{0, 0, name.substr(0, start), name.substr(end), end - start};
    const auto [known, added] = indices.try_emplace(pattern.name(0), patterns.size());
    if (added) patterns.push_back(pattern);
    files.emplace_back(*number, known->second);
  });
  std::ranges::sort(files);
  const Path named = (std::filesystem::absolute(folder) / "").lexically_normal().parent_path();
  Entry entry{.name = named.filename(), .path = folder, .count = std::ssize(files)};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto [number, pattern] = files[i];
    if (i > 0 && number == entry.last) {
      throw FileError(entry.file(number),
                      joined("has the same frame number as ", patterns[pattern].name(number),
                             "; the last number in a name is taken as the frame"));
    }
    if (i == 0 || files[i - 1] != std::pair{number - 1, pattern}) {
      entry.frames.emplace_back(patterns[pattern]).first = number;
    }
    entry.first = files[0].first;
    entry.last = entry.frames.back().last = number;
  }
  return entry;
}

/// Empty if the folder holds neither numbered frames nor just one file that is a whole entry.
inline Entry folder_entry(const Path& folder, Content content) {
  constexpr std::array<std::string_view, 1> json{".json"};
  Entry entry = content == Content::images ? numbered_frames(folder, image_extensions)
                                           : numbered_frames(folder, json);
  if (entry.empty()) {
    for_each_entry(folder, [&](const Path& file) {
      if (is_whole_entry(file, content)) entry.path = file, ++entry.count;
    });
    return entry.count == 1 ? entry : Entry{};
  }
  const Path file = entry.file(entry.first);
  const bool is_table = entry.count == 1 && content == Content::keypoints && is_json_list(file);
  return is_table ? Entry{.name = entry.name, .path = file, .count = 1} : entry;
}

/// Reads a table, or probes a video.
inline void open_entry(Entry& entry) {
  if (!entry.frames.empty()) return;
  if (has_any_extension(entry.path, video_extensions)) {
    entry.video = probe_video(entry.path);
    entry.times = entry.video->times;
    entry.count = entry.video->frame_count;
    entry.last = entry.count - 1;
  } else if (!has_any_extension(entry.path, image_extensions)) {
    entry.table = std::make_shared<KeypointTable>(open_table(entry.path));
    const auto& rows = entry.table->rows;
    entry.count = std::ssize(rows);
    if (rows.empty()) return;
    entry.first = rows.front().frame;
    entry.last = rows.back().frame;
  }
}

/// Throws if `path` is an HDF5 file, or a folder with one.
inline void refuse_hdf5(const Path& path) {
  constexpr auto extensions = std::to_array<std::string_view>({".h5", ".hdf5", ".slp"});
  for (const Path& file : is_folder(path) ? entries_in(path) : std::vector{path}) {
    if (has_any_extension(file, extensions)) throw hdf5_error(file);
  }
}

/// The entries of `folder` in natural order, not yet opened. Beside entries that are folders, a
/// file counts only if it is named after a camera that has no folder. A lone camera's entry may
/// stand in for the folder. Without `cameras`, images side by side are one camera's frames.
inline std::vector<Entry> find_entries(const Path& folder, Content content,
                                       std::span<const std::string> cameras) {
  std::vector<Entry> entries;
  std::vector<std::string> names;
  std::vector<Path> files;
  if (!is_folder(folder)) {
    refuse_hdf5(folder);
    if (is_whole_entry(folder, content))
      return {{.name = folder.stem(), .path = folder, .count = 1}};
  }
  const std::vector<Path> paths = entries_in(folder);
  for (const Path& path : paths) {
    if (!is_folder(path)) {
      files.push_back(path);
    } else if (const Entry entry = folder_entry(path, content); !entry.empty()) {
      names.push_back(entries.emplace_back(entry).name);
    }
  }
  const auto wanted = [&](const std::string& name) {
    return std::ranges::any_of(cameras, [&](const std::string& camera) {
      return entry_named(camera, {&name, 1}) == 0 && entry_named(camera, names) < 0;
    });
  };
  for (const Path& path : files) {
    if ((names.empty() || wanted(path.stem())) && is_whole_entry(path, content)) {
      entries.push_back({.name = path.stem(), .path = path, .count = 1});
    }
  }
  // A camera whose keypoints are only in HDF5 is not left out unnoticed.
  for (const Path& path : paths) {
    if (content != Content::keypoints) break;
    const auto lacking = [&](const std::string& camera) {
      const auto own = [&](const Entry& entry) { return mentions(entry.name, camera); };
      return mentions(path.stem().native(), camera) && std::ranges::none_of(entries, own);
    };
    if (entries.size() < cameras.size() && std::ranges::any_of(cameras, lacking)) refuse_hdf5(path);
  }
  const auto is_still = [](const Entry& entry) {
    return has_any_extension(entry.path, image_extensions);
  };
  const bool lone = cameras.empty() ? std::ranges::all_of(entries, is_still) : cameras.size() == 1;
  if (lone && names.empty() && entries.size() != 1 &&
      std::ranges::none_of(entries, wanted, &Entry::name)) {
    if (Entry entry = folder_entry(folder, content); !entry.empty()) return {entry};
  }
  if (entries.empty()) {
    if (content == Content::keypoints) std::ranges::for_each(paths, refuse_hdf5);
    throw FileError(folder,
                    "expected a folder in it for each camera, holding numbered " +
                        (content == Content::images
                             ? listed(image_extensions) + " files, or a video or an image for each"
                             : ".json files, or a DeepLabCut, SLEAP or COCO table for each"));
  }
  return entries;
}

}  // namespace hypersample::io::detail
