// Numbers, names and units as the text formats spell them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypersample/io/text.hpp"

namespace hypersample::io::detail {

/// The end of the finite number that starts at `at`, or `at` if none does. It finds and converts a
/// table's usual cell in one pass; the caller must check what follows.
inline std::size_t scan_number(std::string_view text, std::size_t at, double& value) {
  double read = 0;
  const std::size_t length = read_number(text.substr(at), read);
  if (length > 0) value = read;
  return at + length;
}

/// As `parse_number`, where the decimal mark may be a comma.
template <class Number>
std::optional<Number> parse_local_number(std::string_view text) {
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  return parse_number<Number>(pointed);
}

/// With `decimals` places, and never a negative zero. It goes through an integer where one holds
/// the digits, in a third of the time that `std::to_chars` takes for a precision.
inline void append_fixed(std::string& text, double value, int decimals) {
  double scaled = std::abs(value);
  for (int place = 0; place < decimals; ++place) scaled *= 10;
  if (!(scaled < 1e15)) return append_number(text, value);
  auto left = static_cast<std::uint64_t>(std::rint(scaled));
  const bool negative = value < 0 && left > 0;
  std::array<char, 32> buffer{};
  char* const end = buffer.data() + buffer.size();
  char* first = end;
  for (int place = 0; left > 0 || place <= decimals; ++place, left /= 10) {
    if (place == decimals && place > 0) *--first = '.';
    *--first = static_cast<char>('0' + left % 10);
  }
  if (negative) *--first = '-';
  text.append(first, static_cast<std::size_t>(end - first));
}

/// As `printf`'s %g.
inline void append_significant(std::string& text, double value, int precision) {
  int decimals = precision + 3;
  for (double bound = 1e-3; decimals > 0 && std::abs(value) >= bound; bound *= 10) --decimals;
  if (decimals == 0 || !(std::abs(value) >= 1e-4))
    return append_number(text, value, std::chars_format::general, precision);
  append_fixed(text, value, decimals);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
}

/// The pieces of `text` between separators, without the empty ones.
[[gnu::cold]] inline std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.emplace_back(text.substr(start, end - start));
  }
  return pieces;
}

/// `name` for a format that has no quoting.
inline std::string as_word(std::string_view name) {
  std::string word(name.empty() ? "_" : name);
  std::ranges::replace_if(
      word, [](char c) { return is_space(c) || c == '{' || c == '}' || c == '"'; }, '_');
  return word;
}

/// As `as_word`, and unlike any of `taken`, to which it is added.
inline std::string unique_word(std::string_view name, std::vector<std::string>& taken) {
  std::string word = as_word(name);
  while (std::ranges::count(taken, word) > 0) word += '_';
  return taken.emplace_back(word);
}

/// Empty if `values` are finite, and as many as one of `counts`. It follows the field's name.
[[gnu::cold]] inline std::string fault_of_numbers(std::span<const double> values,
                                                  std::initializer_list<std::size_t> counts) {
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
    return "holds something other than a number";
  }
  if (std::ranges::count(counts, values.size()) > 0) return {};
  return joined("has ", values.size(), " numbers (allowed: ", listed(counts), ')');
}

/// The length of the unit of that name, if it is a known one.
inline std::optional<double> metres_in(std::string_view unit) {
  for (const auto& [name, metres] :
       {std::pair{"m", 1.0}, {"meters", 1.0}, {"metres", 1.0}, {"cm", 0.01}, {"mm", 0.001}}) {
    if (same_letters(unit, name)) return metres;
  }
  return std::nullopt;
}

}  // namespace hypersample::io::detail
