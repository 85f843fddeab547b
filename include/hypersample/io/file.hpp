// Reading a whole file, and the exceptions that readers and writers throw.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "hypersample/io/allocator.hpp"
#include "hypersample/io/limits.hpp"
#include "hypersample/io/text.hpp"

namespace hypersample::io {

using Path = std::filesystem::path;

/// `what()` is "FILE: cause" or "FILE:LINE: cause", ready to show to a user.
class FileError : public std::runtime_error {
 public:
  [[gnu::cold, gnu::noinline]] FileError(const Path& file, std::string_view cause)
      : std::runtime_error(joined(file.native(), ": ", cause)) {}
  [[gnu::cold, gnu::noinline]] FileError(const Path& file, std::size_t line, std::string_view cause)
      : std::runtime_error(joined(file.native(), ':', line, ": ", cause)) {}
};

/// A fault that giving an option would mend. `what()` ends with the name of a member of
/// `TakeOptions`, which a program may spell in its own way.
class OptionNeeded : public FileError {
 public:
  /// `option` is static text.
  [[gnu::cold]] OptionNeeded(const Path& file, std::string_view cause, std::string_view option)
      : FileError(file, joined(cause, ": give ", option)), option_(option) {}

  [[nodiscard]] std::string_view option() const { return option_; }
  /// The message, with `spelling` for the option's name.
  [[nodiscard]] std::string naming(std::string_view spelling) const {
    const std::string_view message = what();
    return joined(message.substr(0, message.size() - option_.size()), spelling);
  }

 private:
  std::string_view option_;
};

namespace detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// Fills whichever of the descriptors 0 to 2 are closed. A file that took one would receive the
/// program's messages. Writing to them still fails, and they are closed again for other programs.
inline void occupy_standard_descriptors() {
  int spare = 0;
  while (spare >= 0 && spare <= STDERR_FILENO) spare = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (spare >= 0) ::close(spare);
}

[[gnu::cold]] inline FileError hdf5_error(const Path& file) {
  return {file,
          "HDF5 is not read; convert it to CSV. For DeepLabCut or Lightning Pose: python -c "
          "\"import pandas; pandas.read_hdf('IN.h5').to_csv('OUT.csv')\". For SLEAP: sleap-convert "
          "--format analysis.csv IN.slp"};
}

/// The failure of the last system call.
[[gnu::cold]] inline FileError system_error(const Path& file, std::string_view action) {
  return {file, joined(action, ": ", std::generic_category().message(errno))};
}

}  // namespace detail

/// Replaces `bytes` by the file's, reusing its memory. Pipes work too.
inline void read_file(const Path& path, std::string& bytes,
                      std::size_t limit = limits::file_bytes) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw detail::system_error(path, "cannot be read");
  const auto close = [](const int* open) { ::close(*open); };
  const std::unique_ptr<const int, decltype(close)> guard(&file);
  struct ::stat status{};
  const bool sized = ::fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
  const std::size_t total = sized ? status.st_size : 0;
  std::size_t size = 0;
  bytes.clear();
  for (::ssize_t count = 1; count != 0 && (!sized || size < total);) {
    if (std::max(size, total) > limit) {
      throw FileError(path, joined("the file is larger than ", limit / 1'000'000, " MB"));
    }
    if (size == bytes.size()) {
      const std::size_t room = sized ? total : std::min(2 * size + 8192, limit + 1);
      detail::reserve_large(bytes, room + 64);  // the margin spares simdjson a copy
      bytes.resize(room);
    }
    count = ::read(file, bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) throw detail::system_error(path, "cannot be read");
    size += std::max<::ssize_t>(count, 0);
  }
  bytes.resize(size);
  if (bytes.empty()) throw FileError(path, "the file is empty");
}

/// As `read_file`, for UTF-8 text. Drops the byte order mark that Windows programs write.
inline void read_text(const Path& path, std::string& text, std::size_t limit = limits::file_bytes) {
  read_file(path, text, limit);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.starts_with("\x89HDF")) throw detail::hdf5_error(path);
  if (text.find('\0') != std::string::npos) throw FileError(path, "the file is not UTF-8 text");
}

inline std::string read_text(const Path& path, std::size_t limit = limits::file_bytes) {
  std::string text;
  read_text(path, text, limit);
  return text;
}

}  // namespace hypersample::io
