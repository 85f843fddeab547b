// Finding each camera's entry in a folder, and opening it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/coco.hpp"
#include "hypersample/io/deeplabcut.hpp"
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

/// Empty if the folder holds neither numbered frames nor just one file that is a whole entry.
inline Entry folder_entry(const Path& folder, Content content) {
  constexpr std::array<std::string_view, 1> json{".json"};
  Entry entry{folder.filename(), folder};
  entry.frames = content == Content::images ? FrameFolder(folder, image_extensions)
                                            : FrameFolder(folder, json);
  entry.count = entry.frames.file_count();
  if (entry.count > 0) {
    entry.first = entry.frames.first();
    entry.last = entry.frames.last();
    const bool is_table = entry.count == 1 && content == Content::keypoints &&
                          is_whole_entry(entry.file(entry.first), content);
    return is_table ? Entry{.name = entry.name, .path = entry.file(entry.first), .count = 1}
                    : entry;
  }
  for_each_entry(folder, [&](const auto& file) {
    if (is_whole_entry(file.path(), content)) entry.path = file.path(), ++entry.count;
  });
  return entry.count == 1 ? entry : Entry{};
}

/// Reads a table, or probes a video.
inline void open_entry(Entry& entry) {
  if (!entry.frames.empty()) return;
  if (has_any_extension(entry.path, video_extensions)) {
    entry.video = probe_video(entry.path);
    entry.count = entry.video->frame_count;
    entry.last = entry.count - 1;
  } else if (!has_any_extension(entry.path, image_extensions)) {
    entry.table = std::make_shared<KeypointTable>(has_extension(entry.path, ".csv")
                                                      ? read_deeplabcut(entry.path)
                                                      : read_coco_results(entry.path));
    const auto& rows = entry.table->rows;
    entry.count = std::ssize(rows);
    if (rows.empty()) return;
    entry.first = rows.front().frame;
    entry.last = rows.back().frame;
  }
}

/// The entries of `folder` in natural order, not yet opened. Beside entries that are folders, a
/// file counts only if it is named after a camera that has no folder.
inline std::vector<Entry> find_entries(const Path& folder, Content content,
                                       std::span<const std::string> cameras) {
  std::vector<Entry> entries;
  std::vector<std::string> names;
  for (const Path& path : entries_in(folder, is_folder)) {
    if (Entry entry = folder_entry(path, content); !entry.empty()) {
      names.push_back(entry.name);
      entries.push_back(std::move(entry));
    }
  }
  const auto wanted = [&](const std::string& name) {
    return std::ranges::any_of(cameras, [&](const std::string& camera) {
      return entry_named(camera, {&name, 1}) == 0 && entry_named(camera, names) < 0;
    });
  };
  for (const Path& path : entries_in(folder, std::not_fn(is_folder))) {
    if ((names.empty() || wanted(path.stem())) && is_whole_entry(path, content)) {
      entries.push_back({.name = path.stem(), .path = path, .count = 1});
    }
  }
  // The frames of a lone camera may lie in the folder itself.
  if (cameras.size() == 1 && names.empty() && entries.size() != 1 &&
      std::ranges::none_of(entries, wanted, &Entry::name)) {
    if (Entry entry = folder_entry(folder, content); !entry.empty()) return {entry};
  }
  if (entries.empty()) {
    throw FileError(folder,
                    "expected a folder in it for each camera, holding numbered " +
                        (content == Content::images
                             ? listed(image_extensions) + " files, or a video or an image for each"
                             : ".json files, or a DeepLabCut or COCO table for each"));
  }
  return entries;
}

}  // namespace hypersample::io::detail
