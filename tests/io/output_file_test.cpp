#include "hypersample/io/output_file.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include "checks.hpp"

namespace {

namespace fs = std::filesystem;

void check_only_file(const io::Path& file, const std::string& text) {
  CHECK(io::read_text(file) == text);
  CHECK(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
}

/// Runs `action` in a child process and returns its wait status: exit code 1 for a `FileError`.
template <class Action>
int run_in_child(Action action) {
  const pid_t child = ::fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    try {
      action();
    } catch (const io::FileError&) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  return status;
}

TEST_CASE("an output replaces the old file only on commit") {
  test::TemporaryFolder folder;
  const io::Path path = folder.write("pose.csv", "old");
  const bool commits = GENERATE(true, false);
  {
    io::OutputFile file(path);
    file.write(std::string(100000, 'x'));
    CHECK(io::read_text(path) == "old");
    if (commits) file.commit();
  }
  check_only_file(path, commits ? std::string(100000, 'x') : "old");
}

TEST_CASE("a signal leaves the old file and nothing else") {
  test::TemporaryFolder folder;
  const io::Path path = folder.write("pose.csv", "old");
  const int signal = GENERATE(SIGINT, SIGTERM);
  const int status = run_in_child([&] {
    static_cast<void>(std::signal(signal, SIG_DFL));
    io::remove_unfinished_outputs_on_signals();
    io::OutputFile file(path);
    file.write("new");
    static_cast<void>(std::raise(signal));
    file.commit();
  });
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == signal));
  check_only_file(path, "old");
}

TEST_CASE("running out of space leaves the old file and nothing else") {
  test::TemporaryFolder folder;
  const io::Path path = folder.write("pose.csv", "old");
  const std::size_t size = GENERATE(100, 100000);  // within the write buffer, and past it
  const int status = run_in_child([&] {
    io::remove_unfinished_outputs_on_signals();
    const rlimit limit{10, 10};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    io::write_file(path, std::string(size, 'x'));
  });
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 1));
  check_only_file(path, "old");
}

TEST_CASE("an output gets its folders, follows a link and keeps permissions") {
  test::TemporaryFolder folder;
  const io::Path path = folder / "new/deep/pose.csv";
  io::write_file(path, "first");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "link.csv");
  io::write_file(folder / "link.csv", "second");
  check_only_file(path, "second");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("an output that cannot be written is refused at once") {
  test::TemporaryFolder folder;
  const io::Path plain = folder.write("plain", "text");
  for (const io::Path& path : {folder.path(), plain / "pose.csv"}) {
    CHECK_THAT(test::refusal([&] { const io::OutputFile file(path); }),
               ContainsSubstring(path.string() + ": cannot be written"));
  }
}

TEST_CASE("an input is protected under any name") {
  test::TemporaryFolder folder;
  const std::vector<io::Path> inputs{{}, folder.write("start.csv", "text")};
  fs::create_symlink(inputs[1], folder / "link.csv");
  for (const char* name : {"start.csv", "./start.csv", "new/../start.csv", "link.csv"}) {
    CHECK_THAT(test::refusal([&] { io::refuse_overwriting(folder / name, inputs); }),
               ContainsSubstring("is an input"));
  }
  CHECK_NOTHROW(io::refuse_overwriting(folder / "other.csv", inputs));
}

}  // namespace
