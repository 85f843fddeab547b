// Output that appears whole or not at all.
#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "hypersample/io/file.hpp"

namespace hypersample::io {

namespace detail {

/// The temporary files now open, in a form that a signal handler may read.
inline std::array<std::atomic<const char*>, 256> unfinished_files{};

inline void replace_unfinished(const char* from, const char* to) {
  for (auto& slot : unfinished_files) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

inline void remove_unfinished_and_die(int signal) {
  for (const auto& slot : unfinished_files) {
    if (const char* path = slot.load()) ::unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace detail

/// For `main` to call: a signal that ends the program first removes unfinished outputs.
inline void remove_unfinished_outputs_on_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // a file size limit becomes a write error
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal, detail::remove_unfinished_and_die) == SIG_IGN) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
}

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
  ::sigset_t all;
  ::sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  const auto restore = [](::sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<::sigset_t, decltype(restore)> guard(&before);
  for (OutputFile* file : files) file->commit();
}

inline void write_file(const Path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace hypersample::io
