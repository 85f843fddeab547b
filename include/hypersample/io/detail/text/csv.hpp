// Delimited text as programs and spreadsheets save it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

using Cells = std::vector<std::string_view>;

/// Whether a row that starts with this cell is a comment. A spreadsheet's errors, such as #N/A and
/// #DIV/0!, are cells.
inline bool starts_comment(std::string_view cell) {
  const bool error = cell.find_first_not_of("#/0ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1 == cell.size() &&
                     (cell.ends_with('!') || cell.ends_with('?'));
  return cell.starts_with('#') && !error && cell != "#N/A";
}

/// Walks a table row by row. Cells follow RFC 4180 and lose the spaces around them; rows with no
/// text and lines that start with # are skipped.
class CsvReader {
 public:
  explicit CsvReader(Path path) : path_(std::move(path)), text_(read_text(path_)) {}

  /// Moves to the first row that satisfies `is_header` when split at commas, semicolons, tabs or
  /// bars, and keeps that separator. Lines above it are titles.
  [[gnu::cold]] bool find_header(const std::function<bool(const Cells&)>& is_header) {
    while (at_ < text_.size() && next_line_ <= limits::title_lines) {
      const std::pair start{at_, next_line_};
      for (const char separator : {',', ';', '\t', '|'}) {
        std::tie(at_, next_line_) = start;
        separator_ = separator;
        if (split_row() && is_header(cells_)) return true;
      }
    }
    return false;
  }

  /// Starts again, with each run of spaces between two cells taken for a tab.
  [[gnu::cold]] void separate_at_spaces() {
    std::string text;
    bool quoted = false;
    bool waiting = false;
    for (const char c : text_) {
      const bool line_end = c == '\n' || c == '\r';
      quoted = !line_end && quoted != (c == '"');
      if (c == ' ' && !quoted) {
        waiting = !text.empty() && !is_space(text.back());
        continue;
      }
      if (std::exchange(waiting, false) && !is_space(c)) text += '\t';
      text += c;
    }
    text_ = std::move(text);
    at_ = 0;
    next_line_ = 1;
  }

  bool next_row() {
    while (at_ < text_.size()) {
      const bool marked = text_[at_] == '#';
      const bool closed = split_row();
      const bool comment = marked && starts_comment(cells_[0]);
      if (!closed && !comment) fail("a quote is not closed");
      if (!comment && !std::ranges::all_of(cells_, &std::string_view::empty)) return true;
    }
    return false;
  }

  /// Valid as long as the reader. A quote inside a cell is still doubled: see `unescaped`.
  [[nodiscard]] const Cells& cells() const { return cells_; }

  /// NaN for an empty cell or a usual mark of a missing value. Where commas do not separate cells,
  /// one may be the decimal mark.
  [[nodiscard]] double number(std::size_t column) const {
    return std::isnan(plain_[column]) ? unusual_number(column) : plain_[column];
  }

  /// `title` names the column in the error.
  [[nodiscard]] int whole_number(std::size_t column, std::string_view title) const {
    const double value = number(column);
    if (value >= 0 && value < 2e9 && value == std::floor(value)) return static_cast<int>(value);
    fail(joined(title, ' ', in_quotes(cells_[column]), " is not a whole number from 0 up"));
  }

  /// Empty cells past `width` do not count.
  void check_width(std::size_t width) const {
    const auto extra = cells_ | std::views::drop(width);
    if (cells_.size() < width || !std::ranges::all_of(extra, &std::string_view::empty)) {
      fail(joined("the row has ", cells_.size(), " cells, but the header has ", width));
    }
  }

  /// False for a last line with no line end, as a truncated file has.
  [[nodiscard]] bool line_ended() const { return ends_line(text_, at_ - 1); }
  [[nodiscard]] std::size_t size() const { return text_.size(); }
  [[nodiscard]] const Path& path() const { return path_; }
  [[noreturn]] void fail(std::string_view cause) const { throw FileError(path_, line_, cause); }

 private:
  static constexpr double missing = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] double unusual_number(std::size_t column) const {
    const std::string_view cell = cells_[column];
    if (const auto value = parse_number<double>(cell)) return *value;
    for (const std::string_view mark : {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}) {
      if (same_letters(cell, mark)) return missing;
    }
    if (const auto value = parse_local_number<double>(cell); value && separator_ != ',')
      return *value;
    fail(joined(in_quotes(cell), " in column ", column + 1, " is not a number"));
  }

  /// False if a quote is left open, in which case the row ends with its first line.
  bool split_row() {
    cells_.clear();
    plain_.clear();
    line_ = next_line_;
    bool closed = true;
    do {
      take_plain_cells();
      if (cells_.size() >= limits::columns) {
        fail(joined("there are over ", limits::columns, " columns"));
      }
      closed = take_cell() && closed;
    } while (at_ < text_.size() && text_[at_++] == separator_);
    ++next_line_;
    return closed;
  }

  /// The usual cells: a number, then the separator.
  void take_plain_cells() {
    const std::string_view text = text_;
    std::size_t at = at_;
    for (std::size_t count = cells_.size(); count < limits::columns; ++count) {
      double value = missing;
      const std::size_t end = scan_number(text, at, value);
      if (end == text.size() || text[end] != separator_) break;
      cells_.emplace_back(text.data() + at, end - at);
      plain_.push_back(value);
      at = end + 1;
    }
    at_ = at;
  }

  /// Any cell. Stops at its separator or at the end of its line.
  bool take_cell() {
    const std::string_view text = text_;
    const std::size_t start = at_;
    bool closed = true;
    for (bool blank = true; at_ < text.size() && text[at_] != separator_ && !ends_line(text, at_);
         ++at_) {
      if (blank && text[at_] == '"') closed = skip_quoted();
      blank = blank && is_space(text[at_]);
    }
    std::string_view cell = trimmed(text.substr(start, at_ - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    cells_.push_back(cell);
    plain_.push_back(missing);
    return closed;
  }

  bool skip_quoted() {
    std::size_t end = text_.find('"', at_ + 1);
    while (end != std::string::npos && text_[end + 1] == '"') end = text_.find('"', end + 2);
    if (end == std::string::npos) return false;
    for (; at_ < end; ++at_) next_line_ += ends_line(text_, at_) ? 1 : 0;
    return true;
  }

  Path path_;
  std::string text_;
  std::size_t at_ = 0;
  std::size_t line_ = 1, next_line_ = 1;
  char separator_ = ',';
  Cells cells_;
  std::vector<double> plain_;  // each cell's value if it is a plain number, else NaN
};

/// Whether a spreadsheet would run the text.
inline bool is_formula(std::string_view text) { return text.find_first_of("=+-@") == 0; }

/// A cell's text with its doubled quotes made single, and without the apostrophe before a formula.
inline std::string unescaped(std::string_view cell) {
  if (cell.starts_with('\'') && is_formula(cell.substr(1))) cell.remove_prefix(1);
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1) {
    text += cell[i];
  }
  return text;
}

/// Appends `text` as one cell, in quotes if it needs them.
inline void append_cell(std::string& row, std::string_view text) {
  const std::string_view quote = text.find_first_of(",\"\r\n") == std::string::npos ? "" : "\"";
  row += quote;
  if (is_formula(text) && !parse_number<double>(text)) row += '\'';
  for (const char c : text) row.append(c == '"' ? 2 : 1, c);
  row += quote;
}

}  // namespace hypersample::io::detail
