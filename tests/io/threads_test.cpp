#include "hypersample/io/threads.hpp"

#include <sys/resource.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "checks.hpp"
#include "hypersample/inference/in_order.hpp"
#include "hypersample/io/detail/recording/read_ahead.hpp"
#include "hypersample/math/random.hpp"

namespace threads_test {

/// Takes an uneven time, so that threads overtake each other.
void dawdle(int key) { std::this_thread::sleep_for(std::chrono::microseconds(key * 37 % 5 * 30)); }

TEST_CASE("nested loops run every index once, and no worker twice at a time") {
  const int threads = GENERATE(1, 2, 5);
  const hs::AnyExecutor executor = io::thread_executor(threads);
  std::array<std::array<int, 20>, 7> visits{};
  std::atomic<int> clashes = 0;
  executor.for_each(visits.size(), [&](int outer) {
    std::vector<std::atomic<bool>> busy(threads);
    executor(3 * outer, [&](int inner, int worker) {
      clashes += busy.at(worker).exchange(true) ? 1 : 0;
      dawdle(inner);
      ++visits[outer][inner];
      busy[worker] = false;
    });
  });
  CHECK(clashes == 0);
  for (int outer = 0; outer < 7; ++outer) {
    for (int i = 0; i < 20; ++i) CHECK(visits[outer][i] == (i < 3 * outer ? 1 : 0));
  }
  const auto fail_from_five = [](int index) {
    dawdle(index + 2);
    if (index >= 5) throw io::FileError("index", std::to_string(index));
  };
  CHECK(test::refusal([&] { executor.for_each(50, fail_from_five); }) == "index: 5");
}

TEST_CASE("a thread that is idle joins a loop") {
  const hs::AnyExecutor executor = io::thread_executor(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // until the other one sleeps
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::atomic<int> arrived = 0;
  executor.for_each(executor.workers(), [&](int /*index*/) {
    ++arrived;
    while (arrived < executor.workers() && std::chrono::steady_clock::now() < deadline) dawdle(1);
  });
  CHECK(std::chrono::steady_clock::now() < deadline);
}

TEST_CASE("threads that the system refuses leave their work to the caller") {
  const int usable = io::thread_executor(1024).workers();
  CHECK(std::cmp_less_equal(usable, std::thread::hardware_concurrency()));
  const bool reads = GENERATE(false, true);
  const int status = test::run_in_child([&] {
    test::become_ordinary_user();
    const rlimit none{0, 0};
    ::setrlimit(RLIMIT_NPROC, &none);
    std::atomic<int> sum = 0;
    if (reads) {
      io::detail::ReadAhead<int> ahead({[](int frame, int& item) { item = frame; }}, 9, 1024, 2);
      for (int frame = 0; frame < 9; ++frame) {
        ahead.seek(frame);
        sum += ahead[0];
      }
    } else {
      io::thread_executor(1024).for_each(9, [&](int index) { sum += index; });
    }
    if (sum != 36) throw std::logic_error("some work was not done");
  });
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 0));
}

TEST_CASE("a stream is read and written in order, up to its first fault") {
  const hs::AnyExecutor executor = io::thread_executor(GENERATE(1, 2, 5));
  const int readable = GENERATE(60, 25);
  std::vector<int> read;
  std::vector<int> written;
  const std::string refusal = test::refusal([&] {
    hs::in_order(
        executor, 60, [] { return 0; },
        [&](int index, int& state) {
          if (index >= readable) throw io::FileError("frame", std::to_string(index));
          read.push_back(state = index);
        },
        [](int index, int state) { return dawdle(index), state; },
        [&](int /*index*/, int result) { written.push_back(result); });
  });
  std::vector<int> rising(readable);
  std::iota(rising.begin(), rising.end(), 0);
  CHECK(read == rising);
  CHECK(written == rising);
  CHECK(refusal == (readable == 60 ? "nothing was refused" : "frame: 25"));
}

TEST_CASE("reading ahead gives each frame's own items and faults, in any order of frames") {
  constexpr int frames = 40, faulty = 17;
  std::vector<io::detail::ReadAhead<int>::Read> reads(3);
  for (int stream = 0; stream < 3; ++stream) {
    reads[stream] = [stream](int frame, int& item) {
      item = -1;
      dawdle(frame + stream);
      if (frame == faulty && stream > 0) throw io::FileError("stream", std::to_string(stream));
      item = 3 * frame + stream;
    };
  }
  io::detail::ReadAhead<int> items(reads, frames, GENERATE(1, 2, 5), GENERATE(2, 8));
  hs::Random random;
  for (int step = 0, frame = -1; step < 80; ++step) {
    frame = step >= frames && random.below(3) == 0 ? random.below(frames) : (frame + 1) % frames;
    CAPTURE(step, frame);
    REQUIRE(test::refusal([&] { items.seek(frame); }) ==
            (frame == faulty ? "stream: 1" : "nothing was refused"));
    dawdle(step);
    for (int stream = 0; stream < 3 && frame != faulty; ++stream) {
      REQUIRE(items[stream] == 3 * frame + stream);
    }
  }
}

}  // namespace threads_test
