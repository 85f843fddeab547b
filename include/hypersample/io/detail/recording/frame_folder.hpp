// One camera's folder of numbered frames.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hypersample/io/folder.hpp"

namespace hypersample::io {

/// A frame's number is the last number in its file's name. Other files are ignored. Names are kept
/// as runs of consecutive numbers, so a long recording takes no more memory than a short one.
class FrameFolder {
 public:
  FrameFolder() = default;

  FrameFolder(Path folder, std::span<const std::string_view> extensions)
      : folder_(std::move(folder)) {
    std::map<Pattern, std::size_t> indices;
    std::vector<std::pair<std::int64_t, std::size_t>> files;  // number and pattern
    detail::for_each_entry(folder_, [&](const auto& entry) {
      const std::string stem = entry.path().stem();
      const std::size_t end = stem.find_last_of(detail::digits) + 1;
      if (end == 0 || !has_any_extension(entry.path(), extensions)) return;
      const std::size_t start = stem.find_last_not_of(detail::digits, end - 1) + 1;
      const auto number = parse_number<std::int64_t>(stem.substr(start, end - start));
      if (!number) throw FileError(entry.path(), "the frame number in its name is too large");
      const Pattern pattern{stem.substr(0, start), end - start,
                            stem.substr(end) + entry.path().extension().string()};
      const auto [known, added] = indices.try_emplace(pattern, patterns_.size());
      if (added) patterns_.push_back(pattern);
      files.emplace_back(*number, known->second);
    });
    std::ranges::sort(files);
    for (const auto& [number, pattern] : files) add(number, pattern);
  }

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] std::int64_t file_count() const { return file_count_; }
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  /// The lowest and highest numbers of a folder that is not empty.
  [[nodiscard]] std::int64_t first() const { return runs_.front().first; }
  [[nodiscard]] std::int64_t last() const { return runs_.back().last; }

  /// Empty if no file has that number.
  [[nodiscard]] Path file(std::int64_t number) const {
    const auto run = std::ranges::lower_bound(runs_, number, {}, &Run::last);
    if (run == runs_.end() || number < run->first) return {};
    return folder_ / patterns_[run->pattern].name(number);
  }

 private:
  struct Pattern {
    std::string prefix;
    std::size_t width = 0;
    std::string suffix;

    auto operator<=>(const Pattern&) const = default;
    [[nodiscard]] std::string name(std::int64_t number) const {
      const std::string text = std::to_string(number);
      return joined(prefix, std::string(width - text.size(), '0'), text, suffix);
    }
  };
  struct Run {
    std::int64_t first = 0, last = 0;
    std::size_t pattern = 0;
  };

  void add(std::int64_t number, std::size_t pattern) {
    if (!empty() && number == last()) {
      throw FileError(file(number),
                      joined("has the same frame number as ", patterns_[pattern].name(number),
                             "; the last number in a name is taken as the frame"));
    }
    if (empty() || number != last() + 1 || pattern != runs_.back().pattern) {
      runs_.push_back({number, number, pattern});
    }
    runs_.back().last = number;
    ++file_count_;
  }

  Path folder_;
  std::vector<Pattern> patterns_;
  std::vector<Run> runs_;
  std::int64_t file_count_ = 0;
};

}  // namespace hypersample::io
