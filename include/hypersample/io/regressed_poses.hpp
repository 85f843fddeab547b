// A regressor's poses as a table and as a plot.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "hypersample/io/detail/text/csv.hpp"
#include "hypersample/pipeline/regressor.hpp"

namespace hypersample::io {

/// A row per frame: the pose, the standard deviation of each of its values, and the expert. It has
/// a header only if there are `names`.
inline std::string regressed_csv(const PoseSequence& poses,
                                 std::span<const std::string> names = {}) {
  std::string text;
  for (const char* suffix : {"", "_sd"}) {
    for (const std::string& name : names) {
      detail::append_cell(text, name + suffix);
      text += ',';
    }
  }
  if (!names.empty()) text += "expert\n";
  for (const auto& pose : poses) {
    for (const double value : pose.mean) text += joined(value, ',');
    for (const double variance : pose.variance) {
      append_number(text, std::sqrt(variance), std::chars_format::general, 6);
      text += ',';
    }
    text += joined(pose.expert, '\n');
  }
  return text;
}

namespace detail {

inline std::string svg_number(double value) {
  std::string text;
  append_number(text, value, std::chars_format::general, 4);
  return text;
}

inline std::string svg_label(double x, double y, std::string_view anchor, std::string_view words) {
  std::string text =
      joined("<text x='", svg_number(x), "' y='", svg_number(y), "' text-anchor='", anchor, "'>");
  for (const char c : words) {
    const bool control = c >= 0 && c < ' ';
    text += c == '<' || c == '>' || c == '&' ? joined("&#", int{c}, ';')
                                             : std::string(1, control ? ' ' : c);
  }
  return text + "</text>\n";
}

inline constexpr int panel_height = 150;

inline std::string svg_panel(const PoseSequence& poses, int output, std::string_view title) {
  constexpr double left = 70, width = 810, top = 24, height = 104;
  const auto edge = [&](std::size_t n, double side) {
    return poses[n].mean[output] + side * 1.96 * std::sqrt(poses[n].variance[output]);
  };
  double low = edge(0, -1);
  double high = edge(0, 1);
  for (std::size_t n = 0; n < poses.size(); ++n) {
    low = std::min(low, edge(n, -1));
    high = std::max(high, edge(n, 1));
  }
  const auto point = [&](std::size_t n, double side) {
    const double across =
        static_cast<double>(n) / std::max(1.0, static_cast<double>(poses.size() - 1));
    const double down = high > low ? (high - edge(n, side)) / (high - low) : 0.5;
    return svg_number(left + width * across) + ',' + svg_number(top + height * down) + ' ';
  };
  std::string band;
  std::string line;
  for (std::size_t n = 0; n < poses.size(); ++n) {
    band += point(n, 1);
    line += point(n, 0);
  }
  for (std::size_t n = poses.size(); n-- > 0;) band += point(n, -1);
  return joined(
      "<polygon fill='#c6dbef' points='", band,
      "'/>\n<polyline fill='none' stroke='#08519c' points='", line, "'/>\n",
      svg_label(left, top - 6, "start", joined(title, ", with its 95% interval")),
      svg_label(left - 6, top + 10, "end", svg_number(high)),
      svg_label(left - 6, top + height, "end", svg_number(low)),
      svg_label(left + width, top + height + 14, "end", joined("rows 0 to ", poses.size() - 1)));
}

}  // namespace detail

/// An SVG plot over time of the `count` outputs that move most. There must be a pose.
inline std::string regressed_plot(const PoseSequence& poses,
                                  std::span<const std::string> names = {}, int count = 6) {
  require(!poses.empty(), "a plot needs a pose");
  std::vector<std::pair<double, int>> outputs;  // minus the range, and the index
  for (int p = 0; p < poses[0].mean.size(); ++p) {
    const auto [low, high] =
        std::ranges::minmax_element(poses, {}, [p](const auto& pose) { return pose.mean[p]; });
    outputs.emplace_back(low->mean[p] - high->mean[p], p);
  }
  std::ranges::sort(outputs);
  outputs.resize(std::min<std::size_t>(count, outputs.size()));
  std::string text = joined(
      "<svg xmlns='http://www.w3.org/2000/svg' font-family='sans-serif' font-size='12' width='900' "
      "height='",
      outputs.size() * detail::panel_height,
      "'>\n<rect width='100%' height='100%' fill='white'/>\n");
  for (int panel = 0; const auto& [range, p] : outputs) {
    text += joined("<g transform='translate(0 ", panel++ * detail::panel_height, ")'>\n");
    text +=
        detail::svg_panel(poses, p, names.empty() ? joined("column ", p + 1) : names[p]) + "</g>\n";
  }
  return text + "</svg>\n";
}

}  // namespace hypersample::io
