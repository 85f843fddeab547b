// The pose CSV: frame,time,person,status, then NAME_x,NAME_y,NAME_z,NAME_sd for each joint.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pose_table.hpp"
#include "hypersample/math/result.hpp"

namespace hypersample::io {

namespace detail {

inline constexpr std::string_view row_titles = "frame,time,person,status";

/// Significant digits, so that every unit keeps the same precision.
inline void append_value(std::string& line, double value, int precision) {
  line += ',';
  if (std::isfinite(value)) append_significant(line, value, precision);
}

/// Replaces `line` by the cells under `row_titles`.
inline void start_row(std::string& line, const PoseRow& row) {
  line.clear();
  append_number(line, row.frame);
  append_value(line, row.time, 11);
  append_number(line += ',', row.person);
  (line += ',') += to_string(row.status);
}

}  // namespace detail

/// Streams rows to a file that appears on `commit`. Values that are not finite are left empty.
class PoseCsvWriter {
 public:
  /// `names` is a range of strings or string views.
  template <std::ranges::range Names>
  PoseCsvWriter(const Path& path, const Names& names) : file_(path) {
    line_ = detail::row_titles;
    for (const auto& name : names) {
      for (const char* suffix : {"_x", "_y", "_z", "_sd"}) {
        detail::append_cell(line_ += ',', joined(name, suffix));
      }
      ++joint_count_;
    }
    file_.write(line_ += '\n');
  }

  void write(const PoseRow& row) {
    require(row.joints.size() == joint_count_, "a row needs one joint for each name");
    detail::start_row(line_, row);
    for (const JointSample& joint : row.joints) {
      const auto [position, sd] = joint.known() ? joint : JointSample{};
      for (const double value : {position.x, position.y, position.z}) {
        detail::append_value(line_, value, std::abs(value) < 1e5 ? 8 : 12);
      }
      detail::append_value(line_, sd, 4);
    }
    file_.write(line_ += '\n');
  }

  void commit() { file_.commit(); }
  [[nodiscard]] OutputFile& file() { return file_; }

 private:
  OutputFile file_;
  std::string line_;
  std::size_t joint_count_ = 0;
};

namespace detail {

using Column = std::optional<std::size_t>;

inline bool is_x_column(std::string_view title) {
  return title.size() > 2 && same_letters(title.substr(title.size() - 2), "_x");
}

/// While `csv` is at the header.
inline Column column_of(const CsvReader& csv, std::string_view title) {
  Column found;
  for (std::size_t column = 0; column < csv.cells().size(); ++column) {
    if (!same_letters(csv.cells()[column], title)) continue;
    if (found) csv.fail("there are two columns " + in_quotes(title));
    found = column;
  }
  return found;
}

inline Status read_status(const CsvReader& csv, Column column) {
  if (!column) return Status::tracked;
  const std::string_view cell = csv.cells()[*column];
  for (const Status status : {Status::tracked, Status::predicted, Status::lost}) {
    if (same_letters(cell, to_string(status))) return status;
  }
  csv.fail(joined("status ", in_quotes(cell), " is not tracked, predicted or lost"));
}

}  // namespace detail

/// Only the position columns must be there. Without the others, rows are consecutive frames of
/// person 0, tracked, with unknown time and `sd`. The table has at least one row.
inline PoseTable read_pose_csv(const Path& path) {
  using namespace detail;
  CsvReader csv(path);
  const auto names_joints = [](const auto& cells) {
    return cells.size() >= 3 && std::ranges::any_of(cells, is_x_column);
  };
  if (!csv.find_header(names_joints)) {
    throw FileError(path, "there is no header row with columns NAME_x, NAME_y and NAME_z");
  }
  std::vector<std::string_view> header = csv.cells();
  while (header.back().empty()) header.pop_back();
  const auto needed = [&](const std::string& title) {
    const Column column = column_of(csv, title);
    if (!column) csv.fail("there is no column " + in_quotes(title));
    return column;
  };
  PoseTable table;
  std::vector<std::array<Column, 4>> joints;
  for (const std::string_view title : header) {
    if (!is_x_column(title)) continue;
    const std::string name(title.substr(0, title.size() - 2));
    joints.push_back({needed(name + "_x"), needed(name + "_y"), needed(name + "_z"),
                      column_of(csv, name + "_sd")});
    table.names.push_back(unescaped(name));
    if (joints.size() > limits::points)
      csv.fail(joined("there are over ", limits::points, " joints"));
  }
  const auto [frame, time, person, status] =
      std::array{column_of(csv, "frame"), column_of(csv, "time"), column_of(csv, "person"),
                 column_of(csv, "status")};
  const auto number = [&](Column column) { return column ? csv.number(*column) : unknown; };
  const auto count = [&](Column column, std::size_t fallback) {
    return column ? csv.whole_number(*column, header[*column]) : static_cast<int>(fallback);
  };
  while (csv.next_row()) {
    csv.check_width(header.size());
    PoseRow row{count(frame, table.rows.size()),
                number(time),
                count(person, 0),
                read_status(csv, status),
                {}};
    row.joints.reserve(joints.size());
    for (const auto& [x, y, z, sd] : joints) {
      row.joints.push_back({{number(x), number(y), number(z)}, number(sd)});
    }
    table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) csv.fail("there are no rows below the header");
  return table;
}

}  // namespace hypersample::io
