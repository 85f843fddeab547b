// Detections as JSON, with what a pose CSV has no place for: scores and rival hypotheses.
#pragma once

#include <span>
#include <string>

#include "hypersample/io/output_file.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/pipeline/detection.hpp"

namespace hypersample::io {

/// {"landmarks": [NAME...], "people": [{"frame", "person", "score", "joints": [[x, y, z]...],
/// "hypotheses": [{"weight", "scale", "joints"}...]}...]}
class DetectionJsonWriter {
 public:
  explicit DetectionJsonWriter(const Path& path, double metres_per_unit = 1)
      : file_(path), metres_per_unit_(metres_per_unit) {
    const HumanBody body = human_body();
    text_ = R"({"landmarks": )";
    list(body.skeleton().landmarks,
         [&](const Landmark& landmark) { ((text_ += '"') += landmark.name.view()) += '"'; });
    file_.write(text_ += R"(, "people": [)");
  }

  void write(int frame, std::span<const Detection> people) {
    for (int index = 0; const Detection& person : people) {
      text_ = std::exchange(first_, false) ? "\n{" : ",\n{";
      field("frame", frame);
      field("person", index++);
      field("score", person.score);
      text_ += R"("joints": )";
      list(person.joints, [&](const Eigen::Vector3f& joint) { point(from_eigen(joint)); });
      text_ += R"(, "hypotheses": )";
      list(person.hypotheses, [&](const Hypothesis& hypothesis) {
        text_ += '{';
        field("weight", hypothesis.weight);
        field("scale", hypothesis.scale);
        text_ += R"("joints": )";
        list(hypothesis.joints, [&](const Vec3<float>& joint) { point(joint); });
        text_ += '}';
      });
      file_.write(text_ += '}');
    }
  }

  /// Ends the text. The file is then ready to commit.
  OutputFile& finish() {
    file_.write("]}\n");
    return file_;
  }

 private:
  template <class Items, class Write>
  void list(const Items& items, Write write_item) {
    text_ += '[';
    for (bool first = true; const auto& item : items) {
      if (!std::exchange(first, false)) text_ += ", ";
      write_item(item);
    }
    text_ += ']';
  }
  template <class Number>
  void field(std::string_view name, Number value) {
    append_number(((text_ += '"') += name) += "\": ", value);
    text_ += ", ";
  }
  void point(const Vec3<float>& p) {
    list(std::array{p.x, p.y, p.z},
         [&](float x) { append_number(text_, static_cast<float>(x / metres_per_unit_)); });
  }

  OutputFile file_;
  double metres_per_unit_;
  std::string text_;
  bool first_ = true;
};

}  // namespace hypersample::io
