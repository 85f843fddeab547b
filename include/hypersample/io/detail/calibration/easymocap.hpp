// EasyMocap's calibration: intri.yml and extri.yml, in OpenCV's YAML.
#pragma once

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/named_camera.hpp"

namespace hypersample::io {

namespace detail {

class OpenCvYaml {
 public:
  explicit OpenCvYaml(Path path) : path_(std::move(path)) {
    try {
      root_ = YAML::Load(read_text(path_, limits::calibration_bytes));
    } catch (const YAML::Exception& error) {
      throw FileError(path_, error.mark.line + 1, "not valid YAML: " + error.msg);
    }
    if (!root_.IsMap()) throw FileError(path_, "it has no keys: this is not OpenCV YAML");
  }

  [[nodiscard]] bool has(const std::string& key) const { return root_[key].IsDefined(); }

  [[nodiscard]] std::vector<std::string> names() const {
    if (!has("names") || !root_["names"].IsSequence())
      throw FileError(path_, "there is no list of names");
    check_camera_count(root_["names"].size(), path_);
    std::vector<std::string> names;
    for (const auto& name : root_["names"]) names.push_back(name.Scalar());
    return names;
  }

  /// The numbers of a matrix, or a lone number, which must total one of `counts`.
  [[nodiscard]] std::vector<double> numbers(const std::string& key,
                                            std::initializer_list<std::size_t> counts) const {
    if (!has(key)) throw FileError(path_, key + " is missing");
    const YAML::Node node = root_[key];
    std::vector<double> values;
    const auto add = [&](const YAML::Node& item) {
      values.push_back(parse_number<double>(item.Scalar()).value_or(std::nan("")));
    };
    if (node.IsScalar()) add(node);
    if (const YAML::Node data = node.IsMap() ? node["data"] : node; data && data.IsSequence()) {
      for (const auto& item : data) add(item);
    }
    if (const std::string fault = fault_of_numbers(values, counts); !fault.empty()) {
      throw FileError(path_, node.Mark().line + 1, joined(key, ' ', fault));
    }
    return values;
  }

 private:
  Path path_;
  YAML::Node root_;
};

}  // namespace detail

/// Without the keys `H_name` and `W_name`, a camera's size is not known: see `NamedCamera`.
/// `left_out` gets the names of the cameras that only `intrinsics` has. With an empty `extrinsics`,
/// only lenses are read.
inline Calibration read_easymocap(const Path& intrinsics, const Path& extrinsics,
                                  std::vector<std::string>* left_out = nullptr) {
  const detail::OpenCvYaml inner(intrinsics);
  const bool placed = !extrinsics.empty();
  const detail::OpenCvYaml outer(placed ? extrinsics : intrinsics);
  Calibration cameras;
  const std::vector<std::string> names = inner.names();
  const auto posed = [&](const std::string& name) {
    return outer.has("R_" + name) || outer.has("Rot_" + name) || outer.has("T_" + name);
  };
  const bool any_posed = placed && std::ranges::any_of(names, posed);
  for (const std::string& name : names) {
    if (any_posed && !posed(name)) {
      if (left_out != nullptr) left_out->push_back(name);
      continue;
    }
    const auto size = [&](const char* key) {
      return inner.has(key + name) ? inner.numbers(key + name, {1})[0]
                                   : -1;  // EasyMocap's "unknown"
    };
    detail::CameraNumbers numbers{
        .size = {size("W_"), size("H_")},
        .matrix = inner.numbers("K_" + name, {9}),
        .distortions = inner.numbers("dist_" + name, {4, 5, 8, 12, 14}),
        .rotation =
            placed ? outer.numbers(outer.has("R_" + name) ? "R_" + name : "Rot_" + name, {3, 9})
                   : std::vector<double>(3),
        .translation = placed ? outer.numbers("T_" + name, {3}) : std::vector<double>(3)};
    if (numbers.size[0] < 0 || numbers.size[1] < 0) numbers.size.clear();
    if (const std::string fault = numbers.add_to(cameras, name); !fault.empty()) {
      throw FileError(intrinsics, joined("camera ", in_quotes(name), ": ", fault));
    }
  }
  return cameras;
}

}  // namespace hypersample::io
