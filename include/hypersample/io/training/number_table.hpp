// A table of numbers, such as features or poses, with or without a header.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/density/gp_expert_mixture_model.hpp"
#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/io/keypoint_table.hpp"

namespace hypersample::io {

struct NumberTable {
  Eigen::MatrixXd values;            ///< a column per row of the file
  std::vector<std::string> names;    ///< empty without a header
  std::vector<std::string> ignored;  ///< the titles of the columns that were left out
  std::vector<std::int64_t> frames;  ///< per row; empty unless a column `frame` numbers them all
};

namespace detail {

inline Cells without_trailing_blanks(Cells cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// The header that pandas gives to columns without names.
inline bool counts_from_zero(std::span<const std::string_view> cells) {
  if (cells[0].empty()) cells = cells.subspan(1);
  int next = 0;
  return cells.size() > 2 &&
         std::ranges::all_of(cells, [&](auto cell) { return cell == std::to_string(next++); });
}

inline bool is_number(std::string_view cell) {
  return parse_local_number<double>(cell).has_value() || same_letters(cell, "nan");
}

/// One number is enough: the other cells are then faults to report, not a title to skip.
inline bool holds_data(const Cells& cells) {
  const auto is_unsplit = [](std::string_view cell) {
    return cell.find_first_of(";\t|") != std::string::npos;
  };
  return std::ranges::any_of(cells, is_number) && std::ranges::none_of(cells, is_unsplit) &&
         !counts_from_zero(cells);
}

inline bool all_differ(Cells cells) {
  std::ranges::sort(cells);
  return std::ranges::adjacent_find(cells) == cells.end();
}

/// Moves to the first row of numbers, and returns the header above it, if there is one.
inline Cells find_numbers(CsvReader& reader) {
  std::vector<Cells> above;  // each earlier line, split in every way
  const auto is_first_row = [&](const Cells& all) {
    const Cells cells = without_trailing_blanks(all);
    if (cells.empty() || starts_comment(cells[0])) return false;
    if (holds_data(cells)) return true;
    above.push_back(cells);
    return false;
  };
  if (!reader.find_header(is_first_row)) {
    above.clear();
    reader.separate_at_spaces();
    if (!reader.find_header(is_first_row)) {
      throw FileError(reader.path(),
                      "has no row of numbers separated by commas, semicolons, tabs or spaces");
    }
  }
  const std::size_t width = without_trailing_blanks(reader.cells()).size();
  std::erase_if(above, [&](const Cells& cells) {
    const bool unsplit = reader.cells().size() > cells.size() && cells.size() == 1 &&
                         cells[0].find_first_of(",|") != std::string::npos;
    return cells.size() < width || cells.size() > reader.cells().size() || unsplit ||
           std::ranges::any_of(
               cells, [](auto cell) { return cell.find_first_of(";\t") != std::string::npos; });
  });
  // A row of units, under the header, usually repeats one.
  if (width > 1 && std::ranges::any_of(above, all_differ)) {
    std::erase_if(above, std::not_fn(all_differ));
    if (above.size() > 1) reader.fail("several rows above this one could be the header; keep one");
  }
  return above.empty() ? Cells{} : above.back();
}

/// The columns of a pose CSV that are not the pose, and an index without a title.
inline bool is_bookkeeping(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"", "frame", "time", "person", "status"};
  return name.ends_with("_sd") ||
         std::ranges::any_of(names, [&](auto other) { return same_letters(name, other); });
}

struct TableColumns {
  std::vector<std::size_t> kept;
  /// Columns of words, and what is wrong with their first cell should they hold numbers too.
  std::vector<std::pair<std::size_t, FileError>> notes;
};

/// By the header and the reader's row. Fills in the table's titles.
inline TableColumns choose_columns(const CsvReader& reader, const Cells& header, std::size_t width,
                                   NumberTable& table) {
  TableColumns columns;
  for (std::size_t column = 0; column < width; ++column) {
    bool kept = header.empty() || !is_bookkeeping(header[column]);
    try {
      if (kept && !header.empty() && std::ranges::none_of(reader.cells()[column], is_digit))
        static_cast<void>(reader.number(column));
    } catch (const FileError& fault) {
      columns.notes.emplace_back(column, fault);
      kept = false;
    }
    if (kept) columns.kept.push_back(column);
    if (!header.empty()) (kept ? table.names : table.ignored).push_back(unescaped(header[column]));
  }
  if (!columns.kept.empty()) return columns;
  if (!columns.notes.empty()) throw FileError(columns.notes[0].second);
  throw FileError(reader.path(), "has no column of features or pose values");
}

/// A whole number, or the last one in a file's name.
inline std::optional<std::int64_t> frame_in_cell(std::string_view cell) {
  const auto number = parse_local_number<double>(cell);
  if (!number) return frame_in_name(cell);
  if (!(std::abs(*number) < 1e18) || *number != std::floor(*number)) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

}  // namespace detail

/// Every cell must hold a number. The columns `frame`, `time`, `person`, `status` and `*_sd` are
/// left out, so a pose CSV can be read as it is. So are titled columns of words.
inline NumberTable read_number_table(const Path& path) {
  detail::CsvReader reader(path);
  const detail::Cells header = detail::find_numbers(reader);
  const std::size_t width =
      header.empty() ? detail::without_trailing_blanks(reader.cells()).size() : header.size();
  NumberTable table;
  const auto [columns, notes] = detail::choose_columns(reader, header, width, table);

  const auto frame_column =
      std::ranges::find_if(header, [](auto title) { return same_letters(title, "frame"); });

  std::vector<double> values;
  for (bool more = true; more; more = reader.next_row()) {
    if (reader.cells().size() < width ||
        detail::without_trailing_blanks(reader.cells()).size() > width) {
      reader.fail(
          joined("the row has ", reader.cells().size(), " cells, but the first has ", width));
    }
    if (frame_column != header.end()) {
      const auto frame = detail::frame_in_cell(reader.cells()[frame_column - header.begin()]);
      if (frame) table.frames.push_back(*frame);
    }
    for (const auto& [column, fault] : notes) {
      if (detail::is_number(reader.cells()[column])) throw FileError(fault);
    }
    for (const std::size_t column : columns) {
      values.push_back(reader.number(column));
      if (std::abs(values.back()) <= greatest_regression_value) continue;
      reader.fail(joined("the value in column ", column + 1,
                         (std::isnan(values.back()) ? " is missing or NaN" : " is beyond 1e15")));
    }
  }
  const auto kept = std::ssize(columns);
  table.values = Eigen::Map<const Eigen::MatrixXd>(values.data(), kept, std::ssize(values) / kept);
  if (std::ssize(table.frames) != table.values.cols()) table.frames.clear();
  return table;
}

/// A row for each column of `values`, in digits that read back exactly.
inline std::string number_table_csv(const Eigen::MatrixXd& values) {
  std::string text;
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    append_number(text, values(i));
    text += (i + 1) % values.rows() == 0 ? '\n' : ',';
  }
  return text;
}

/// The values of `table`, read from `path`, in the order of `names` if both have names. `owner` is
/// whatever has `count` columns with those names, for messages.
inline Eigen::MatrixXd aligned_values(const NumberTable& table, const Path& path,
                                      const std::vector<std::string>& names, Eigen::Index count,
                                      const std::string& owner) {
  if (table.values.rows() != count) {
    throw FileError(path,
                    joined("has ", table.values.rows(), " columns, but ", owner, " has ", count));
  }
  if (names.empty() || table.names.empty() || names == table.names) return table.values;
  Eigen::MatrixXd values(count, table.values.cols());
  for (int row = 0; const std::string& name : names) {
    const auto matches = [&](const std::string& other) { return same_letters(name, other); };
    if (std::ranges::count_if(table.names, matches) != 1) {
      throw FileError(path,
                      joined("needs exactly one column ", in_quotes(name), ", as ", owner, " has"));
    }
    values.row(row++) =
        table.values.row(std::ranges::find_if(table.names, matches) - table.names.begin());
  }
  return values;
}

/// Subtracts the columns JOINT_x, JOINT_y and JOINT_z from all that end in _x, _y and _z.
inline void make_relative(NumberTable& table, const Path& path, const std::string& joint) {
  for (const std::string axis : {"_x", "_y", "_z"}) {
    const auto root = std::ranges::find_if(
        table.names, [&](const auto& name) { return same_letters(name, joint + axis); });
    if (root == table.names.end())
      throw FileError(path, "has no column " + in_quotes(joint + axis));
    const Eigen::RowVectorXd origin = table.values.row(root - table.names.begin());
    for (int row = 0; row < table.values.rows(); ++row) {
      const std::string& name = table.names[row];
      if (name.size() > 2 && same_letters(name.substr(name.size() - 2), axis))
        table.values.row(row) -= origin;
    }
  }
}

}  // namespace hypersample::io
