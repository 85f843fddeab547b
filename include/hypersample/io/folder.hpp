// Finding a user's files in folders.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/io/text.hpp"
#include "hypersample/math/detail/sort_by.hpp"

namespace hypersample::io {

namespace detail {

/// Text that sorts as people expect: letter case is ignored, and cam2 comes before cam10.
inline std::string natural_key(std::string_view name) {
  constexpr std::size_t number_width = 24;
  std::string key;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (is_digit(name[i]) && (i == 0 || !is_digit(name[i - 1]))) {
      const std::size_t end = std::min(name.find_first_not_of(digits, i), name.size());
      key.append(number_width - std::min(end - i, number_width), '0');
    }
    key += to_lower(name[i]);
  }
  return key;
}

/// Calls `visit` with each entry of `folder` that is not hidden, in no particular order.
template <class Visit>
void for_each_entry(const Path& folder, Visit visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) visit(*entry);
  }
  if (error) throw FileError(folder, "cannot be read as a folder: " + error.message());
}

/// False too for a broken link, which then fails with its own name when it is read.
inline bool is_folder(const std::filesystem::directory_entry& entry) {
  std::error_code ignored;
  return entry.is_directory(ignored);
}

inline void sort_naturally(std::vector<Path>& paths) {
  std::ranges::sort(paths);  // for names with the same key
  sort_by(paths, [](const Path& path) { return natural_key(path.native()); });
}

}  // namespace detail

/// `extension` includes the dot. Letter case is ignored.
inline bool has_extension(const Path& path, std::string_view extension) {
  return detail::same_letters(path.extension().native(), extension);
}

inline bool has_any_extension(const Path& path, std::span<const std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](auto end) { return has_extension(path, end); });
}

/// `paths`, with each folder replaced by its files that have `extension`, in natural order.
inline std::vector<Path> find_files(std::span<const Path> paths, std::string_view extension) {
  std::vector<Path> files;
  for (const Path& path : paths) {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent)) {
      files.push_back(path);
      continue;
    }
    std::vector<Path> found;
    detail::for_each_entry(path, [&](const auto& entry) {
      if (has_extension(entry.path(), extension)) found.push_back(entry.path());
    });
    if (found.empty()) throw FileError(path, "holds no " + std::string(extension) + " files");
    detail::sort_naturally(found);
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

}  // namespace hypersample::io
