// Words and numbers in text files, whatever the program's locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hypersample::io::detail {

inline constexpr std::string_view digits = "0123456789";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `text[at]` ends a line: LF, or a CR that no LF follows.
constexpr bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && !text.substr(at + 1).starts_with('\n'));
}

/// `text` in quotes, cut to one line of a length that suits a message.
inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

/// The texts that `name` gives for `items`, separated by commas.
template <class Items, class Name>
std::string listed(const Items& items, Name name) {
  std::string list;
  for (const auto& item : items) list.append(list.empty() ? "" : ", ").append(name(item));
  return list;
}

/// The finite number that is the whole of `text`, if any.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  const char* first = std::to_address(text.begin());
  const char* last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// `format` is that of `std::to_chars`; without it, the shortest text that reads back exactly.
template <class Number, class... Format>
void append_number(std::string& text, Number value, Format... format) {
  std::array<char, 32> buffer{};
  const auto end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...);
  text.append(buffer.data(), end.ptr);
}

/// With `decimals` places, and never a negative zero.
inline void append_fixed(std::string& text, double value, int decimals) {
  if (std::abs(value) >= 1e15) return append_number(text, value);
  const std::size_t start = text.size();
  append_number(text, value, std::chars_format::fixed, decimals);
  if (text[start] == '-' && text.find_first_not_of("0.", start + 1) == std::string::npos)
    text.erase(start, 1);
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

}  // namespace hypersample::io::detail
