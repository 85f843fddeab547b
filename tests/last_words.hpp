// Tests of broken preconditions, which end the process.
#pragma once

#ifndef _WIN32  // which cannot fork
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "test.hpp"

namespace test {

/// Runs `work` in a child process, which must abort, and returns its standard error.
template <class Work>
std::string last_words(Work work) {
  constexpr int aborted = 3;
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  const pid_t child = ::fork();
  if (child == 0) {
    ::dup2(ends[1], STDERR_FILENO);
    std::signal(SIGABRT, [](int) { ::_exit(aborted); });
    work();
    ::_exit(0);
  }
  ::close(ends[1]);
  int status = 0;
  REQUIRE(::waitpid(child, &status, 0) == child);
  std::array<char, 512> text{};
  const bool spoke = ::read(ends[0], text.data(), text.size() - 1) > 0;
  ::close(ends[0]);
  CHECK((spoke && WIFEXITED(status) && WEXITSTATUS(status) == aborted));
  return text.data();
}

}  // namespace test
#endif
