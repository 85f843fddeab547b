// Words and numbers in text files, whatever the program's locale.
#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace hypersample::io {

namespace detail {

inline constexpr std::string_view digits = "0123456789";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether `text[at]` ends a line: LF, or a CR that no LF follows.
constexpr bool ends_line(std::string_view text, std::size_t at) {
  return text[at] == '\n' || (text[at] == '\r' && !text.substr(at + 1).starts_with('\n'));
}

/// Reads the finite number at the start of `text`, and returns its length; 0 if there is none.
template <class Number>
std::size_t read_number(std::string_view text, Number& value) {
  const char* first = std::to_address(text.begin());
  const auto [end, error] = [&] {
    if constexpr (std::is_floating_point_v<Number>) {
      return fast_float::from_chars(first, first + text.size(), value);  // libc++ lacks this one
    } else {
      return std::from_chars(first, first + text.size(), value);
    }
  }();
  return error == std::errc{} && std::isfinite(value) ? end - first : 0;
}

}  // namespace detail

/// Whether two texts are equal but for the case of their ASCII letters.
inline bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, detail::to_lower, detail::to_lower);
}

/// The finite number that is the whole of `text`, if any.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value{};
  if (text.empty() || detail::read_number(text, value) != text.size()) return std::nullopt;
  return value;
}

/// `format` is that of `std::to_chars`; without it, the shortest text that reads back exactly.
template <class Number, class... Format>
void append_number(std::string& text, Number value, Format... format) {
  std::array<char, 32> buffer{};
  const auto end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format...);
  text.append(buffer.data(), end.ptr);
}

namespace detail {

// Out of line: a chain of `std::string` additions, inlined at each message, is slow to compile.
[[gnu::noinline]] inline void append_piece(std::string& text, std::string_view piece) {
  text += piece;
}
template <class Number>
  requires std::is_arithmetic_v<Number>
[[gnu::noinline]] void append_piece(std::string& text, Number piece) {
  if constexpr (std::is_same_v<Number, char>) {
    text += piece;
  } else {
    append_number(text, piece);
  }
}

template <class... Pieces>
[[gnu::noinline]] std::string join(Pieces... pieces) {
  std::string text;
  (append_piece(text, pieces), ...);
  return text;
}

template <class Piece>
using TextOrNumber = std::conditional_t<std::is_arithmetic_v<Piece>, Piece, std::string_view>;

}  // namespace detail

/// Texts, characters and numbers, one after another.
template <class... Pieces>
std::string joined(const Pieces&... pieces) {
  return detail::join<detail::TextOrNumber<Pieces>...>(pieces...);
}

/// The texts or numbers that `name` gives for `items`, separated by commas.
template <class Items, class Name = std::identity>
std::string listed(const Items& items, Name name = {}) {
  std::string list;
  for (const auto& item : items) {
    if (!list.empty()) detail::append_piece(list, ", ");
    detail::append_piece(list, std::invoke(name, item));
  }
  return list;
}

/// `text` in quotes, cut to one line of a length that suits a message.
[[gnu::cold]] inline std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = joined('"', text.substr(0, longest), text.size() > longest ? "...\"" : "\"");
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return shown;
}

}  // namespace hypersample::io
