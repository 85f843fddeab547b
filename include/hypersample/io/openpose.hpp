// OpenPose's JSON: one file per camera and frame.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "hypersample/io/detail/text/json.hpp"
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
    if (detail::parse_json(path, parser_, text_)["people"].get(people) != simdjson::SUCCESS) {
      throw FileError(path, "there is no \"people\" array: this is not OpenPose JSON");
    }
    int points = 0;
    for (const simdjson::dom::element person : people) {
      simdjson::dom::object fields;
      // Pose2Sim writes {} for a person whom this camera does not see.
      if (person.get(fields) == simdjson::SUCCESS && fields.size() == 0) continue;
      simdjson::dom::array values;
      if (person["pose_keypoints_2d"].get(values) != simdjson::SUCCESS &&
          person["pose_keypoints"].get(values) != simdjson::SUCCESS) {  // before OpenPose 1.3
        throw FileError(path, "a person has no \"pose_keypoints_2d\" array");
      }
      detail::append_person(path, values, keypoints, points);
    }
    return points;
  }

 private:
  simdjson::dom::parser parser_;
  std::string text_;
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
        append_number(text, known ? value : 0.0F);
        text += ',';
      }
    }
    text.back() = ']';
    text += '}';
  }
  write_file(path, text + "]}\n");
}

}  // namespace hypersample::io
