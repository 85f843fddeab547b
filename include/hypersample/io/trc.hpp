// TRC marker trajectories, as OpenSim and Pose2Sim use them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/io/output_file.hpp"
#include "hypersample/io/pose_table.hpp"

namespace hypersample::io {

namespace detail {

/// The two lines of settings: their titles, then their values.
inline void read_trc_settings(CsvReader& csv, MarkerTable& table) {
  const auto is_header = [](const auto& cells) {
    return cells.size() > 1 && same_letters(cells[0], "DataRate");
  };
  if (!csv.find_header(is_header)) {
    throw FileError(csv.path(), "there is no DataRate line: this is not a TRC file");
  }
  const std::size_t units =
      std::ranges::find_if(csv.cells(),
                           [](std::string_view title) { return same_letters(title, "Units"); }) -
      csv.cells().begin();
  if (!csv.next_row() || units >= csv.cells().size()) csv.fail("the header gives no Units");
  table.fps = csv.number(0);
  if (std::isnan(table.fps) || table.fps <= 0) csv.fail("DataRate is not positive");
  const auto metres = metres_in(csv.cells()[units]);
  if (!metres) csv.fail(joined("Units ", in_quotes(csv.cells()[units]), " is not m, cm or mm"));
  table.metres_per_unit = *metres;
}

inline PoseRow read_trc_row(const CsvReader& csv, std::size_t markers) {
  const std::size_t width = 2 + 3 * markers;
  const std::size_t cells = csv.cells().size();
  // Exporters drop the empty cells at the end of a line, but never half a marker.
  const bool whole = cells >= 2 && ((cells - 2) % 3 == 0 || csv.cells().back().empty());
  if (cells > width || !whole || !csv.line_ended()) csv.check_width(width);
  PoseRow row{csv.whole_number(0, "Frame#"), csv.number(1), 0, Status::lost, {}};
  row.joints.resize(markers);
  for (std::size_t k = 0, x = 2; k < markers && x + 2 < cells; ++k, x += 3) {
    row.joints[k].position = {csv.number(x), csv.number(x + 1), csv.number(x + 2)};
    if (row.joints[k].known()) row.status = Status::tracked;
  }
  return row;
}

}  // namespace detail

/// Frames keep the file's numbers. The header's counts are ignored, as real files overstate them.
inline MarkerTable read_trc(const Path& path) {
  detail::CsvReader csv(path);
  MarkerTable table;
  detail::read_trc_settings(csv, table);
  if (!csv.next_row() || !same_letters(csv.cells()[0].substr(0, 5), "Frame")) {
    csv.fail("expected the line of Frame#, Time and the markers' names");
  }
  for (const std::string_view name : csv.cells() | std::views::drop(2)) {
    if (!name.empty()) table.names.push_back(detail::unescaped(name));
  }
  if (table.names.empty() || table.names.size() > limits::points) {
    csv.fail(joined("expected 1 to ", limits::points, " markers"));
  }
  while (csv.next_row()) {
    const std::string_view first = csv.cells()[0];
    if (table.rows.empty() && (first.empty() || same_letters(first, "X1"))) continue;
    table.rows.push_back(detail::read_trc_row(csv, table.names.size()));
    // Short rows would let a small file fill the memory.
    if (table.rows.size() * table.names.size() > 16 * csv.size())
      csv.fail("the rows are nearly all empty");
  }
  if (table.rows.empty()) csv.fail("there are no rows below the header");
  return table;
}

/// In metres; a frame's time is its number over the rate. A gap is NaN, since OpenSim rejects an
/// empty last marker, and a frame of nothing but gaps is left out, since it ends inverse
/// kinematics.
inline void write_trc(OutputFile& file, const MarkerStream& stream) {
  const auto any_known = [](std::span<const JointSample> markers) {
    return std::ranges::any_of(markers, &JointSample::known);
  };
  const auto [first, last, rows] = stream.extent(any_known);
  std::vector<std::string> taken;
  std::string text =
      "PathFileType\t4\t(X/Y/Z)\t" + detail::as_word(file.path().filename().native());
  text += "\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\tOrigDataRate\tOrigDataStartFrame";
  text += joined("\tOrigNumFrames\n", stream.fps, '\t', stream.fps, '\t', rows, '\t');
  text += joined(stream.names.size(), "\tm\t", stream.fps, '\t', first, '\t', rows);
  // Pose2Sim counts on the tabs that end these two lines.
  text += "\nFrame#\tTime\t";
  for (const std::string& name : stream.names) text += detail::unique_word(name, taken) + "\t\t\t";
  text += "\n\t";
  for (std::size_t k = 1; k <= stream.names.size(); ++k) {
    for (const char* axis : {"\tX", "\tY", "\tZ"}) append_number(text += axis, k);
  }
  file.write(text += "\t\n\n");
  stream.each_row([&](std::int64_t number, std::span<const JointSample> markers) {
    if (!any_known(markers)) return;
    text = std::to_string(number);
    detail::append_fixed(text += '\t', static_cast<double>(number) / stream.fps, 8);
    for (const JointSample& joint : markers) {
      if (!joint.known()) {
        text += "\tNaN\tNaN\tNaN";
        continue;
      }
      for (const double value : to_eigen(stream.metres_per_unit * joint.position)) {
        detail::append_fixed(text += '\t', value, 7);
      }
    }
    file.write(text += '\n');
  });
}

inline void write_trc(OutputFile& file, const MarkerTable& table) {
  write_trc(file, MarkerStream::of(table));
}

}  // namespace hypersample::io
