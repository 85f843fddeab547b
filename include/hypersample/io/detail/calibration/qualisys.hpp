// The calibration that Qualisys Track Manager exports as .qca.txt.
#pragma once

// Without this, Boost before 1.81 uses std::unary_function, which libc++ has dropped.
#ifndef BOOST_NO_CXX98_FUNCTION_BASE
#define BOOST_NO_CXX98_FUNCTION_BASE
#endif

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <cstddef>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/folder.hpp"
#include "hypersample/io/named_camera.hpp"

namespace hypersample::io {

namespace detail {

using XmlElement = boost::property_tree::ptree;

inline std::string attribute(const XmlElement& element, const std::string& name) {
  return element.get("<xmlattr>." + name, std::string());
}

inline XmlElement parse_xml(const Path& path) {
  std::istringstream text(read_text(path, limits::calibration_bytes));
  // The parser recurses once for each level of nesting.
  if (const std::size_t most = 10 * limits::cameras;
      std::cmp_greater(std::ranges::count(text.view(), '<'), most)) {
    throw FileError(path, joined("there are more than ", most, " tags"));
  }
  XmlElement root;
  try {
    boost::property_tree::read_xml(text, root);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw FileError(path, error.line(), "not valid XML: " + error.message());
  }
  return root;
}

inline void add_qualisys_camera(Calibration& cameras, const Path& path, const XmlElement& camera) {
  const std::string name = attribute(camera, "serial");
  const auto fault = [&](const std::string& cause) {
    return FileError(path, joined("camera ", in_quotes(name), ": ", cause));
  };
  const auto in = [&](const char* element) {
    return [&, element](const std::string& key) {
      const std::string text = camera.get(joined(element, ".<xmlattr>.", key), std::string());
      if (const auto value = parse_local_number<double>(trimmed(text))) return *value;
      throw fault(joined(element, ' ', key, text.empty() ? " is missing" : " is not a number"));
    };
  };
  const auto view = in("fov_video");
  const auto inner = in("intrinsic");
  const auto outer = in("transform");
  // Lengths on the sensor are in 64ths of a pixel at 1080p, whatever the video's resolution.
  const std::string lines = attribute(camera, "video_resolution");
  const double zoom = parse_number<double>(lines.substr(0, lines.find('p'))).value_or(1080) / 1080;
  const auto pixels = [&](const char* key, double corner = 0) {
    return zoom * (inner(key) / 64 - corner);
  };
  CameraNumbers numbers{
      .size = {zoom * (view("right") - view("left") + 1),
               zoom * (view("bottom") - view("top") + 1)},
      .matrix = {pixels("focalLengthU"), 0, pixels("centerPointU", view("left")), 0,
                 pixels("focalLengthV"), pixels("centerPointV", view("top")), 0, 0, 1},
      .distortions = {inner("radialDistortion1"), inner("radialDistortion2"),
                      inner("tangentalDistortion1"), inner("tangentalDistortion2"),
                      inner("radialDistortion3")},
      .rotation = {},
      .translation = {}};
  // The rows are the camera's axes. It looks along -z, with y upwards.
  for (const int row : {1, 2, 3}) {
    const Vec3<double> axis = (row == 1 ? 1.0 : -1.0) * map(Vec3<int>{1, 2, 3}, [&](int column) {
                                return outer(joined('r', row, column));
                              });
    numbers.rotation.insert(numbers.rotation.end(), {axis.x, axis.y, axis.z});
    numbers.translation.push_back(-dot(axis, Vec3<double>{outer("x"), outer("y"), outer("z")}));
  }
  if (const std::string cause = numbers.add_to(cameras, name); !cause.empty()) throw fault(cause);
}

}  // namespace detail

/// The video cameras in the natural order of their serial numbers, or all cameras if none is such.
/// The world is in millimetres. `left_out` gets the names of those that are not calibrated.
inline Calibration read_qualisys(const Path& path, std::vector<std::string>* left_out = nullptr) {
  using detail::attribute, detail::XmlElement;
  const XmlElement root = detail::parse_xml(path);
  const XmlElement none;
  std::vector<const XmlElement*> elements;
  for (const auto& [tag, element] : root.get_child("calibration.cameras", none)) {
    if (tag == "camera") elements.push_back(&element);
  }
  const auto marker_only = [](const XmlElement* camera) {
    return attribute(*camera, "model").find("Video") == std::string::npos;
  };
  if (!std::ranges::all_of(elements, marker_only)) std::erase_if(elements, marker_only);
  std::vector<std::string> names(elements.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = attribute(*elements[i], "serial");
  Calibration cameras;
  for (const int index : detail::natural_order(names)) {
    const XmlElement& camera = *elements[index];
    if (attribute(camera, "active") != "0" && attribute(camera, "calibrated") != "false") {
      detail::add_qualisys_camera(cameras, path, camera);
    } else if (left_out != nullptr) {
      left_out->push_back(names[index]);
    }
  }
  detail::check_camera_count(cameras.size(), path);
  return cameras;
}

}  // namespace hypersample::io
