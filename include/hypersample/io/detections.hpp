// Detections as JSON, with what a pose CSV has no place for: scores and rival hypotheses.
#pragma once

#include <span>
#include <string>
#include <utility>

#include "hypersample/io/detail/text/json_writing.hpp"
#include "hypersample/io/estimates.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample::io {

/// {"landmarks": [NAME...], "people": [{"frame", "person", "score", "joints": [[x, y, z]...],
/// "hypotheses": [{"weight", "scale", "joints"}...]}...]}
class DetectionJsonWriter {
 public:
  explicit DetectionJsonWriter(const Path& path, double metres_per_unit = 1)
      : file_(path), metres_per_unit_(metres_per_unit) {
    const HumanBody body = human_body();
    const std::string names = detail::json(landmark_names(body.skeleton()));
    file_.write(joined(R"({"landmarks": )", names, R"(, "people": [)"));
  }

  void write(int frame, std::span<const Detection> people) {
    using detail::json, detail::json_list, detail::json_object;
    const auto point = [this](const Vec3<float>& joint) {
      return json(map(joint, [this](float x) { return static_cast<float>(x / metres_per_unit_); }));
    };
    const auto hypothesis = [&](const Hypothesis& own) {
      return json_object({{"weight", json(own.weight)},
                          {"scale", json(own.scale)},
                          {"joints", json_list(own.joints, point)}});
    };
    const auto joint = [&](const Eigen::Vector3f& own) { return point(from_eigen(own)); };
    for (int index = 0; const Detection& person : people) {
      file_.write(std::exchange(first_, false) ? "\n" : ",\n");
      file_.write(json_object({{"frame", json(frame)},
                               {"person", json(index++)},
                               {"score", json(person.score)},
                               {"joints", json_list(person.joints, joint)},
                               {"hypotheses", json_list(person.hypotheses, hypothesis)}}));
    }
  }

  /// Ends the text. The file is then ready to commit.
  OutputFile& finish() {
    file_.write("]}\n");
    return file_;
  }

 private:
  OutputFile file_;
  double metres_per_unit_;
  bool first_ = true;
};

}  // namespace hypersample::io
