// Helpers of the io tests.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include "hypersample/io/file.hpp"
#include "hypersample/math/vector3.hpp"
#include "test.hpp"

namespace io = hs::io;

namespace test {

/// The message of the `FileError` that `action` throws.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const io::FileError& error) {
    return error.what();
  }
  return "nothing was refused";
}

/// `text` with every `from` replaced by `to`.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// One change to a good file, and what the message about it must say.
struct Fault {
  std::string from, to, cause;
};

/// Checks that `read` refuses `good` with each fault, naming the file and the cause.
template <class Read>
void check_faults(const std::string& good, Read read, const std::vector<Fault>& faults) {
  TemporaryFolder folder;
  for (const Fault& fault : faults) {
    const auto file = folder.write("faulty", replaced(good, fault.from, fault.to));
    CHECK_THAT(refusal([&] { read(file); }),
               ContainsSubstring(file.string()) && ContainsSubstring(fault.cause));
  }
  CHECK_THAT(refusal([&] { read(folder / "absent"); }),
             ContainsSubstring("absent: cannot be read"));
  CHECK_THAT(refusal([&] { read(folder.path()); }), ContainsSubstring("cannot be read"));
  CHECK_THAT(refusal([&] { read(folder.write("empty", "")); }),
             ContainsSubstring("empty: the file is empty"));
}

/// Runs `action` in a child process and returns its wait status: exit code 1 for an exception.
template <class Action>
int run_in_child(Action action) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    try {
      action();
    } catch (const std::exception&) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

/// For a child process, since permissions and limits do not bind root.
inline void become_ordinary_user() {
  constexpr ::uid_t nobody = 65534;
  if (::geteuid() == 0 && ::setuid(nobody) != 0) ::_exit(2);
}

inline double gap(const hs::Vec3<double>& a, const hs::Vec3<double>& b) { return norm(a - b); }

}  // namespace test
