// Output that appears whole or not at all.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/detail/os/signals.hpp"
#include "hypersample/io/file.hpp"

namespace hypersample::io {

namespace detail {

/// The absolute `path` without links. Unlike `weakly_canonical`, this also follows a link whose
/// target is not there yet. Empty if that takes more than `links_left` links, as a loop does.
[[gnu::cold]] inline Path without_links(const Path& path, int& links_left) {
  std::error_code no_link;
  Path reached;
  for (const Path& part : std::filesystem::absolute(path.empty() ? "." : path)) {
    reached = (reached / part).lexically_normal();
    const Path target = std::filesystem::read_symlink(reached, no_link);
    if (no_link) continue;
    if (--links_left >= 0) reached = without_links(reached.parent_path() / target, links_left);
    if (links_left < 0) return {};
  }
  return reached;
}

/// The file that writing to `path` makes or replaces.
inline Path written_file(const Path& path) {
  int links_left = 40;  // as Linux allows
  return without_links(path, links_left);
}

}  // namespace detail

/// For `main` to call: a signal that ends the program first removes unfinished outputs. A signal
/// that is already handled or ignored, as under nohup, is left so.
inline void remove_unfinished_outputs_on_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit becomes a write error
  for (int signal = 1; signal < NSIG; ++signal) {
    if (!detail::ends_program(signal)) continue;
    static_cast<void>(std::signal(signal, detail::remove_unfinished_and_die));
  }
}

/// Throws if writing `output` would replace one of `inputs`, under whatever name.
[[gnu::cold]] inline void refuse_overwriting(const Path& output, std::span<const Path> inputs) {
  std::error_code absent;
  const Path target = detail::written_file(output);
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(target, input, absent)) {
      throw FileError(output, "is an input of this run; write the output to another file");
    }
  }
}

/// Writes to a hidden file beside `path`, which `commit` renames. Until then a file at `path` stays
/// as it is, and destruction leaves nothing behind. Missing folders are created, links are
/// followed, and a file that the user may not write to is refused.
class OutputFile {
 public:
  [[gnu::cold]] explicit OutputFile(Path path)
      : path_(std::move(path)), target_(detail::written_file(path_)) {
    check_writable(path_);  // the system may forbid a link that `target_` has followed
    std::error_code error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
    if (!target_.empty()) std::filesystem::create_directories(target_.parent_path(), error);
    if (error) throw FileError(path_, "cannot be written: " + error.message());
    const auto existing = check_writable(target_);
    static std::atomic<int> count = 0;
    temporary_ = target_.parent_path() / joined(".hypersample-", ::getpid(), '-', count++, ".part");
    detail::occupy_standard_descriptors();
    detail::replace_unfinished(nullptr, temporary_.c_str());
    file_.reset(std::fopen(temporary_.c_str(), "w+be"));
    if (!file_) {
      detail::replace_unfinished(temporary_.c_str(), nullptr);
      throw failure();
    }
    if (exists(existing)) std::filesystem::permissions(temporary_, existing.permissions(), error);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() {
    ::unlink(temporary_.c_str());
    detail::replace_unfinished(temporary_.c_str(), nullptr);
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), open_file()) != bytes.size()) throw failure();
  }

  /// Fills `bytes` with what was written from `offset` on.
  void read_back(std::size_t offset, std::span<char> bytes) {
    if (std::fflush(open_file()) != 0 || ::pread(::fileno(open_file()), bytes.data(), bytes.size(),
                                                 static_cast<off_t>(offset)) != std::ssize(bytes)) {
      throw failure();
    }
  }

  /// Ends the writing, which is the last point at which a full disk can fail it.
  void close() {
    if (!closed_ && (std::fflush(open_file()) != 0 || std::fclose(file_.release()) != 0))
      throw failure();
    closed_ = true;
  }

  void commit() {
    close();
    closed_ = false;  // so that a second commit is refused
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw failure();
  }

  [[nodiscard]] const Path& path() const { return path_; }
  /// For a library to open and write, in place of `write`.
  [[nodiscard]] const Path& temporary() const { return temporary_; }

 private:
  /// Renaming would replace a file whatever its permissions, so they are asked for.
  std::filesystem::file_status check_writable(const Path& file) {
    std::error_code absent;
    const auto status = std::filesystem::status(file, absent);
    if (exists(status) && !is_regular_file(status)) {
      throw FileError(path_, "cannot be written: it is a folder or a device");
    }
    if (::faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) != 0 && errno != ENOENT)
      throw failure();
    return status;
  }
  [[nodiscard]] FileError failure() const {
    return detail::system_error(path_, "cannot be written");
  }
  [[nodiscard]] std::FILE* open_file() const {
    if (!file_) throw FileError(path_, "is already committed");
    return file_.get();
  }

  Path path_;
  Path target_;  // `path_` with links followed, so that a link stays a link
  Path temporary_;
  detail::FileHandle file_;
  bool closed_ = false;
};

/// No file appears until all are complete, and a signal waits until all have appeared.
inline void commit_together(std::span<OutputFile* const> files) {
  for (OutputFile* file : files) file->close();
  const detail::BlockedSignals blocked;
  for (OutputFile* file : files) file->commit();
}

inline void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace hypersample::io
