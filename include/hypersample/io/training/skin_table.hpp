// Colours that are skin and that are not, as the UCI Skin Segmentation set lists them.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/learn/detail/detector/published.hpp"

namespace hypersample::io {

/// From rows of B,G,R,S, where S is 1 for skin, to `DetectorTraining::skin`.
inline std::vector<float> read_skin_table(const Path& path) {
  detail::CsvReader table(path);
  const auto is_header = [](const std::vector<std::string_view>& cells) {
    return std::ranges::equal(cells, std::array{"B", "G", "R", "S"}, same_letters);
  };
  if (!table.find_header(is_header)) throw FileError(path, "lacks the header B,G,R,S");
  SkinCounts counts;
  while (table.next_row()) {
    table.check_width(4);
    const auto level = [&](std::size_t column) {
      const int value = table.whole_number(column, "the cell");
      if (value > 255) table.fail("a colour is above 255");
      return static_cast<std::uint8_t>(value);
    };
    counts.add({level(2), level(1), level(0)}, level(3) == 1);
  }
  return counts.log_odds();
}

}  // namespace hypersample::io
