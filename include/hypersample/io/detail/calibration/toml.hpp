// The calibration TOML of Pose2Sim, Anipose, FreeMoCap and Caliscope.
#pragma once

#include <Eigen/Geometry>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/detail/text/toml.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/math/detail/sort_by.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

namespace detail {

/// The table of one camera.
struct CameraTable {
  const Path* path;
  std::string_view key;
  const toml::table* table;

  /// Whether the table is meant as a camera, complete or not.
  [[nodiscard]] bool is_camera() const {
    if ((*table)["ignore"].value_or(false)) return false;  // switched off in Caliscope
    return table->contains("matrix") || table->contains("distortions") ||
           (table->contains("rotation") && table->contains("translation"));
  }

  void add_to(Calibration& cameras) const {
    const auto flag = (*table)["fisheye"];
    if (flag && !flag.is_boolean()) fail("fisheye is neither true nor false");
    const bool fisheye = flag.value_or(false);
    const CameraNumbers camera{
        numbers("size", {2}),
        numbers("matrix", {9}),
        fisheye ? numbers("distortions", {4}) : numbers("distortions", {4, 5, 8}),
        numbers("rotation", {3, 9}),
        numbers("translation", {3}),
        fisheye};
    if (const std::string fault = camera.add_to(cameras, name()); !fault.empty()) fail(fault);
  }

  [[nodiscard]] std::string name() const {
    if (const auto* number = (*table)["name"].as_integer()) return std::to_string(number->get());
    const std::string_view given = (*table)["name"].value_or(std::string_view{});
    return std::string(given.empty() ? key : given);
  }

  /// The numbers of an array, or of an array of rows, which must total one of `counts`.
  [[nodiscard]] std::vector<double> numbers(const std::string& field,
                                            std::initializer_list<std::size_t> counts) const {
    if (!table->contains(field)) fail(field + " is missing");
    if (!(*table)[field].is_array()) fail(field + " is not an array");
    std::vector<double> values;
    append_numbers(*table->get(field), values);
    if (const auto fault = fault_of_numbers(values, counts); !fault.empty())
      fail(joined(field, ' ', fault));
    return values;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw FileError(*path, table->source().begin.line,
                    joined("camera ", in_quotes(key), ": ", cause));
  }
};

inline toml::table to_toml(const NamedCamera& named) {
  using toml::array;
  const Camera<double>& c = named.camera;
  const bool fisheye = c.lens.model == LensModel::fisheye;
  const auto& k = c.lens.distortion;
  const int pinhole_count = k[5] != 0 || k[6] != 0 || k[7] != 0 ? 8 : 5;
  array distortions;
  for (const double value : std::span(k).first(fisheye ? 4 : pinhole_count)) {
    distortions.push_back(value);
  }
  const auto [w, v] = from_eigen(Eigen::Quaterniond(to_eigen(c.rotation)));
  const Vec3<double> r =
      norm(v) > 0 ? std::copysign(2 * std::atan2(norm(v), std::abs(w)), w) * normalised(v) : v;
  return toml::table{{"name", named.name},
                     {"size", array{c.width, c.height}},
                     {"matrix", array{array{c.focal.x, c.skew, c.principal.x},
                                      array{0.0, c.focal.y, c.principal.y}, array{0.0, 0.0, 1.0}}},
                     {"distortions", distortions},
                     {"rotation", array{r.x, r.y, r.z}},
                     {"translation", array{c.translation.x, c.translation.y, c.translation.z}},
                     {"fisheye", fisheye}};
}

}  // namespace detail

/// The cameras in the file's order. One without a `name` takes its table's.
inline Calibration read_calibration_toml(const Path& path) {
  const toml::table root = detail::parse_toml(path);
  std::vector<detail::CameraTable> tables;
  const auto collect = [&](const toml::table& parent) {
    for (const auto& [key, node] : parent) {
      const detail::CameraTable table{&path, key.str(), node.as_table()};
      if (node.is_table() && table.is_camera()) tables.push_back(table);
    }
  };
  collect(root);
  if (const toml::table* nested = root["cameras"].as_table()) collect(*nested);
  if (tables.empty()) {
    throw FileError(path,
                    "there are no cameras: expected a table for each, with size, matrix, "
                    "distortions, rotation and translation");
  }
  sort_by(tables, [](const auto& camera) { return detail::place_in_file(*camera.table); });
  detail::check_camera_count(tables.size(), path);
  Calibration cameras;
  for (const detail::CameraTable& table : tables) table.add_to(cameras);
  return cameras;
}

}  // namespace hypersample::io
