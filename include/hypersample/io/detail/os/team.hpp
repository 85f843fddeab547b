// Threads that run oneTBB's tasks, and leave signals to the program's own thread.
#pragma once

#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <functional>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "hypersample/io/detail/os/signals.hpp"
#include "hypersample/io/file.hpp"

namespace hypersample::io::detail {

/// The threads are started here and lent to the arena, because oneTBB ends the program if it cannot
/// start one of its own.
class Team {
 public:
  /// The caller's is one of `threads`. No more are started than there are processors to use, or
  /// than the system allows, and none before there is a task.
  [[gnu::cold]] explicit Team(int threads)
      : size_(std::clamp(threads, 1, tbb::info::default_concurrency())), arena_(size_, size_) {}

  [[nodiscard]] int size() const { return size_; }

  /// `task` must not throw.
  void start(tbb::task_group& group, const std::function<void()>& task) {
    std::call_once(hired_, &Team::hire, this);
    inside([&] { group.run(task); });
  }
  /// Runs tasks until those of `group` are done.
  void finish(tbb::task_group& group) {
    inside([&] { group.wait(); });
  }
  void inside(const std::function<void()>& work) { arena_.execute(work); }

 private:
  /// libc++ has `std::jthread` only from version 20.
  struct Member : std::thread {
    using std::thread::thread;
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member() { join(); }
  };

  [[gnu::cold]] void hire() {
    occupy_standard_descriptors();  // before another thread can hold one for a moment
    arena_.initialize();
    const BlockedSignals inherited;
    try {
      for (int i = 1; i < size_; ++i) threads_.emplace_back([this] { finish(life_); });
    } catch (const std::system_error&) {  // NOLINT(*-empty-catch): the others do its share
    }
  }

  int size_;
  std::once_flag hired_;
  tbb::task_arena arena_;
  tbb::task_group life_;
  std::list<Member> threads_;
  tbb::task_handle alive_ = life_.defer([] {});  // never run: its destruction ends the threads
};

}  // namespace hypersample::io::detail
