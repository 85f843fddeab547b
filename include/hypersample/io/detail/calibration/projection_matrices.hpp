// Calibration as plain 3x4 projection matrices in text.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/named_camera.hpp"

namespace hypersample::io {

namespace detail {

/// Empty if the line holds anything but numbers. Between semicolons, tabs or bars, a comma before a
/// digit is a decimal mark.
inline std::vector<double> numbers_in_line(std::string line) {
  line.erase(std::min(line.find('#'), line.size()));
  const bool decimal_comma =
      line.find('.') == std::string::npos &&
      trimmed(line).find_first_of(";\t|") < trimmed(line).find_last_of(digits);
  for (std::size_t i = 0; decimal_comma && i < line.size(); ++i) {
    if (line[i] == ',' && is_digit(line[i + 1])) line[i] = '.';
  }
  constexpr std::string_view separators = " \t\r\n,;|[]\"";
  std::vector<double> numbers;
  for (std::size_t end = 0;;) {
    const std::size_t start = line.find_first_not_of(separators, end);
    if (start == std::string::npos) return numbers;
    end = line.find_first_of(separators, start);
    const auto number = parse_number<double>(std::string_view(line).substr(start, end - start));
    if (!number) return {};
    numbers.push_back(*number);
  }
}

/// The numbers of all the file's matrices, row by row.
inline std::vector<double> read_matrices(const Path& path) {
  const std::string text = read_text(path, limits::calibration_bytes);
  std::vector<double> values;
  for (std::size_t start = 0, end = 0, line = 1; start < text.size(); start = ++end, ++line) {
    while (end < text.size() && !ends_line(text, end)) ++end;
    const std::string content = text.substr(start, end - start);
    const std::vector<double> row = numbers_in_line(content);
    const bool between = values.size() % 12 == 0;
    const bool blank = content.find_first_of(digits) >= content.find('#');
    if (row.size() == 4 || (between && row.size() == 12)) {
      values.insert(values.end(), row.begin(), row.end());
    } else if (!blank && !(between && row.size() <= 1)) {  // a title, or a camera's number
      throw FileError(path, line, "expected 4 numbers, a row of a 3x4 projection matrix");
    }
  }
  if (values.empty()) throw FileError(path, "there is no 3x4 projection matrix");
  if (values.size() % 12 != 0) throw FileError(path, "the last matrix does not have 3 rows");
  return values;
}

/// Splits P into K [R t], at whatever scale and sign it has.
inline std::string add_projection(Calibration& cameras, const std::string& name, const double* p) {
  const auto row = [p](int i) { return Vec3<double>{p[4 * i], p[4 * i + 1], p[4 * i + 2]}; };
  const double scale = std::copysign(1 / norm(row(2)), dot(row(0), cross(row(1), row(2))));
  const Vec3<double> a = scale * row(0);
  const Vec3<double> b = scale * row(1);
  const Vec3<double> z = scale * row(2);
  const Vec3<double> x = normalised(cross(b, z));
  const Vec3<double> y = cross(z, x);
  const std::vector<double> k{dot(a, x), dot(a, y), dot(a, z), 0, dot(b, y), dot(b, z), 0, 0, 1};
  if (!std::isnormal(k[0] * k[4])) return "the matrix is singular, and not a perspective camera's";
  const double tz = scale * p[11];
  const double ty = (scale * p[7] - k[5] * tz) / k[4];
  const double tx = (scale * p[3] - k[1] * ty - k[2] * tz) / k[0];
  return CameraNumbers{.matrix = k,
                       .rotation = {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z},
                       .translation = {tx, ty, tz}}
      .add_to(cameras, name);
}

}  // namespace detail

/// A file with one matrix names its camera; the others are cam1, cam2 and so on. The cameras have
/// no distortion, and their size is not known: see `NamedCamera`.
inline Calibration read_projection_matrices(std::span<const Path> files) {
  Calibration cameras;
  for (const Path& file : files) {
    const std::vector<double> values = detail::read_matrices(file);
    detail::check_camera_count(cameras.size() + values.size() / 12, file);
    for (std::size_t first = 0; first < values.size(); first += 12) {
      const std::string name =
          values.size() == 12 ? file.stem().string() : joined("cam", cameras.size() + 1);
      if (const auto fault = detail::add_projection(cameras, name, &values[first]);
          !fault.empty()) {
        throw FileError(file, joined("camera ", in_quotes(name), ": ", fault));
      }
    }
  }
  return cameras;
}

}  // namespace hypersample::io
