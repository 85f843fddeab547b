// COCO keypoint results, as AlphaPose, MMPose and the COCO API write them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "hypersample/io/detail/text/json.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

namespace detail {

/// `names` holds the image that each frame number was taken from.
inline std::int64_t coco_frame(const Path& path, simdjson::dom::element detection,
                               std::unordered_map<std::int64_t, std::string_view>& names) {
  std::int64_t number = 0;
  if (detection["image_id"].get(number) == simdjson::SUCCESS && number >= 0) return number;
  std::string_view name;
  if (detection["image_id"].get(name) != simdjson::SUCCESS) {
    throw FileError(path, "a detection has no \"image_id\" that is a frame number or a file name");
  }
  const auto frame = frame_in_name(name);
  if (!frame) throw FileError(path, joined("image_id ", in_quotes(name), " holds no frame number"));
  if (const std::string_view other = names.try_emplace(*frame, name).first->second; other != name) {
    throw FileError(path,
                    joined(in_quotes(name), " has the same frame number as ", in_quotes(other)));
  }
  return *frame;
}

}  // namespace detail

/// A file whose scores are all 0, 1 or 2 holds COCO's visibility flags: both 1 and 2 become 1.
inline KeypointTable read_coco_results(const Path& path) {
  simdjson::dom::parser parser;
  std::string text;
  simdjson::dom::array detections;
  if (detail::parse_json(path, parser, text).get(detections) != simdjson::SUCCESS) {
    throw FileError(path, "it is not a list of detections: this is not COCO results JSON");
  }
  KeypointTable table;
  std::unordered_map<std::int64_t, std::string_view> names;
  for (const simdjson::dom::element detection : detections) {
    simdjson::dom::array values;
    if (detection["keypoints"].get(values) != simdjson::SUCCESS) {
      throw FileError(path, "a detection has no \"keypoints\" array");
    }
    const std::size_t begin = table.values.size();
    detail::append_person(path, values, table.values, table.points);
    table.rows.push_back({detail::coco_frame(path, detection, names), begin, table.values.size()});
  }
  sort_by(table.rows, &KeypointTable::Row::frame);
  bool flags = true;
  for (std::size_t i = 2; flags && i < table.values.size(); i += 3) {
    flags = table.values[i] == 0 || table.values[i] == 1 || table.values[i] == 2;
  }
  for (std::size_t i = 2; i < table.values.size(); i += 3) {
    if (table.values[i] <= 0) std::fill_n(&table.values[i - 2], 3, 0.0F);
    if (flags) table.values[i] = std::min(table.values[i], 1.0F);
  }
  return table;
}

}  // namespace hypersample::io
