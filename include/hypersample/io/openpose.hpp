// OpenPose's JSON: one file per camera and frame.
#pragma once

#include <simdjson.h>

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample::io {

/// Keeps its buffers from one file to the next. Use one per thread.
class OpenPoseReader {
 public:
  /// Replaces `keypoints` by x, y, score for each point of each person, and returns the number of
  /// points per person, or 0 if there is nobody. A point with a null or NaN becomes 0, 0, 0.
  int read(const Path& path, std::vector<float>& keypoints) {
    keypoints.clear();
    simdjson::dom::array people;
    if (parse(path)["people"].get(people) != simdjson::SUCCESS) {
      throw FileError(path, "there is no \"people\" array: this is not OpenPose JSON");
    }
    std::size_t points = 0;
    for (const simdjson::dom::element person : people) {
      const std::size_t count = append_person(path, person, keypoints);
      if (points != 0 && count != 0 && count != points) {
        throw FileError(path, "one person has " + std::to_string(points) + " points and another " +
                                  std::to_string(count));
      }
      if (count != 0) points = count;
    }
    return static_cast<int>(points);
  }

 private:
  simdjson::dom::element parse(const Path& path) {
    read_text(path, text_);
    // Python's json module writes NaN, which JSON lacks; Pose2Sim's files hold it.
    if (std::size_t at = text_.find("NaN"); at != std::string::npos) {
      std::string mended;
      std::size_t from = 0;
      for (; at != std::string::npos; from = at + 3, at = text_.find("NaN", from)) {
        mended.append(text_, from, at - from).append("null");
      }
      text_ = mended.append(text_, from);
    }
    simdjson::dom::element root;
    if (const auto error = parser_.parse(text_).get(root)) {
      throw FileError(path, std::string("the file is truncated or is not valid JSON: ") +
                                simdjson::error_message(error));
    }
    return root;
  }

  static std::size_t append_person(const Path& path, simdjson::dom::element person,
                                   std::vector<float>& keypoints) {
    simdjson::dom::object fields;
    // Pose2Sim writes {} for a person whom this camera does not see.
    if (person.get(fields) == simdjson::SUCCESS && fields.size() == 0) return 0;
    simdjson::dom::array values;
    if (person["pose_keypoints_2d"].get(values) != simdjson::SUCCESS &&
        person["pose_keypoints"].get(values) != simdjson::SUCCESS) {  // before OpenPose 1.3
      throw FileError(path, "a person has no \"pose_keypoints_2d\" array");
    }
    const std::size_t first = keypoints.size();
    for (const simdjson::dom::element value : values) {
      double number = std::numeric_limits<double>::quiet_NaN();
      if (!value.is_null() && (value.get(number) != simdjson::SUCCESS || std::abs(number) > 1e30)) {
        throw FileError(path, "a keypoint holds " + simdjson::minify(value).substr(0, 40) +
                                  ", which is not a coordinate or a score");
      }
      keypoints.push_back(static_cast<float>(number));
    }
    const std::span added = std::span(keypoints).subspan(first);
    if (added.size() % 3 != 0) {
      throw FileError(path, "a person has " + std::to_string(added.size()) +
                                " values, which is not x, y and a score for each point");
    }
    for (std::size_t i = 0; i < added.size(); i += 3) {
      if (std::isnan(added[i] + added[i + 1] + added[i + 2])) {
        added[i] = added[i + 1] = added[i + 2] = 0;
      }
    }
    return added.size() / 3;
  }

  std::string text_;
  simdjson::dom::parser parser_;
};

/// See `OpenPoseReader::read`, which is faster over many files.
inline int read_openpose(const Path& path, std::vector<float>& keypoints) {
  return OpenPoseReader().read(path, keypoints);
}

/// `keypoints` holds x, y, score for each of the `points` points of each person.
inline void write_openpose(const Path& path, std::span<const float> keypoints, int points) {
  const auto stride = 3 * static_cast<std::size_t>(points);
  require(keypoints.empty() || (points > 0 && keypoints.size() % stride == 0),
          "the keypoints are not a whole number of people");
  std::string text = R"({"version":1.3,"people":[)";
  for (std::size_t first = 0; first < keypoints.size(); first += stride) {
    text.append(first == 0 ? "" : ",").append(R"({"person_id":[-1],"pose_keypoints_2d":[)");
    for (std::size_t i = first; i < first + stride; i += 3) {
      const bool known = std::isfinite(keypoints[i] + keypoints[i + 1] + keypoints[i + 2]);
      for (const float value : keypoints.subspan(i, 3)) {
        detail::append_number(text, known ? value : 0.0F);
        text += ',';
      }
    }
    text.back() = ']';
    text += '}';
  }
  write_file(path, text + "]}\n");
}

}  // namespace hypersample::io
