// What the TOML formats share.
#pragma once

#include <toml++/toml.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

inline toml::table parse_toml(const Path& path) {
  const std::string text = read_text(path, limits::calibration_bytes);
  // toml++ limits the nesting of values, but recurses once for each dot of a key.
  for (std::size_t at = 0, dots = 0; at < text.size(); ++at) {
    dots = text[at] == '\n' ? 0 : dots + (text[at] == '.' ? 1 : 0);
    if (dots > 2000) throw FileError(path, "a line has more than 2000 dots");
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw FileError(path, error.source().begin.line,
                    joined("not valid TOML: ", error.description()));
  }
}

/// Appends a number, or those of an array or of an array of rows. Anything else gives NaN.
inline void append_numbers(const toml::node& node, std::vector<double>& values) {
  const toml::array* array = node.as_array();
  if (array == nullptr) return values.push_back(node.value_or(std::nan("")));
  for (const toml::node& item : *array) append_numbers(item, values);
}

/// Rises through the file, whose order a table does not keep.
inline std::int64_t place_in_file(const toml::node& node) {
  return std::int64_t{node.source().begin.line} << 32 | node.source().begin.column;
}

}  // namespace hypersample::io::detail
