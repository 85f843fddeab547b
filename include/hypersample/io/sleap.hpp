// SLEAP's analysis CSV: a row for each animal in each frame.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/detail/text/point_columns.hpp"
#include "hypersample/io/keypoint_table.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

namespace detail {

/// The number of cells if there is no such column.
inline std::size_t column_titled(const Cells& header, std::string_view title) {
  const auto same = [title](std::string_view cell) { return same_letters(cell, title); };
  return std::ranges::find_if(header, same) - header.begin();
}

inline bool is_sleap_header(const Cells& cells) {
  return column_titled(cells, "frame_idx") < cells.size() &&
         std::ranges::any_of(
             cells,
             [](std::string_view cell) { return cell.ends_with(".x") || cell.ends_with(".X"); });
}

/// `csv` is at the header.
inline KeypointTable read_sleap_rows(CsvReader& csv) {
  Cells header = csv.cells();
  while (header.back().empty()) header.pop_back();
  KeypointTable table;
  PointColumns columns{.score_title = "score", .unscored = 1};
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::size_t dot = header[column].rfind('.');
    if (dot == std::string::npos || same_letters(header[column], "instance.score")) continue;
    columns.add(csv, table.names, header[column].substr(0, dot), header[column].substr(dot + 1),
                column);
  }
  columns.finish(csv, table.names);
  table.points = static_cast<int>(table.names.size());
  const std::size_t frame = column_titled(header, "frame_idx");
  const std::size_t video =
      std::min(column_titled(header, "video_path"), column_titled(header, "video_idx"));
  std::string_view first_video;
  while (csv.next_row()) {
    csv.check_width(header.size());
    const std::string_view own_video = video < header.size() ? csv.cells()[video] : "";
    if (table.rows.empty()) first_video = own_video;
    if (own_video != first_video)
      csv.fail("its rows are of several videos; export one file for each");
    const std::size_t begin = table.values.size();
    columns.append(csv, table.values);
    table.rows.push_back({csv.whole_number(frame, "frame"), begin, table.values.size()});
  }
  if (table.rows.empty()) csv.fail("there are no rows below the header");
  sort_by(table.rows, &KeypointTable::Row::frame);
  return table;
}

}  // namespace detail

/// A point that was placed by hand, and so has no score, gets the score 1.
inline KeypointTable read_sleap(const Path& path) {
  detail::CsvReader csv(path);
  if (!csv.find_header(detail::is_sleap_header)) {
    throw FileError(
        path, "there is no header with \"frame_idx\" and NAME.x: this is not SLEAP's analysis CSV");
  }
  return detail::read_sleap_rows(csv);
}

}  // namespace hypersample::io
