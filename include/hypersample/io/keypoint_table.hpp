// One camera's keypoints over a whole take, as a file that holds them all gives them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/text.hpp"
#include "hypersample/math/vector3.hpp"

namespace hypersample::io {

struct KeypointTable {
  /// One frame's detections, or some of them: a range of `values`.
  struct Row {
    std::int64_t frame = 0;
    std::size_t begin = 0, end = 0;
  };

  std::vector<std::string> names;  ///< of the points; empty if the file has none
  int points = 0;                  ///< per person
  std::vector<Row> rows;           ///< ordered by frame
  std::vector<float> values;       ///< x, y and a score for each point; 0, 0, 0 if missing

  /// Replaces `keypoints` by those of everybody in the frame with that number.
  void copy_frame(std::int64_t frame, std::vector<float>& keypoints) const {
    keypoints.clear();
    for (const Row& row : std::ranges::equal_range(rows, frame, {}, &Row::frame)) {
      keypoints.insert(keypoints.end(), values.data() + row.begin, values.data() + row.end);
    }
  }
};

/// Calls `visit(pixel)` for each detected point of a list of x, y and score.
template <class Visit>
void for_each_keypoint(std::span<const float> keypoints, Visit visit) {
  for (std::size_t i = 0; i + 2 < keypoints.size(); i += 3) {
    const Vec2<float> pixel{keypoints[i], keypoints[i + 1]};
    if (keypoints[i + 2] > 0 && std::isfinite(pixel.x + pixel.y)) visit(pixel);
  }
}

namespace detail {

/// The last number in a file's name, its extension apart.
inline std::optional<std::int64_t> frame_in_name(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot != std::string::npos && dot + 1 < name.size() && !is_digit(name[dot + 1])) {
    name = name.substr(0, dot);
  }
  name.remove_prefix(name.find_last_of("/\\") + 1);
  name = name.substr(0, name.find_last_of(digits) + 1);
  return parse_number<std::int64_t>(name.substr(name.find_last_not_of(digits) + 1));
}

}  // namespace detail

}  // namespace hypersample::io
