// Where a table's rows hold the keypoints of one individual.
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
#include "hypersample/io/limits.hpp"

namespace hypersample::io::detail {

/// The place of the cell's text in `names`, to which it is added if it is new.
inline std::size_t index_of(const CsvReader& csv, std::vector<std::string>& names,
                            std::string_view cell, std::size_t limit) {
  const std::string name = unescaped(cell);
  const std::size_t index = std::ranges::find(names, name) - names.begin();
  if (index == limit) csv.fail(joined("there are more than ", limit, " names"));
  if (index == names.size()) names.push_back(name);
  return index;
}

struct PointColumns {
  static constexpr int none = -1;

  std::string_view score_title;
  double unscored = 0;                       ///< the score of a point whose cell for it is empty
  std::vector<std::array<int, 3>> points{};  ///< the columns of each one's x, y and score

  /// 0 for x, 1 for y, 2 for the score, and else `none`.
  [[nodiscard]] int role_of(std::string_view title) const {
    for (int role = 0;
         const std::string_view known : std::array<std::string_view, 3>{"x", "y", score_title}) {
      if (same_letters(title, known)) return role;
      ++role;
    }
    return none;
  }

  /// A column with another title is ignored.
  void add(const CsvReader& csv, std::vector<std::string>& names, std::string_view name,
           std::string_view title, std::size_t column) {
    const int role = role_of(title);
    if (role == none) return;
    if (name.empty()) csv.fail(joined("column ", column + 1, " has no name"));
    const std::size_t point = index_of(csv, names, name, limits::points);
    points.resize(names.size(), {none, none, none});
    if (std::exchange(points[point][role], static_cast<int>(column)) != none) {
      csv.fail(joined(in_quotes(name), " has two columns ", title));
    }
  }

  void finish(const CsvReader& csv, const std::vector<std::string>& names) {
    points.resize(names.size(), {none, none, none});
    for (std::size_t point = 0; point < points.size(); ++point) {
      if ((points[point][0] == none) == (points[point][1] == none)) continue;
      csv.fail(in_quotes(names[point]) + " lacks its x or y column");
    }
  }

  /// Appends x, y and a score for each point of the row, or nothing if it has no point at all.
  void append(const CsvReader& csv, std::vector<float>& values) const {
    const std::size_t begin = values.size();
    values.resize(begin + 3 * points.size());
    float* value = values.data() + begin;
    bool seen = false;
    for (const auto& [x, y, score] : points) {
      if (x != none) {
        std::array point{csv.number(x), csv.number(y), score == none ? 1 : csv.number(score)};
        if (std::isnan(point[2])) point[2] = unscored;
        if (point[2] > 0 && std::abs(point[0]) + std::abs(point[1]) + point[2] < 1e30) {
          for (int i = 0; i < 3; ++i) value[i] = static_cast<float>(point[i]);
          seen = true;
        }
      }
      value += 3;
    }
    if (!seen) values.resize(begin);
  }
};

}  // namespace hypersample::io::detail
