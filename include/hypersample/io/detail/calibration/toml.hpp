// The calibration TOML of Pose2Sim, Anipose, FreeMoCap and Caliscope.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/detail/text/toml.hpp"
#include "hypersample/io/named_camera.hpp"
#include "hypersample/math/detail/sort_by.hpp"
#include "hypersample/math/rotation.hpp"

namespace hypersample::io {

namespace detail {

/// Whether the table is meant as a camera, complete or not. A pose alone is a pair's, in Caliscope.
inline bool is_camera(const toml::table& table) {
  if (table["ignore"].value_or(false)) return false;  // switched off in Caliscope
  return table.contains("matrix") || table.contains("distortions") ||
         (table.contains("size") && table.contains("rotation") && table.contains("translation"));
}

/// Caliscope leaves out both halves of a pose that it has not found, or writes "null".
inline bool is_posed(const toml::table& table) {
  const auto has = [&](const char* key) {
    return table.contains(key) && table[key].value_or(std::string_view{}) != "null";
  };
  return has("rotation") || has("translation");
}

inline std::string camera_name(std::string_view key, const toml::table& table) {
  if (const auto* number = table["name"].as_integer()) return joined(number->get());
  const std::string_view name = table["name"].value_or(std::string_view{});
  return std::string(name.empty() ? key : name);
}

inline void add_camera(Calibration& cameras, const Path& path, std::string_view key,
                       const toml::table& table, bool posed) {
  const auto check = [&](const std::string& fault) {
    if (fault.empty()) return;
    throw FileError(path, table.source().begin.line,
                    joined("camera ", in_quotes(key), ": ", fault));
  };
  const auto numbers = [&](const std::string& field, std::initializer_list<std::size_t> counts) {
    if (!table[field].is_array())
      check(field + (table[field] ? " is not an array" : " is missing"));
    std::vector<double> values;
    append_numbers(*table.get(field), values);
    if (const auto fault = fault_of_numbers(values, counts); !fault.empty())
      check(joined(field, ' ', fault));
    return values;
  };
  const auto flag = table["fisheye"];
  if (flag && !flag.is_boolean()) check("fisheye is neither true nor false");
  const bool fisheye = flag.value_or(false);
  const CameraNumbers camera{
      numbers("size", {2}),
      numbers("matrix", {9}),
      fisheye ? numbers("distortions", {4}) : numbers("distortions", {4, 5, 8, 12, 14}),
      posed ? numbers("rotation", {3, 9}) : std::vector<double>(3),
      posed ? numbers("translation", {3}) : std::vector<double>(3),
      fisheye};
  check(camera.add_to(cameras, camera_name(key, table)));
}

inline toml::table to_toml(const NamedCamera& named) {
  const CameraNumbers own = CameraNumbers::of(named.camera);
  const auto list = [](std::span<const double> values) {
    toml::array all;
    for (const double value : values) all.push_back(value);
    return all;
  };
  const auto row = [&](std::size_t i) { return list(std::span(own.matrix).subspan(3 * i, 3)); };
  return toml::table{{"name", named.name},
                     {"size", toml::array{named.camera.width, named.camera.height}},
                     {"matrix", toml::array{row(0), row(1), row(2)}},
                     {"distortions", list(own.distortions)},
                     {"rotation", list(own.rotation)},
                     {"translation", list(own.translation)},
                     {"fisheye", own.fisheye}};
}

}  // namespace detail

/// The cameras in the file's order. One without a `name` takes its table's. `left_out` gets the
/// names of those without a pose. Unless `posed`, only lenses are read.
inline Calibration read_calibration_toml(const Path& path,
                                         std::vector<std::string>* left_out = nullptr,
                                         bool posed = true) {
  const toml::table root = detail::parse_toml(path);
  std::vector<std::pair<std::string_view, const toml::table*>> tables;
  const auto collect = [&](const toml::table& parent) {
    for (const auto& [key, node] : parent) {
      const toml::table* table = node.as_table();
      if (table != nullptr && detail::is_camera(*table)) tables.emplace_back(key.str(), table);
    }
  };
  collect(root);
  if (const toml::table* nested = root["cameras"].as_table()) collect(*nested);
  if (tables.empty()) {
    throw FileError(path,
                    "there are no cameras: expected a table for each, with size, matrix, "
                    "distortions, rotation and translation");
  }
  sort_by(tables, [](const auto& camera) { return detail::place_in_file(*camera.second); });
  detail::check_camera_count(tables.size(), path);
  Calibration cameras;
  // If none has a pose, the first says what it lacks.
  const bool any_posed = posed && std::ranges::any_of(tables, [](const auto& own) {
                           return detail::is_posed(*own.second);
                         });
  for (const auto& [key, table] : tables) {
    if (!any_posed || detail::is_posed(*table)) {
      detail::add_camera(cameras, path, key, *table, posed);
    } else if (left_out != nullptr) {
      left_out->push_back(detail::camera_name(key, *table));
    }
  }
  return cameras;
}

}  // namespace hypersample::io
