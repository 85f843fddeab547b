// What the JSON keypoint formats share.
#pragma once

#include <simdjson.h>

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/io/limits.hpp"

namespace hypersample::io::detail {

/// Valid until `parser` is used again. `text` is a buffer. Nesting is limited to 1024 levels.
inline simdjson::dom::element parse_json(const Path& path, simdjson::dom::parser& parser,
                                         std::string& text) {
  read_text(path, text);
  // Python's json module writes NaN, which JSON lacks; Pose2Sim's files hold it.
  if (std::size_t at = text.find("NaN"); at != std::string::npos) {
    std::string mended;
    std::size_t from = 0;
    for (; at != std::string::npos; from = at + 3, at = text.find("NaN", from)) {
      mended.append(text, from, at - from).append("null");
    }
    text = mended.append(text, from);
  }
  simdjson::dom::element root;
  if (const auto error = parser.parse(text).get(root)) {
    throw FileError(path, joined("the file is truncated or is not valid JSON: ",
                                 simdjson::error_message(error)));
  }
  return root;
}

/// Appends one person's x, y and score for each point. `points` is the others' number of points,
/// or 0 if there are none yet. A point with a null becomes 0, 0, 0.
inline void append_person(const Path& path, simdjson::dom::array values,
                          std::vector<float>& keypoints, int& points) {
  const std::size_t first = keypoints.size();
  for (const simdjson::dom::element value : values) {
    double number = std::numeric_limits<double>::quiet_NaN();
    if (!value.is_null() && (value.get(number) != simdjson::SUCCESS || std::abs(number) > 1e30)) {
      throw FileError(path, joined("a keypoint holds ", simdjson::minify(value).substr(0, 40),
                                   ", which is not a coordinate or a score"));
    }
    keypoints.push_back(static_cast<float>(number));
  }
  const std::span added = std::span(keypoints).subspan(first);
  if (added.size() % 3 != 0 || added.size() > 3 * limits::points) {
    throw FileError(path,
                    joined("a person has ", added.size(),
                           " values, which is not x, y and a score for each point, of at most ",
                           limits::points));
  }
  for (std::size_t i = 0; i < added.size(); i += 3) {
    if (std::isnan(added[i] + added[i + 1] + added[i + 2])) {
      added[i] = added[i + 1] = added[i + 2] = 0;
    }
  }
  const auto count = static_cast<int>(added.size() / 3);
  if (points != 0 && count != 0 && count != points) {
    throw FileError(path, joined("one person has ", points, " points and another ", count));
  }
  if (count != 0) points = count;
}

}  // namespace hypersample::io::detail
