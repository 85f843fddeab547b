// Reading the output of another program, which is started without a shell.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

/// Destruction ends a program that still runs.
class Process {
 public:
  /// `words[0]` is looked up in PATH. Errors name `subject`, the file that it is run for.
  /// A program that writes `subject` is given the open files `input` and `output`.
  Process(std::vector<std::string> words, const Path& subject, int input = -1, int output = -1) {
    occupy_standard_descriptors();
    messages_.reset(std::tmpfile());
    std::array<int, 2> ends{};
    if (!messages_ || ::pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw system_error(subject, "cannot be read");
    }
    output_.reset(::fdopen(ends[0], "rb"));
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_adddup2(&actions, output < 0 ? ends[1] : output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, ::fileno(messages_.get()), STDERR_FILENO);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (input >= 0) ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    const int error = ::posix_spawnp(&id_, arguments[0], &actions, {}, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    const std::string action = output < 0 ? "reading" : "writing";
    errno = error;
    if (error != 0) throw system_error(subject, joined(action, " it needs the program ", words[0]));
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  ~Process() {
    if (id_ != 0) ::kill(id_, SIGKILL);
    succeeded();
  }

  [[nodiscard]] std::FILE* output() const { return output_.get(); }

  /// Waits for the end, so read the output first.
  bool succeeded() {
    while (id_ != 0 && ::waitpid(id_, &status_, 0) < 0 && errno == EINTR) continue;
    id_ = 0;
    return status_ == 0;
  }

  /// The start of what the program wrote to standard error.
  [[nodiscard]] std::string messages() const {
    std::string text(1 << 16, '\0');
    if (std::fseek(messages_.get(), 0, SEEK_SET) != 0) return {};
    text.resize(std::fread(text.data(), 1, text.size(), messages_.get()));
    return text;
  }

 private:
  FileHandle messages_, output_;
  ::pid_t id_ = 0;
  int status_ = 0;
};

}  // namespace hypersample::io::detail
