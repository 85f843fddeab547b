// Output that appears whole or not at all.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/detail/os/signals.hpp"
#include "hypersample/io/file.hpp"

namespace hypersample::io {

/// Throws if writing `output` would replace one of `inputs`, under whatever name.
inline void refuse_overwriting(const Path& output, std::span<const Path> inputs) {
  std::error_code absent;
  const Path target = std::filesystem::weakly_canonical(output, absent);
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(target, input, absent)) {
      throw FileError(output, "is an input of this run; write the output to another file");
    }
  }
}

/// Writes to a hidden file beside `path`, which `commit` renames. Until then a file at `path` stays
/// as it is, and destruction leaves nothing behind. Missing folders are created.
class OutputFile {
 public:
  explicit OutputFile(Path path) : path_(std::move(path)) {
    std::error_code error;
    target_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path_, error), error);
    if (!error) std::filesystem::create_directories(target_.parent_path(), error);
    if (error) throw FileError(path_, "cannot be written: " + error.message());
    const auto existing = std::filesystem::status(target_, error);
    if (exists(existing) && !is_regular_file(existing)) {
      throw FileError(path_, "cannot be written: it is a folder or a device");
    }
    static std::atomic<int> count = 0;
    temporary_ = target_.parent_path() / (".hypersample-" + std::to_string(::getpid()) + '-' +
                                          std::to_string(count++) + ".part");
    detail::replace_unfinished(nullptr, temporary_.c_str());
    file_.reset(std::fopen(temporary_.c_str(), "wb"));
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
  /// For another program to write through, in place of `write`.
  [[nodiscard]] int descriptor() const { return ::fileno(open_file()); }

 private:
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
