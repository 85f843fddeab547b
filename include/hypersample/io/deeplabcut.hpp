// DeepLabCut's CSV: predictions or labels, of one animal or several.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/io/limits.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

namespace detail {

class DeepLabCutReader {
 public:
  explicit DeepLabCutReader(const Path& path) : csv_(path) {
    const auto starts_header = [](const auto& cells) {
      return cells.size() > 2 &&
             (same_letters(cells[0], "individuals") || same_letters(cells[0], "bodyparts"));
    };
    if (!csv_.find_header(starts_header)) {
      throw FileError(path, "there is no \"bodyparts\" row: this is not DeepLabCut CSV");
    }
    read_header();
  }

  KeypointTable read() && {
    reserve_large(table_.values, csv_.size() / 8);  // few numbers are shorter
    while (csv_.next_row()) {
      csv_.check_width(width_);
      const std::size_t begin = table_.values.size();
      for (const Individual& individual : individuals_) read_individual(individual);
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
  /// The columns of each point's x, y and likelihood; 0 where there is none.
  using Individual = std::vector<std::array<std::size_t, 3>>;

  Cells take_row(std::string_view title) {
    Cells cells = csv_.cells();
    if (!same_letters(cells[0], title)) csv_.fail("expected the header row " + in_quotes(title));
    if (title != "coords" && !csv_.next_row()) csv_.fail("the file is truncated in its header");
    return cells;
  }

  std::size_t index_of(std::vector<std::string>& names, std::string_view cell, std::size_t limit) {
    const std::string name = unescaped(cell);
    const std::size_t index = std::ranges::find(names, name) - names.begin();
    if (index == limit) csv_.fail(joined("there are more than ", limit, " names"));
    if (index == names.size()) names.push_back(name);
    return index;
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
    constexpr std::array<std::string_view, 3> titles{"x", "y", "likelihood"};
    std::vector<std::string> owner_names;
    for (std::size_t column = frame_column_ + 1; column < width_; ++column) {
      const auto title = std::ranges::find_if(
          titles, [&](std::string_view known) { return same_letters(known, coords[column]); });
      // "single" holds the points that belong to no animal, such as an arena's corners.
      if (title == titles.end() || same_letters(owners[column], "single")) continue;
      if (parts[column].empty()) csv_.fail(joined("column ", column + 1, " has no name"));
      const std::size_t owner = index_of(owner_names, owners[column], limits::people);
      const std::size_t point = index_of(table_.names, parts[column], limits::points);
      individuals_.resize(owner_names.size());
      individuals_[owner].resize(table_.names.size());
      if (std::exchange(individuals_[owner][point][title - titles.begin()], column) != 0) {
        csv_.fail(joined(in_quotes(parts[column]), " has two columns ", *title));
      }
    }
    check_columns();
  }

  void check_columns() {
    if (individuals_.empty()) csv_.fail("there are no x and y columns");
    table_.points = static_cast<int>(table_.names.size());
    if (individuals_.size() * table_.names.size() > width_) {
      csv_.fail("the individuals do not have the same body parts");
    }
    for (Individual& individual : individuals_) {
      individual.resize(table_.names.size());
      for (std::size_t point = 0; point < individual.size(); ++point) {
        if ((individual[point][0] == 0) == (individual[point][1] == 0)) continue;
        csv_.fail(in_quotes(table_.names[point]) + " lacks its x or y column");
      }
    }
  }

  /// Leaves out an individual who has no point in this frame.
  void read_individual(const Individual& individual) {
    const std::size_t begin = table_.values.size();
    table_.values.resize(begin + 3 * individual.size());
    float* value = table_.values.data() + begin;
    bool seen = false;
    for (const auto& [x, y, score] : individual) {
      if (x != 0) {
        const std::array point{csv_.number(x), csv_.number(y), score == 0 ? 1 : csv_.number(score)};
        if (point[2] > 0 && std::abs(point[0]) + std::abs(point[1]) + point[2] < 1e30) {
          for (int i = 0; i < 3; ++i) value[i] = static_cast<float>(point[i]);
          seen = true;
        }
      }
      value += 3;
    }
    if (!seen) table_.values.resize(begin);
  }

  [[nodiscard]] std::int64_t frame() const {
    const std::string_view cell = csv_.cells()[frame_column_];
    if (cell.find_first_not_of("0123456789.,+- ") == std::string::npos) {
      return csv_.whole_number(frame_column_, "frame");
    }
    if (const auto number = frame_in_name(cell)) return *number;
    csv_.fail(in_quotes(cell) + " holds no frame number");
  }

  CsvReader csv_;
  KeypointTable table_;
  std::vector<Individual> individuals_;
  std::size_t width_ = 0, frame_column_ = 0;
};

}  // namespace detail

/// A label, which has no likelihood, gets the score 1.
inline KeypointTable read_deeplabcut(const Path& path) {
  return detail::DeepLabCutReader(path).read();
}

}  // namespace hypersample::io
