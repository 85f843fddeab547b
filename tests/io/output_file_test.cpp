#include "hypersample/io/output_file.hpp"

#include <sys/resource.h>

#include "checks.hpp"

namespace output_file_test {

namespace fs = std::filesystem;

void check_only_file(const io::Path& file, const std::string& text) {
  CHECK(io::read_text(file) == text);
  CHECK(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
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
  const int signal =
      GENERATE(SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU,
               SIGVTALRM, SIGPROF, SIGABRT, SIGSEGV, SIGBUS, SIGRTMIN, SIGRTMAX);
  CAPTURE(signal);
  const int status = test::run_in_child([&] {
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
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

TEST_CASE("a signal that is harmless, ignored or handled leaves the output to finish") {
  test::TemporaryFolder folder;
  const int status = test::run_in_child([&] {
    static_cast<void>(std::signal(SIGHUP, SIG_IGN));
    static_cast<void>(std::signal(SIGUSR1, [](int) {}));
    io::remove_unfinished_outputs_on_signals();
    io::OutputFile file(folder / "pose.csv");
    file.write("new");
    for (const int signal : {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGHUP, SIGUSR1})
      static_cast<void>(std::raise(signal));
    file.commit();
  });
  CHECK(status == 0);
  check_only_file(folder / "pose.csv", "new");
}

TEST_CASE("closed standard descriptors do not reach an output") {
  test::TemporaryFolder folder;
  const int closed = GENERATE(range(1, 8));  // a bit for each descriptor
  const int status = test::run_in_child([&] {
    for (const int descriptor : {0, 1, 2}) {
      if ((closed >> descriptor & 1) != 0) ::close(descriptor);
    }
    io::OutputFile file(folder / "pose.csv");
    for (const int descriptor : {0, 1, 2}) {
      if ((closed >> descriptor & 1) != 0 && ::write(descriptor, "message", 7) >= 0) ::_exit(3);
    }
    file.write("new");
    file.commit();
  });
  CHECK(status == 0);
  check_only_file(folder / "pose.csv", "new");
}

TEST_CASE("a write-protected output is refused and kept, under any name") {
  test::TemporaryFolder folder;
  const io::Path path = folder.write("store/pose.csv", "old");
  fs::create_symlink(path, folder / "link.csv");
  for (const io::Path& open : {folder.path(), folder / "store"})
    fs::permissions(open, fs::perms::all);
  fs::permissions(path, fs::perms::owner_read | fs::perms::others_read);
  const char* name = GENERATE("store/pose.csv", "link.csv", "absent/../link.csv");
  const int status = test::run_in_child([&] {
    test::become_ordinary_user();
    io::write_file(folder / "other.csv", "the folder is not the obstacle");
    const std::string refusal = test::refusal([&] { io::write_file(folder / name, "new"); });
    if (!refusal.ends_with(".csv: cannot be written: Permission denied")) ::_exit(2);
  });
  CHECK(status == 0);
  check_only_file(path, "old");
}

TEST_CASE("links to what is not there yet stay links, and loops are refused") {
  test::TemporaryFolder folder;
  fs::create_directories(folder / "a/b");
  const std::vector<std::pair<std::string, std::string>> links{{"near", "store/pose.csv"},
                                                               {"a/b/up", "../../near"},
                                                               {"deep", "a/b"},
                                                               {"chain", folder / "deep/up"},
                                                               {"shelf", "deep/../../store"},
                                                               {"self", "self"},
                                                               {"ping", "pong"},
                                                               {"pong", "absent/../ping"}};
  for (const auto& [link, target] : links) fs::create_symlink(target, folder / link);
  io::write_file(folder / GENERATE("near", "deep/up", "chain", "shelf/pose.csv"), "new");
  check_only_file(folder / "store/pose.csv", "new");
  for (const char* loop : {"self", "ping", "self/pose.csv"}) {
    CHECK_THAT(test::refusal([&] { io::write_file(folder / loop, "new"); }),
               ContainsSubstring(std::string(loop) + ": cannot be written: Too many levels"));
  }
  for (const auto& [link, target] : links) CHECK(fs::read_symlink(folder / link) == target);
}

TEST_CASE("running out of space leaves the old file and nothing else") {
  test::TemporaryFolder folder;
  const io::Path path = folder.write("pose.csv", "old");
  const std::size_t size = GENERATE(100, 100000);  // within the write buffer, and past it
  const int status = test::run_in_child([&] {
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

}  // namespace output_file_test
