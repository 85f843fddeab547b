// A cursor over text whose words are separated by white space.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/detail/text/fields.hpp"
#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

/// A brace is a word even with no space around it. Keywords match in any letter case.
class Words {
 public:
  explicit Words(Path path) : path_(std::move(path)), text_(read_text(path_)) {}

  /// Whether only white space is left.
  bool at_end() {
    while (at_line_end() && at_ < text_.size()) ++at_, ++line_;
    return at_ == text_.size();
  }

  /// Whether only white space is left on this line.
  bool at_line_end() {
    while (at_ < text_.size() && is_space(text_[at_]) && !ends_line(text_, at_)) ++at_;
    return at_ == text_.size() || is_space(text_[at_]);
  }

  /// Empty at the end of the text.
  std::string_view peek() {
    if (at_end()) return {};
    std::size_t end = at_;
    while (end < text_.size() && !is_space(text_[end]) && !is_brace(text_[end])) ++end;
    return std::string_view(text_).substr(at_, end == at_ ? 1 : end - at_);
  }

  std::string_view next(std::string_view expected) {
    const std::string_view word = peek();
    if (word.empty()) fail(joined("the file is truncated: expected ", expected));
    at_ += word.size();
    return word;
  }

  bool accept(std::string_view keyword) {
    if (!same_letters(peek(), keyword)) return false;
    at_ += keyword.size();
    return true;
  }

  void expect(std::string_view keyword) {
    if (!accept(keyword)) unexpected(next(keyword), keyword);
  }

  /// Some exporters write their locale's decimal comma.
  template <class Number>
  Number number(std::string_view expected) {
    const std::string_view word = next(expected);
    const auto value = parse_local_number<Number>(word);
    if (!value) unexpected(word, expected);
    return *value;
  }

  /// Fills `values` from this line; false if it has too few.
  bool numbers_in_line(std::span<double> values) {
    for (double& value : values) {
      const std::size_t end = scan_number(text_, at_, value);
      if (end != at_ && is_space(text_[end])) {
        at_ = text_[end] == ' ' ? end + 1 : end;
      } else if (at_line_end()) {
        return false;
      } else {
        value = number<double>("a number");
        at_line_end();
      }
    }
    return true;
  }

  /// The text up to the line's end or a brace, which may hold spaces.
  std::string_view phrase() {
    const std::size_t start = at_;
    while (at_ < text_.size() && !ends_line(text_, at_) && !is_brace(text_[at_])) ++at_;
    return trimmed(std::string_view(text_).substr(start, at_ - start));
  }

  [[nodiscard]] std::size_t bytes_left() const { return text_.size() - at_; }

  [[noreturn]] void fail(std::string_view cause) const { throw FileError(path_, line_, cause); }
  [[noreturn]] void unexpected(std::string_view word, std::string_view expected) const {
    fail(joined("expected ", expected, ", found ", in_quotes(word)));
  }

 private:
  static constexpr bool is_brace(char c) { return c == '{' || c == '}'; }

  Path path_;
  std::string text_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
};

}  // namespace hypersample::io::detail
