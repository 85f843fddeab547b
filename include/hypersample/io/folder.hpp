// Finding a user's files in folders.
#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "hypersample/io/file.hpp"
#include "hypersample/io/text.hpp"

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
inline void for_each_entry(const Path& folder, const std::function<void(const Path&)>& visit) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.')) visit(entry->path());
  }
  if (error) throw FileError(folder, "cannot be read as a folder: " + error.message());
}

/// False too for a broken link, which then fails with its own name when it is read.
inline bool is_folder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

/// The indices of `names` in the order of `natural_key`, and then of the names themselves.
[[gnu::cold]] inline std::vector<int> natural_order(std::span<const std::string> names) {
  std::multimap<std::string, int> sorted;
  for (int i = 0; i < std::ssize(names); ++i)
    sorted.emplace(joined(natural_key(names[i]), '\0', names[i]), i);
  std::vector<int> order;
  order.reserve(names.size());
  for (const auto& [key, index] : sorted) order.push_back(index);
  return order;
}

/// The entries of `folder` that are not hidden, in natural order.
[[gnu::cold]] inline std::vector<Path> entries_in(const Path& folder) {
  std::vector<std::string> names;
  for_each_entry(folder, [&](const Path& entry) { names.push_back(entry); });
  std::vector<Path> paths;
  for (const int index : natural_order(names)) paths.emplace_back(names[index]);
  return paths;
}

}  // namespace detail

/// `extension` includes the dot. Letter case is ignored.
inline bool has_extension(const Path& path, std::string_view extension) {
  return same_letters(path.extension().native(), extension);
}

inline bool has_any_extension(const Path& path, std::span<const std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](auto end) { return has_extension(path, end); });
}

/// The files of `folder` that have one of `extensions`, in natural order: cam2 before cam10.
inline std::vector<Path> files_in(const Path& folder,
                                  std::span<const std::string_view> extensions) {
  std::vector<Path> files = detail::entries_in(folder);
  std::erase_if(files, [&](const Path& file) { return !has_any_extension(file, extensions); });
  return files;
}

/// `paths`, with each folder replaced by its files that have `extension`, in natural order.
inline std::vector<Path> find_files(std::span<const Path> paths, std::string_view extension) {
  std::vector<Path> files;
  for (const Path& path : paths) {
    const std::vector<Path> found =
        detail::is_folder(path) ? files_in(path, {&extension, 1}) : std::vector{path};
    if (found.empty()) throw FileError(path, joined("holds no ", extension, " files"));
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

}  // namespace hypersample::io
