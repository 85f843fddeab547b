// The CSV of DeepLabCut and Lightning Pose: predictions or labels, of one animal or several.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/point_columns.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/io/limits.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

namespace detail {

class DeepLabCutReader {
 public:
  explicit DeepLabCutReader(CsvReader& csv) : csv_(csv) {}

  /// For `CsvReader::find_header`.
  bool is_header(Cells cells) {
    if (cells.size() <= 2) return false;
    if (same_letters(cells[0], "scorer")) {
      while (cells.back().empty()) cells.pop_back();
      scorers_ = cells.size();
    }
    return same_letters(cells[0], "individuals") || same_letters(cells[0], "bodyparts");
  }

  /// From the header on.
  KeypointTable read() && {
    read_header();
    reserve_large(table_.values, csv_.size() / 8);  // few numbers are shorter
    while (csv_.next_row()) {
      // Lightning Pose adds a column that has a title only among the scorers.
      csv_.check_width(std::max(width_, std::min(scorers_, csv_.cells().size())));
      const std::size_t begin = table_.values.size();
      for (const PointColumns& individual : individuals_) individual.append(csv_, table_.values);
      table_.rows.push_back({frame(), begin, table_.values.size()});
    }
    if (table_.rows.empty()) csv_.fail("there are no rows below the header");
    sort_by(table_.rows, &KeypointTable::Row::frame);
    const auto twice = std::ranges::adjacent_find(table_.rows, {}, &KeypointTable::Row::frame);
    if (twice != table_.rows.end()) {
      throw FileError(csv_.path(), joined("there are two rows for frame ", twice->frame));
    }
    return std::move(table_);
  }

 private:
  Cells take_row(std::string_view title) {
    Cells cells = csv_.cells();
    if (!same_letters(cells[0], title)) csv_.fail("expected the header row " + in_quotes(title));
    if (title != "coords" && !csv_.next_row()) csv_.fail("the file is truncated in its header");
    return cells;
  }

  void read_header() {
    Cells owners;
    if (same_letters(csv_.cells()[0], "individuals")) owners = take_row("individuals");
    Cells parts = take_row("bodyparts");
    Cells coords = take_row("coords");
    while (coords.back().empty()) coords.pop_back();
    width_ = coords.size();
    owners.resize(width_);
    parts.resize(width_);
    // Label files spread a frame's path over up to three columns.
    while (frame_column_ + 1 < width_ && coords[frame_column_ + 1].empty()) ++frame_column_;
    const PointColumns blank{.score_title = "likelihood"};
    std::vector<std::string> owner_names;
    for (std::size_t column = frame_column_ + 1; column < width_; ++column) {
      if (blank.role_of(coords[column]) == PointColumns::none) continue;
      // "single" holds the points that belong to no animal, such as an arena's corners.
      if (same_letters(owners[column], "single")) continue;
      const std::size_t owner = index_of(csv_, owner_names, owners[column], limits::people);
      individuals_.resize(owner_names.size(), blank);
      individuals_[owner].add(csv_, table_.names, parts[column], coords[column], column);
    }
    check_columns();
  }

  void check_columns() {
    if (individuals_.empty()) csv_.fail("there are no x and y columns");
    table_.points = static_cast<int>(table_.names.size());
    if (individuals_.size() * table_.names.size() > width_) {
      csv_.fail("the individuals do not have the same body parts");
    }
    for (PointColumns& individual : individuals_) individual.finish(csv_, table_.names);
  }

  [[nodiscard]] std::int64_t frame() const {
    const std::string_view cell = csv_.cells()[frame_column_];
    if (cell.find_first_not_of("0123456789.,+- ") == std::string::npos) {
      return csv_.whole_number(frame_column_, "frame");
    }
    if (const auto number = frame_in_name(cell)) return *number;
    csv_.fail(in_quotes(cell) + " holds no frame number");
  }

  CsvReader& csv_;
  KeypointTable table_;
  std::vector<PointColumns> individuals_;
  std::size_t width_ = 0, scorers_ = 0, frame_column_ = 0;
};

}  // namespace detail

/// A label, which has no likelihood, gets the score 1.
inline KeypointTable read_deeplabcut(const Path& path) {
  detail::CsvReader csv(path);
  detail::DeepLabCutReader reader(csv);
  if (!csv.find_header([&](const detail::Cells& cells) { return reader.is_header(cells); })) {
    throw FileError(path, "there is no \"bodyparts\" row: this is not DeepLabCut CSV");
  }
  return std::move(reader).read();
}

}  // namespace hypersample::io
